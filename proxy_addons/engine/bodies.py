"""Bodies on the move, and bodies at rest."""

import asyncio
import gc
import os
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from proxy_addons.model.request import NO_BODY, Body
from proxy_addons.model.verdict import Reason, Stop, fail

CHUNK = 256 * 1024
RECLAIM_SECONDS = 5

_on_disk: "weakref.WeakSet[Spool]" = weakref.WeakSet()


class Reader(Protocol):
    async def read(self) -> bytes:
        """The next bytes, or b"" at the end. Raises `Stop` if the body can't be completed."""


class BodyReader:
    def __init__(self, body: Body) -> None:
        self._chunks = body.chunks()

    async def read(self) -> bytes:
        return next(self._chunks, b"")


NOTHING = BodyReader(NO_BODY)


class Spool:
    """A body that is kept: in memory while it is small, then in a file that has no name."""

    def __init__(self, folder: Path) -> None:
        self.size = 0
        self._folder = folder
        self._memory = bytearray()
        self._descriptor: int | None = None

    def write(self, data: bytes) -> None:
        self.size += len(data)
        self._memory += data
        if len(self._memory) >= CHUNK:
            try:
                self._flush()
            except OSError as error:
                message = f"The gateway could not keep the body: {error.strerror}. Tell the user."
                raise Stop(fail(Reason.STORE, message)) from None

    def chunks(self) -> Iterator[bytes]:
        if self._descriptor is not None:
            for offset in range(0, self.size - len(self._memory), CHUNK):
                yield os.pread(self._descriptor, CHUNK, offset)
        if self._memory:
            yield bytes(self._memory)

    def _flush(self) -> None:
        if self._descriptor is None:
            with tempfile.TemporaryFile(dir=self._folder) as file:
                self._descriptor = os.dup(file.fileno())
            weakref.finalize(self, os.close, self._descriptor)
            _on_disk.add(self)
        while self._memory:
            del self._memory[: os.write(self._descriptor, self._memory)]


async def reclaim_spools() -> None:
    """A traceback can leave a spool in a cycle, and the collector can't see the size of its file."""
    while True:
        await asyncio.sleep(RECLAIM_SECONDS)
        if _on_disk:
            gc.collect()
