"""The tripwire over a body that arrives in chunks, in bounded memory."""

from collections.abc import Iterator
from typing import Literal

from proxy_addons.formats.encoding import Decoder, Undecodable
from proxy_addons.screens.patterns import over_bytes
from proxy_addons.screens.results import OVERLAP, WINDOW, ResultScreen, Trip

type Gap = Literal["binary", "encoding", "size"]

_TEXT_TYPE = over_bytes(r"(?i)^\s*(?:text/|message/)|json|xml|yaml|javascript")
_CONTROL_BYTE = over_bytes(r"[\x00-\x08\x0e-\x1a]")


class Scan:
    def __init__(self, screen: ResultScreen, content_type: str, content_encoding: str, limit: int) -> None:
        self.gap: Gap | None = None
        """Why some of the body went unread."""
        self._screen, self._room, self._tail = screen, limit, b""
        self._is_text = bool(_TEXT_TYPE.search(content_type.encode(errors="replace")))
        self._coding = content_encoding
        self._decoder: Decoder | None = None

    @property
    def finished(self) -> bool:
        return self.gap in ("binary", "size")

    def wants(self, chunk: bytes) -> bool:
        """False once the body is known to be binary, or too long. An origin may call text anything."""
        if not (self._is_text or self._coding or self.finished):
            self._sniff(chunk)
        return not self.finished

    def feed(self, chunk: bytes) -> Trip | None:
        """The first trip that this chunk completes. Raises `Stop` if the classifier fails."""
        trips = [trip for piece in self._readable(chunk) if (trip := self._read(piece))]
        return trips[0] if trips else None

    def _read(self, piece: bytes) -> Trip | None:
        window = self._tail + piece
        trip = self._screen.trip(window.decode(errors="ignore"))
        self._tail = b"" if trip else window[-OVERLAP:]
        return trip

    def _readable(self, chunk: bytes) -> Iterator[bytes]:
        for piece in self._decoded(chunk):
            if piece and not self._is_text:
                self._sniff(piece)
            if self.finished:
                return
            kept, self._room = piece[: self._room], self._room - len(piece)
            yield from (kept[start : start + WINDOW] for start in range(0, len(kept), WINDOW))
            if self._room < 0:
                self.gap = "size"
                return

    def _decoded(self, chunk: bytes) -> Iterator[bytes]:
        try:
            self._decoder = self._decoder or Decoder(self._coding)
            yield from self._decoder.feed(chunk)
        except Undecodable:
            # A client that ignores the coding would show these bytes as they are.
            self.gap, self._decoder = "encoding", Decoder("")
            yield from self._decoded(chunk)

    def _sniff(self, start: bytes) -> None:
        self._is_text = not _CONTROL_BYTE.search(start[:1024])
        if not self._is_text:
            self.gap = "binary"
