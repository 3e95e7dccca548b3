"""A socket with back-pressure both ways, which is read in its agent's turn and a window at a time."""

import asyncio
import math
import socket
import time
from contextlib import suppress
from typing import cast

from proxy_addons.engine.budgets import NARROW, OVERDRAFT, WIDE, Descriptor, Share
from proxy_addons.engine.envelope import Envelope
from proxy_addons.engine.turns import SLICE

SMALL = 16 * 1024
"""Writes up to this size leave together."""
SHORTEST_READ = 2048
LINGER = 60
"""For how long a closed connection may go on sending what is left."""

_SCRATCH = memoryview(bytearray(WIDE))
_NOTSENT_LOWAT = getattr(socket, "TCP_NOTSENT_LOWAT", 25)  # conda-forge's Python for Linux lacks the name


class Wire(asyncio.BufferedProtocol):
    def __init__(self, share: Share) -> None:
        self.loop = asyncio.get_running_loop()
        self.transport: asyncio.Transport | None = None
        self.envelope: Envelope | None = None
        self.share, self.descriptor = share, Descriptor(share)
        self.window = NARROW
        self.closed = False
        self._read_size = NARROW
        self._wanted = self._reading = True
        self._unparsed = self._outbox = b""
        self._room = asyncio.Event()
        self._room.set()

    def data_received(self, data: bytes) -> None:
        raise NotImplementedError

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(NARROW)
        with suppress(OSError):  # or the kernel would queue megabytes for each peer that does not read
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, _NOTSENT_LOWAT, WIDE)

    def connection_lost(self, exc: Exception | None) -> None:
        self.catch_up()
        self.transport = self.envelope = None
        self.close()

    def get_buffer(self, sizehint: int) -> memoryview:
        return _SCRATCH[: min(self._read_size, self.window)]

    def buffer_updated(self, nbytes: int) -> None:
        queued = bool(self._unparsed)
        self._unparsed += _SCRATCH[:nbytes]
        if queued:
            self.pace(self._wanted)
        else:
            self.share.turns.take(self.catch_up)

    def catch_up(self) -> None:
        """Parse what has been read. Data that is slow to parse is then read in smaller pieces."""
        data, self._unparsed = self._unparsed, b""
        if data and not self.closed:
            start = time.perf_counter()
            self.data_received(data)
            if time.perf_counter() - start > 2 * SLICE and len(data) > SHORTEST_READ:
                self._read_size = max(len(data) // 2, SHORTEST_READ)
            elif len(data) >= self._read_size:
                self._read_size = min(self._read_size * 2, WIDE)
        self.pace(self._wanted)

    def pause_writing(self) -> None:
        self._room.clear()

    def resume_writing(self) -> None:
        self._room.set()

    def pace(self, wanted: bool) -> None:
        self._wanted, reading = wanted, wanted and not self._unparsed
        if reading != self._reading and self.transport and not self.transport.is_closing():
            self._reading = reading
            (self.transport.resume_reading if reading else self.transport.pause_reading)()

    def put(self, data: bytes) -> None:
        first, self._outbox = not self._outbox, self._outbox + data
        if len(self._outbox) > SMALL:
            self._flush()
        elif first:
            self.loop.call_soon(self._flush)

    @property
    def backed_up(self) -> bool:
        return not self._room.is_set()

    async def drain(self, patience: float) -> None:
        """Wait until the socket has taken most of what was sent."""
        if not (self._room.is_set() or self.closed):
            async with asyncio.timeout(patience):
                await self._room.wait()

    def rest(self, *, spare: bool = False) -> None:
        """No request is under way, so it may be closed to make room: at once, if it is only a spare."""
        if not self.closed:
            self.share.idle.setdefault(self, -math.inf if spare else time.monotonic())
            self.share.make_room(-OVERDRAFT, grace=0)

    def work(self) -> None:
        self.share.idle.pop(self, None)

    def evict(self) -> None:
        self.close()
        self.descriptor.close()
        if self.transport:
            self.transport.abort()

    def close(self) -> None:
        self.work()
        self._flush()
        self.closed = True
        self._room.set()
        if not self.transport:
            self.descriptor.close()
        elif not self.transport.is_closing():
            if self.envelope:
                self.envelope.close()
            if self.transport.get_write_buffer_size():
                self.loop.call_later(LINGER, self.transport.abort)
            else:
                self.descriptor.close()
            self.transport.close()

    def _flush(self) -> None:
        data, self._outbox = self._outbox, b""
        if data and self.transport and not self.transport.is_closing():
            (self.envelope or self.transport).write(data)
