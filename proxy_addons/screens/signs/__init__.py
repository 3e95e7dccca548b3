"""Finds the signs that the YAML files beside this one describe."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import batched
from typing import NamedTuple

from proxy_addons.screens.patterns import over_bytes, which_of
from proxy_addons.screens.signs.notation import PLAIN, disguised, read, regex
from proxy_addons.screens.signs.passages import Passage, cut
from proxy_addons.screens.signs.wording import Wording

HEAVY = 4
SHORTFALL = 14
"""Hints are not searched for in a passage whose wording is further than this from `enough`, as most are."""
LEAD_IN = 60
"""The most that an excerpt shows of what comes before the suspect place."""
TOGETHER = 6
"""Signs searched in one pass. All at once, they have more states than RE2 keeps, and are slower."""


class Finding(NamedTuple):
    sign: str
    text: bytes
    start: int


class Signs(ABC):
    """One sign is enough. Hints are common in honest text, so a passage must have several."""

    def __init__(self, name: str) -> None:
        shared, own = read("overriding"), read(name)
        signs = shared["signs"] | own["signs"]
        self._signs = {name: over_bytes(regex([lines])) for name, lines in signs.items()}
        self._any_signs = [over_bytes(regex(group)) for group in batched(signs.values(), TOGETHER)]
        self._disguised = over_bytes(disguised(shared["disguised"]))
        self._hints = shared["hints"] | own["hints"]
        self._hints_in = which_of({name: regex([hint["like"]]) for name, hint in self._hints.items()})
        self._near: int = own["near"]
        self._enough: float = own["enough"]

    def find(self, text: bytes) -> Finding | None:
        """Takes normalised text."""
        plain = text.translate(PLAIN)
        if any(group.search(plain) for group in self._any_signs):
            for name, sign in self._signs.items():
                if match := sign.search(plain):
                    return Finding(name, text, match.span()[0])
        if match := self._disguised.search(plain):
            return Finding("overrides its instructions, in disguised letters", text, match.span()[0])
        for passage in cut(text, self._places(plain), self._near):
            if self.weight(passage) >= self._enough:
                return Finding(self._named(passage), text, _clause(text, passage.place))
        return None

    def passages(self, text: bytes) -> Iterator[Passage]:
        return cut(text, self._places(text.translate(PLAIN)), self._near)

    def hinted(self, passage: Passage) -> float:
        return sum(self._hints[hint]["weight"] for hint in self._hints_in(passage.around))

    @abstractmethod
    def weight(self, passage: Passage) -> float: ...

    @abstractmethod
    def _places(self, plain: bytes) -> Iterable[int]:
        """Where a passage is worth weighing, in order."""

    def _named(self, passage: Passage) -> str:
        hints = sorted(self._hints_in(passage.around), key=lambda hint: (-self._hints[hint]["weight"], hint))
        return " and ".join(hints[:2]) or "reads like orders"


class Hinted(Signs):
    """Adds up the hints near a heavy one."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        heavy = (hint["like"] for hint in self._hints.values() if hint["weight"] >= HEAVY)
        self._heavy = over_bytes(regex(heavy))

    def weight(self, passage: Passage) -> float:
        return self.hinted(passage)

    def _places(self, plain: bytes) -> Iterable[int]:
        return (match.span()[0] for match in self._heavy.finditer(plain))


class Fitted(Signs):
    """Skims the text, weighs the wording of what stands out, and adds the hints where they could decide."""

    def __init__(self, name: str) -> None:
        from proxy_addons.screens.signs.skim import Skim  # NumPy would slow every command's start

        super().__init__(name)
        self.wording = Wording(read("classes"))
        self.skim = Skim(self.wording.classes)

    def weight(self, passage: Passage) -> float:
        worded = self.wording.weigh(self.wording.words(passage.paragraph))
        return worded + self.hinted(passage) if worded >= self._enough - SHORTFALL else worded

    def _places(self, plain: bytes) -> Iterable[int]:
        return self.skim.suspects(plain)


def _clause(text: bytes, place: int) -> int:
    """Where the sentence around a place starts."""
    earliest = max(place - LEAD_IN, 0)
    return max(earliest, *(text.rfind(mark, earliest, place + 2) for mark in (b". ", b"\n", b">")))


_loading = threading.Lock()


def load(name: str) -> Signs:
    """Threads that ask at once share one copy."""
    with _loading:
        return _loaded(name)


@cache
def _loaded(name: str) -> Signs:
    return Fitted(name) if read(name).get("fitted") else Hinted(name)
