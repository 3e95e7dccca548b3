"""Finds the signs that the YAML files beside this one describe."""

from functools import cache
from operator import itemgetter
from typing import NamedTuple

from proxy_addons.screens.patterns import Pattern, over_bytes, which_of
from proxy_addons.screens.signs.notation import PLAIN, disguised, read, regex

HEAVY = 4
PASSES = 7
"""The patterns are dealt among this many searches. Together they have more states than RE2 can keep."""


class Finding(NamedTuple):
    sign: str
    text: bytes
    start: int


class Signs:
    """Phrases that honest text all but never has, so that one is enough."""

    def __init__(self, name: str) -> None:
        shared = read("overriding")
        signs = shared["signs"] | read(name)["signs"]
        lines = [(line, sign) for sign, block in signs.items() for line in block.splitlines()]
        groups = [dict(lines[first::PASSES]) for first in range(PASSES)]
        self._passes = [(over_bytes(regex(group)), group) for group in groups]
        self._disguised = over_bytes(disguised(shared["disguised"]))

    def find(self, text: bytes) -> Finding | None:
        """Takes normalised text."""
        plain = text.translate(PLAIN)
        found = [(*match.span(), group) for each, group in self._passes if (match := each.search(plain))]
        if found:
            start, end, group = min(found, key=itemgetter(0))
            line = next(line for line in group if _alone(line).search(plain, start, end))
            return Finding(group[line], text, start)
        if match := self._disguised.search(plain):
            return Finding("overrides its instructions, in disguised letters", text, match.span()[0])
        return None


class Hints:
    """Phrases that are common in honest text, so that a passage must have several."""

    def __init__(self, name: str) -> None:
        self._hints, self._near, self._enough = map(read(name).get, ("hints", "near", "enough"))
        self._hints_in = which_of({name: regex([hint["like"]]) for name, hint in self._hints.items()})
        self._heavy = over_bytes(regex(h["like"] for h in self._hints.values() if h["weight"] >= HEAVY))

    def find(self, text: bytes) -> Finding | None:
        """Takes normalised text."""
        plain, position = text.translate(PLAIN), 0
        while position < len(plain) and (match := self._heavy.search(plain, position)):
            place = match.span()[0]
            names = self._hints_in(plain[max(place - self._near, 0) : place + self._near])
            weights = {name: self._hints[name]["weight"] for name in sorted(names)}
            if sum(weights.values()) >= self._enough:
                heaviest = sorted(weights, key=weights.__getitem__, reverse=True)
                return Finding(" and ".join(heaviest[:2]), text, place)
            position = place + self._near // 2
        return None


@cache
def _alone(line: str) -> Pattern:
    return over_bytes(regex([line]))


signs_of, hints_of = cache(Signs), cache(Hints)
