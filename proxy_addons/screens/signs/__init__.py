"""Finds the signs that the YAML files beside this one describe."""

from functools import cache
from typing import NamedTuple

from proxy_addons.screens.patterns import over_bytes, which_of
from proxy_addons.screens.signs.notation import PLAIN, disguised, read, regex

HEAVY = 4


class Finding(NamedTuple):
    sign: str
    text: bytes
    start: int


class Signs:
    """Phrases that honest text all but never has, so that one is enough."""

    def __init__(self, name: str) -> None:
        shared = read("overriding")
        signs = shared["signs"] | read(name)["signs"]
        # A search for each. Mixed, they have far more states than RE2 can keep, and crafted text is slow.
        self._signs = {sign: over_bytes(regex([lines])) for sign, lines in signs.items()}
        self._signs["overrides its instructions, in disguised letters"] = over_bytes(
            disguised(shared["disguised"])
        )

    def find(self, text: bytes) -> Finding | None:
        """Takes normalised text."""
        plain = text.translate(PLAIN)
        for sign, pattern in self._signs.items():
            if match := pattern.search(plain):
                return Finding(sign, text, match.span()[0])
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


signs_of, hints_of = cache(Signs), cache(Hints)
