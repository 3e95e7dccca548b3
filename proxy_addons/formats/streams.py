"""Bytes that arrive in pieces, and the bound on how far they may expand."""

from collections.abc import Iterable, Iterator
from typing import IO

PIECE = 256 << 10


class Bomb(Exception):
    """Reading on would cost far more than the size of what was sent can justify."""


class Allowance:
    """The bytes that opening one body may produce."""

    def __init__(self, total: int) -> None:
        self._total = self._left = total

    def expect(self, size: int) -> None:
        """Lets a declared size be refused before any of it is produced."""
        if size > self._left:
            raise Bomb(f"it expands to more than {self._total >> 20:,} MiB")

    def spend(self, size: int) -> None:
        self.expect(size)
        self._left -= size

    def meter(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.spend(len(piece))
            yield piece


class Stream:
    """Pieces, read like a file that only goes forward."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._buffer, self._at, self._position = b"", 0, 0

    def peek(self, size: int) -> bytes:
        if (missing := self._at + size - len(self._buffer)) > 0:
            pieces = [self._buffer[self._at :]]
            while missing > 0 and (piece := next(self._chunks, None)) is not None:
                pieces.append(piece)
                missing -= len(piece)
            self._buffer, self._at = b"".join(filter(None, pieces)), 0
        return self._buffer[self._at : self._at + size]

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self._at += len(data)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def pieces(self, size: int = 1 << 62) -> Iterator[bytes]:
        """The next `size` bytes, or all that are left."""
        while size and (data := self.read(min(size, PIECE))):
            size -= len(data)
            yield data


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    while data := file.read(PIECE):
        yield data
