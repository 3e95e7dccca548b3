"""Bodies on the move."""

from typing import Protocol

from proxy_addons.model.request import NO_BODY, Body

CHUNK = 256 * 1024


class Reader(Protocol):
    async def read(self) -> bytes:
        """The next bytes, or b"" at the end. Raises `Stop` if the body can't be completed."""


class BodyReader:
    def __init__(self, body: Body) -> None:
        self._chunks = body.chunks()

    async def read(self) -> bytes:
        return next(self._chunks, b"")


NOTHING = BodyReader(NO_BODY)
