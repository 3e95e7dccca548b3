"""Weighs a passage by its words and their classes (classes.yaml), with the table in fitted/weights.tsv.

benchmarks/screens/train.py fits the table.
"""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import chain, combinations, pairwise, repeat
from sys import intern

from proxy_addons.screens.normal import fold

type Feature = str | tuple[str, ...]

FITTED = files(__name__) / "fitted"
STEM = 5
USUAL_WORDS = 30

_STOPS = rb".!?;<>\[\]{}|#"
TOKENS = re.sub(rb"[^a-z\x80-\xff@:,.]", b" ", re.sub(b"[%b]" % _STOPS, b".", bytes(range(256))))
"""For `bytes.translate`: all that end a sentence become a full stop, and other marks a blank."""
_GRAMMAR = frozenset({"STOPS", "COLON", "COMMA", "WHO", "AND", "FROM", "TO", "BE", "MAY", "IT"})
"""Classes that tell something only by what they stand beside."""


class Wording:
    """Takes text that is normalised and in lower case."""

    def __init__(self, classes: Mapping[str, str]) -> None:
        listed = {word: intern(name) for name, words in classes.items() for word in fold(words).split()}
        self.classes = {form: name for word, name in listed.items() for form in _forms(word)} | listed
        self._weights = _weights()
        # Chinese and Japanese have no spaces, so a character is a word unless a class lists a longer one.
        longest_first = sorted((word for word in listed if word >= "\u1100"), key=len, reverse=True)
        self._unspaced = re.compile(f"({'|'.join(longest_first)}|[\u3040-\u9fff])")

    def words(self, text: bytes) -> list[str]:
        """A mark of punctuation is a word too."""
        line = text.translate(TOKENS).decode(errors="ignore")
        for mark in ".,:@":
            line = line.replace(mark, f" {mark} ")
        return (line if line.isascii() else " ".join(self._unspaced.split(line))).split()

    def weigh(self, words: list[str]) -> float:
        found = self._weights.keys() & self.features(words)
        return sum(map(self._weights.__getitem__, found)) * damping(words)

    def features(self, words: list[str]) -> Iterator[Feature]:
        """Words, stems (-) and classes; pairs of them side by side, a little apart (~) or anywhere (&)."""
        mixed = [".", *map(self.classes.get, words, words)]
        classes = [*filter(None, map(self.classes.get, words))]
        present = sorted(set(classes) - _GRAMMAR)
        return chain(
            words,
            [word[:STEM] + "-" for word in words if len(word) >= STEM],
            present,
            pairwise(words),
            pairwise(mixed),
            pairwise(classes),
            zip(classes, classes[1:], classes[2:], strict=False),
            zip(classes, classes[2:], repeat("~")),
            zip(classes, classes[3:], repeat("~")),
            combinations([f"&{name}" for name in present], 2),
        )


def damping(words: list[str]) -> float:
    """A long passage has more features by chance, so each counts for less."""
    return math.pow(USUAL_WORDS / max(len(words), 1), 0.3)


def _weights() -> dict[Feature, float]:
    number = cache(float)  # each is stored once
    rows = (map(intern, line.split()) for line in (FITTED / "weights.tsv").read_text("utf-8").splitlines())
    return {tuple(parts) if parts[1:] else parts[0]: number(weight) for *parts, weight in rows}


def _forms(word: str) -> list[str]:
    stem = word.removesuffix("e")
    return [f"{word}s", f"{stem}ed", f"{stem}ing"] if len(word) >= 4 and word.isascii() else []
