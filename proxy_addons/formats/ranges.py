"""One range of bytes, as RFC 9110 writes it in `Range` and `Content-Range`."""

import re
from dataclasses import dataclass
from typing import Self

_ASKED = re.compile(r"(?i)bytes=\s*(?:([0-9]{1,18})-([0-9]{1,18})?|-([0-9]{1,18}))")
_GIVEN = re.compile(r"(?i)bytes ([0-9]{1,18})-([0-9]{1,18})/([0-9]{1,18}|\*)")


@dataclass(frozen=True, slots=True)
class Asked:
    """As in a slice: `start` is negative for the last so many bytes, and `stop` is None for all the rest."""

    start: int
    stop: int | None

    @classmethod
    def parse(cls, header: str) -> Self | None:
        """None unless it is one valid range."""
        if not (found := _ASKED.fullmatch(header.strip())):
            return None
        if found[3]:
            return cls(-int(found[3]), None) if int(found[3]) else None
        start, stop = int(found[1]), int(found[2]) + 1 if found[2] else None
        return cls(start, stop) if stop is None or start < stop else None

    def header(self, margin: int) -> str:
        """With `margin` more bytes on each side."""
        if self.start < 0:
            return f"bytes={self.start - margin}"
        return f"bytes={max(self.start - margin, 0)}-{'' if self.stop is None else self.stop - 1 + margin}"


@dataclass(frozen=True, slots=True)
class Given:
    start: int
    stop: int
    total: int | None

    @classmethod
    def parse(cls, header: str) -> Self | None:
        if not (found := _GIVEN.fullmatch(header.strip())):
            return None
        return cls(int(found[1]), int(found[2]) + 1, None if found[3] == "*" else int(found[3]))

    def header(self) -> str:
        return f"bytes {self.start}-{self.stop - 1}/{'*' if self.total is None else self.total}"

    def within(self, asked: Asked, margin: int) -> "Given | None":
        """What was asked for, as far as `margin` bytes on each side came too, or the whole ends there."""
        start = asked.start if asked.start >= 0 else max(self.stop + asked.start, 0)
        stop = self.stop if self.stop == self.total else self.stop - margin
        stop = stop if asked.stop is None else min(stop, asked.stop)
        return (
            Given(start, stop, self.total) if self.start <= max(start - margin, 0) and start < stop else None
        )
