"""Undoing Content-Encoding a piece at a time, so that a compression bomb costs no memory."""

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PIECE = 64 * 1024
MAX_CODINGS = 3
SLICE = 16 * 1024
"""A decompressor copies the rest of its input after each member, so it is given little at a time."""
MOST_WASTE = 1 << 20
"""How far the bytes between two codings may outrun those that go in and come out."""

type _Step = Callable[[bytes], Iterator[bytes]]


class Undecodable(ValueError):
    """The coding is unknown, or the bytes are not in it."""


def _zlib() -> _Step:
    start = partial(zlib.decompressobj, zlib.MAX_WBITS | 32)  # takes a gzip or a zlib header
    stream = start()

    def step(data: bytes) -> Iterator[bytes]:
        nonlocal stream
        piece = b""
        while data or len(piece) == PIECE:
            if stream.eof:
                stream = start()
            yield (piece := stream.decompress(data, PIECE))
            data = stream.unused_data if stream.eof else stream.unconsumed_tail

    return step


def _deflate() -> _Step:
    """Clients also take it without zlib's header, so a body that they can read must not pass unread."""
    inflate, begun = _zlib(), False

    def step(data: bytes) -> Iterator[bytes]:
        nonlocal begun
        bare, begun = not (begun or data[0] & 0x8F == 8 or data[0] == 0x1F), True
        return inflate(b"\x78\x9c" + data if bare else data)

    return step


def _zstd() -> _Step:
    start = partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 23})
    stream = start()

    def step(data: bytes) -> Iterator[bytes]:
        nonlocal stream
        while data or not (stream.eof or stream.needs_input):
            if stream.eof:
                stream = start()
            yield stream.decompress(data, PIECE)
            data = stream.unused_data if stream.eof else b""

    return step


def _brotli() -> _Step:
    stream = brotli.Decompressor()

    def step(data: bytes) -> Iterator[bytes]:
        while (piece := stream.process(data, output_buffer_limit=PIECE)) or not stream.can_accept_more_data():
            yield piece
            data = b""

    return step


CODINGS = {"gzip": _zlib, "x-gzip": _zlib, "deflate": _deflate, "br": _brotli, "zstd": _zstd}


class Decoder:
    """Output is lazy: a caller bounds the work by no longer asking for pieces."""

    def __init__(self, content_encoding: str) -> None:
        names = [name.strip() for name in content_encoding.lower().split(",")]
        names = [name for name in names if name not in ("", "identity")]
        if len(names) > MAX_CODINGS or not CODINGS.keys() >= set(names):
            raise Undecodable("its Content-Encoding is not one that the gateway reads")
        self._steps = [CODINGS[name]() for name in reversed(names)]
        self._waste = 0

    def feed(self, data: bytes) -> Iterator[bytes]:
        self._waste -= len(data) * (len(self._steps) + 1)
        try:
            for piece in self._through(self._steps, data):
                self._waste -= len(piece) * len(self._steps)
                yield piece
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise Undecodable("it is not compressed as its Content-Encoding says") from error

    def _through(self, steps: list[_Step], data: bytes) -> Iterator[bytes]:
        if not steps:
            yield from filter(None, [data])
            return
        self._waste += len(data)
        if self._waste > MOST_WASTE:
            raise Undecodable("its inner coding is vast, and holds next to nothing")
        for start in range(0, len(data), SLICE):
            for piece in steps[0](data[start : start + SLICE]):
                yield from self._through(steps[1:], piece)


def decode(chunks: Iterable[bytes], content_encoding: str) -> Iterator[bytes]:
    decoder = Decoder(content_encoding)
    for chunk in chunks:
        yield from decoder.feed(chunk)


def take(chunks: Iterable[bytes], limit: int) -> tuple[bytes, bool]:
    """The first `limit` bytes, and whether those were all of them."""
    taken = bytearray()
    for chunk in chunks:
        taken += chunk
        if len(taken) > limit:
            return bytes(taken[:limit]), False
    return bytes(taken), True
