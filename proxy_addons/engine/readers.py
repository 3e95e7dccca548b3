"""Readers that change a body as it passes."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator

from proxy_addons.engine.bodies import Reader
from proxy_addons.engine.budgets import MESSAGE_COPIES, Lease, Meter
from proxy_addons.formats import grpc
from proxy_addons.formats.encoding import Decoder, Undecodable
from proxy_addons.formats.scrubbing import Scrubber
from proxy_addons.formats.sizes import response_too_large
from proxy_addons.model.verdict import Reason, Stop, fail, refuse


class Capped:
    def __init__(self, source: Reader, limit: int) -> None:
        self._source, self._limit, self._seen = source, limit, 0

    async def read(self) -> bytes:
        data = await self._source.read()
        self._seen += len(data)
        if self._seen > self._limit:
            raise Stop(response_too_large(self._limit))
        return data


class Resumed:
    """What was read ahead, and then the rest."""

    def __init__(self, ahead: bytes, source: Reader) -> None:
        self._ahead, self._source = ahead, source

    async def read(self) -> bytes:
        ahead, self._ahead = self._ahead, b""
        return ahead or await self._source.read()


class Mapped:
    """Each piece through a function, which gets b"" at the end, as mitmproxy's `stream` does."""

    def __init__(self, source: Reader, function: Callable[[bytes], Iterable[bytes] | bytes]) -> None:
        self._source, self._function, self._ended = source, function, False

    async def read(self) -> bytes:
        while not self._ended:
            data = await self._source.read()
            self._ended = not data
            mapped = self._function(data)
            if joined := mapped if isinstance(mapped, bytes) else b"".join(mapped):
                return joined
        return b""


class GrpcMessages:
    """A gRPC body, one whole message at a time, each checked before it is passed on."""

    def __init__(
        self, source: Reader, encoding: str, check: Callable[[bytes], Awaitable[bytes]], memory: Meter
    ) -> None:
        self._source, self._check = source, check
        self._unframer, self._kept = grpc.Unframer(encoding), Lease(memory)
        self._messages: Iterator[Iterable[bytes]] = iter(())

    async def read(self) -> bytes:
        try:
            message = await self._next_message()
        except Undecodable as error:
            raise Stop(refuse(Reason.MALFORMED, f"The gRPC call is stopped: {error}.")) from None
        return b"" if message is None else grpc.framed(await self._check(message))

    def close(self) -> None:
        self._kept.close()

    async def _next_message(self) -> bytes | None:
        unfinished = self._unframer.unfinished
        while (pieces := next(self._messages, None)) is None:
            self._kept.resize(len(unfinished))
            if data := await self._source.read():
                self._messages = self._unframer.feed(data)
            elif unfinished:
                raise Undecodable("it ends in the middle of a message")
            else:
                return None
        unpacked, size = [], 0
        for piece in pieces:
            unpacked.append(piece)
            size += len(piece)
            self._kept.resize(len(unfinished) + size * MESSAGE_COPIES)
            await asyncio.sleep(0)  # one read can hold thousands of messages or a bomb, and others need turns
        return b"".join(unpacked)


class Decoded:
    def __init__(self, source: Reader, coding: str) -> None:
        self._source = source
        self._pieces: Iterator[bytes] = iter(())
        try:
            self._decoder = Decoder(coding)
        except Undecodable as error:
            raise _unreadable(error) from None

    async def read(self) -> bytes:
        await asyncio.sleep(0)  # a bomb has many pieces ready, and others must get their turn
        try:
            while not (piece := next(self._pieces, b"")):
                if not (data := await self._source.read()):
                    break
                self._pieces = self._decoder.feed(data)
        except Undecodable as error:
            raise _unreadable(error) from None
        return piece


class Scrubbed:
    def __init__(self, source: Reader, scrubber: Scrubber) -> None:
        self._source, self._scrubber = source, scrubber

    async def read(self) -> bytes:
        while data := await self._source.read():
            if clean := self._scrubber.feed(data):
                return clean
        return self._scrubber.finish()


def _unreadable(error: Undecodable) -> Stop:
    return Stop(fail(Reason.ORIGIN, f"The answer can't be checked for the gateway's secrets: {error}."))
