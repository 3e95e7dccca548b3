"""One end of a proxied conversation: a socket under a stack of mitmproxy's layers, made awaitable."""

import asyncio
import logging
from collections import deque

from mitmproxy import connection
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.layers.http._base import HttpEvent, ReceiveHttp
from mitmproxy.proxy.layers.http._events import RequestData, ResponseData

from proxy_addons.engine.budgets import Share
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.wire import Wire
from proxy_addons.telemetry.log import log_bug

DATA = (RequestData, ResponseData)
TINY = 1024


class Peer(Wire):
    """The socket is read only while the inbox has room, so a slow consumer slows the producer."""

    def __init__(
        self, hooks: Dispatcher, stack: layer.Layer, socket: connection.Connection, share: Share
    ) -> None:
        super().__init__(share)
        self.stack = stack
        self.socket = socket
        self._hooks = hooks
        self._inbox: deque[HttpEvent] = deque()
        self._buffered = 0
        self._waiter: asyncio.Future[None] | None = None

    @property
    def pending(self) -> bool:
        return bool(self._inbox)

    def data_received(self, data: bytes) -> None:
        self.send(events.DataReceived(self.socket, data))

    def eof_received(self) -> None:
        self.catch_up()
        self.send(events.ConnectionClosed(self.socket))
        self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # Layers are in a cycle, and OpenSSL's buffers would wait for a collector that can't see their size.
        self.stack.context.layers.clear()
        del self.stack

    def send(self, *sequence: events.Event) -> None:
        """Pass events through the layers, and do what they ask."""
        queue = deque(sequence)
        try:
            while queue and not self.closed:
                for command in self.stack.handle_event(queue.popleft()):
                    if reply := self._obey(command):
                        queue.appendleft(reply)
        except Exception:
            log_bug("engine")
            self.close()

    async def receive(self, patience: float) -> HttpEvent | None:
        """The next event, with adjacent data joined, or None once the connection has closed."""
        while not self._inbox:
            if self.closed:
                return None
            await self._wait(patience)
        event = self._inbox.popleft()
        if isinstance(event, DATA):
            pieces = [event.data]
            while self._inbox and isinstance(following := self._inbox[0], DATA):
                pieces.append(following.data)
                self._inbox.popleft()
            event.data = b"".join(pieces)
            self._buffered -= len(event.data)
            self.pace(self._buffered < self.window)
        return event

    def wake(self) -> None:
        """Also restarts the patience of whoever waits in `receive`."""
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def close(self) -> None:
        super().close()
        self.socket.state = connection.ConnectionState.CLOSED
        self.wake()

    def _obey(self, command: commands.Command) -> events.Event | None:
        match command:
            case commands.SendData():
                self.put(command.data)
            case ReceiveHttp():
                self._deliver(command.event)
            case commands.CloseTcpConnection(half_close=True):
                pass  # asked for when an answer that ends at the close begins before its request has ended
            case commands.CloseConnection():
                self.close()
            case commands.StartHook():
                self._hooks.run_for_layer(command)
                return events.HookCompleted(command)
            case commands.OpenConnection():  # layers can't dial: they get the socket that is already open
                self.socket = command.connection
                self.socket.state = connection.ConnectionState.OPEN
                return events.OpenConnectionCompleted(command, None)
            case commands.Log() if command.level >= logging.WARNING:  # broken TLS; the text quotes traffic
                self.close()
        return None

    def _deliver(self, event: HttpEvent) -> None:
        if isinstance(event, DATA):
            # An event for each tiny chunk would take far more memory than is counted.
            if self._buffered and isinstance(last := self._inbox[-1], DATA) and len(last.data) < TINY:
                last.data += event.data
            else:
                self._inbox.append(event)
            self._buffered += len(event.data)
            self.pace(self._buffered < self.window)
        else:
            self._inbox.append(event)
        self.wake()

    async def _wait(self, patience: float) -> None:
        waiter = self._waiter = self.loop.create_future()
        timer = self.loop.call_later(patience, _expire, waiter)
        try:
            await waiter
        finally:
            timer.cancel()


def _expire(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_exception(TimeoutError())
