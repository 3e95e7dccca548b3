"""One request and its answer, on either side of the gateway and in either version of HTTP.

An HTTP/1 connection is itself a stream, used for one request after another. An HTTP/2 connection has many.
"""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mitmproxy import http
from mitmproxy.proxy.layers.http._base import HttpEvent
from mitmproxy.proxy.layers.http._events import (
    RequestData,
    RequestEndOfMessage,
    ResponseData,
    ResponseEndOfMessage,
)

DATA = (RequestData, ResponseData)
END = (RequestEndOfMessage, ResponseEndOfMessage)
TINY = 1024


@dataclass
class Trailers(HttpEvent):
    headers: http.Headers


@dataclass
class Malformed(HttpEvent):
    """The problem never quotes the message, which may hold a secret."""

    problem: str


@dataclass
class Unprocessed(HttpEvent):
    """The origin has said that it did nothing with the request."""

    needs_http2: bool = False


@dataclass
class Together(HttpEvent):
    """Parts of a message that leave in one write, and so in one TLS record."""

    parts: list[HttpEvent]


class Stream(ABC):
    closed: bool
    window: int
    """How much of a body is moved at a time."""

    def __init__(self) -> None:
        self.ended = False
        """The other side's message has been received to its end."""
        self.task: asyncio.Task[object] | None = None
        """Whatever serves the request. A hang-up cancels it."""
        self.trailers: http.Headers | None = None
        self._inbox: deque[HttpEvent] = deque()
        self._buffered, self._cancels = 0, True
        self._waiter: asyncio.Future[None] | None = None

    @property
    @abstractmethod
    def unsent(self) -> int:
        """Bytes that wait for the other side to take them."""

    @abstractmethod
    def send_head(self, head: http.Request | http.Response, *, last: bool = False) -> None:
        """With `last`, the message has no body and ends here."""

    @abstractmethod
    def send_data(self, data: bytes) -> None: ...

    @abstractmethod
    def send_end(self, trailers: http.Headers | None = None) -> None: ...

    @abstractmethod
    async def drain(self, patience: float) -> None:
        """Wait until the other side has taken most of what was sent."""

    @abstractmethod
    def _consumed(self, size: int) -> None:
        """This much has left the inbox, so the other side may send more."""

    @property
    def pending(self) -> bool:
        return bool(self._inbox)

    async def receive(self, patience: float) -> HttpEvent | None:
        """The next event, with adjacent data joined, or None once the stream has closed."""
        while not self._inbox:
            if self.closed:
                return None
            await self._wait(patience)
        event = self._inbox.popleft()
        self.ended = isinstance(event, END)
        if isinstance(event, DATA):
            pieces = [event.data]
            while self._inbox and isinstance(following := self._inbox[0], DATA):
                pieces.append(following.data)
                self._inbox.popleft()
            event.data = b"".join(pieces)
            self._buffered -= len(event.data)
            self._consumed(len(event.data))
        return event

    def deliver(self, event: HttpEvent) -> None:
        if isinstance(event, DATA):
            # An event for each tiny chunk would take far more memory than is counted.
            if self._buffered and isinstance(last := self._inbox[-1], DATA) and len(last.data) < TINY:
                last.data += event.data
            else:
                self._inbox.append(event)
            self._buffered += len(event.data)
        elif isinstance(event, Trailers):
            self.trailers = event.headers
        else:
            self._inbox.append(event)
        self.wake()

    def wake(self) -> None:
        """Also restarts the patience of whoever waits in `receive`."""
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """Inside, a hang-up cancels nothing. A client that has its answer may well hang up."""
        self._cancels = False
        try:
            yield
        finally:
            self._cancels = True

    def close(self) -> None:
        self.closed = True
        self.wake()
        if self.task and self._cancels and self.task is not asyncio.current_task():
            self.task.cancel()
            self.task = None

    async def _wait(self, patience: float) -> None:
        loop = asyncio.get_running_loop()
        waiter = self._waiter = loop.create_future()
        timer = loop.call_later(patience, _expire, waiter)
        try:
            await waiter
        finally:
            timer.cancel()


def _expire(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_exception(TimeoutError())
