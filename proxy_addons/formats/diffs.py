"""Unified diffs, in time that grows no faster than the texts.

difflib's own matching can take minutes on a few thousand crafted lines. This anchors on the lines that occur
once on each side, as `git diff --patience` does, and uses difflib only to group the result.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

CONTEXT = 3


def unified(before: str, after: str) -> Iterator[str]:
    old, new = _lines(before), _lines(after)
    for hunk in _Patience(old, new).get_grouped_opcodes(CONTEXT):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@"
        for change, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(" " if change == "equal" else "-", old[old_start:old_end])
            yield from _marked("+", [] if change == "equal" else new[new_start:new_end])


def _lines(text: str) -> list[str]:
    """Only a line feed ends a line, and each line keeps its own."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line.removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _Patience(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks: list[Match] = []
        done_old = done_new = 0
        for i, j in [(0, 0), *_anchors(old, new), (len(old), len(new))]:
            if i < done_old or j < done_new:
                continue
            start_old, start_new = i, j
            while start_old > done_old and start_new > done_new and old[start_old - 1] == new[start_new - 1]:
                start_old, start_new = start_old - 1, start_new - 1
            while i < len(old) and j < len(new) and old[i] == new[j]:
                i, j = i + 1, j + 1
            if i > start_old:
                blocks.append(Match(start_old, start_new, i - start_old))
                done_old, done_new = i, j
        return [*blocks, Match(len(old), len(new), 0)]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run of lines that occur once on each side, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    ends: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((i, places[line]) for i, line in enumerate(old) if line in places):
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
