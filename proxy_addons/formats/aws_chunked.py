"""The framing of S3's streamed uploads: sized chunks, perhaps signed, and then a checksum."""

import re
from collections.abc import Iterable, Iterator

LONGEST_LINE = 4096
MOST_TRAILERS = 16

_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})(?:;chunk-signature=[0-9a-f*]+)?")
_CHECKSUM = re.compile(rb"(x-amz-checksum-[a-z0-9]+): *([A-Za-z0-9+/=]+)", re.IGNORECASE)


class Unframer:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._buffer = iter(chunks), bytearray()
        self.checksums: list[tuple[str, str]] = []
        """As header fields, once `data` has been read."""

    def data(self) -> Iterator[bytes]:
        """Raises ValueError unless the body is whole and well formed."""
        while left := self._size():
            while left:
                if not (self._buffer or self._more()):
                    raise ValueError("it ends inside a chunk")
                piece = bytes(self._buffer[:left])
                del self._buffer[:left]
                left -= len(piece)
                yield piece
            if self._line():
                raise ValueError("a chunk is longer than it says")
        self._read_trailers()

    def _size(self) -> int:
        if not (found := _SIZE.fullmatch(self._line())):
            raise ValueError("a chunk has no size")
        return int(found[1], 16)

    def _read_trailers(self) -> None:
        for _ in range(MOST_TRAILERS):
            if not (self._buffer or self._more()):
                return
            if checksum := _CHECKSUM.fullmatch(line := self._line()):
                self.checksums.append((checksum[1].decode(), checksum[2].decode()))
            elif line and not line.lower().startswith(b"x-amz-trailer-signature:"):
                break
        raise ValueError("something other than a checksum follows its last chunk")

    def _line(self) -> bytes:
        while (end := self._buffer.find(b"\n", 0, LONGEST_LINE)) < 0:
            if len(self._buffer) >= LONGEST_LINE or not self._more():
                raise ValueError("a line of its framing does not end")
        line = bytes(self._buffer[:end]).removesuffix(b"\r")
        del self._buffer[: end + 1]
        return line

    def _more(self) -> bool:
        self._buffer += (data := next(self._chunks, b""))
        return bool(data)
