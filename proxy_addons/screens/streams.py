"""The text of a body that arrives in chunks, read in bounded memory."""

from collections.abc import Iterator
from typing import Literal

from proxy_addons.formats.encoding import Decoder, Undecodable
from proxy_addons.screens.patterns import over_bytes
from proxy_addons.screens.results import OVERLAP, WINDOW, ResultScreen, Trip

type Gap = Literal["binary", "encoding", "size"]

_TEXT_TYPE = over_bytes(r"(?i)^\s*(?:text/|message/)|json|xml|yaml|javascript")
_CONTROL_BYTE = over_bytes(r"[\x00-\x08\x0e-\x1a]")


class Windows:
    def __init__(self, content_type: str, content_encoding: str, limit: int) -> None:
        self.gap: Gap | None = None
        """Why some of the body went unread."""
        self._room, self._tail = limit, b""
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

    def texts(self, chunk: bytes) -> Iterator[str]:
        """Each starts with the end of the one before, so that no short match falls between two."""
        for piece in self._readable(chunk):
            window = self._tail + piece
            self._tail = window[-OVERLAP:]
            yield window.decode(errors="ignore")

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


class Scan(Windows):
    """The tripwire over a body."""

    def __init__(self, screen: ResultScreen, content_type: str, content_encoding: str, limit: int) -> None:
        super().__init__(content_type, content_encoding, limit)
        self._screen = screen

    def feed(self, chunk: bytes) -> Trip | None:
        """The first trip that this chunk completes. Raises `Stop` if the classifier fails."""
        first = None
        for text in self.texts(chunk):
            if trip := self._screen.trip(text):
                first, self._tail = first or trip, b""
        return first
