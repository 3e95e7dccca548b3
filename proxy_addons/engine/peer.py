"""One end of a proxied conversation: a socket under a stack of mitmproxy's layers, made awaitable."""

import logging
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mitmproxy import connection
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http._base import HttpEvent, ReceiveHttp
from mitmproxy.proxy.layers.http._events import RequestData

from proxy_addons.engine.budgets import Share
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.stream import Stream, Together
from proxy_addons.engine.wire import Wire
from proxy_addons.telemetry.log import log_bug

if TYPE_CHECKING:
    from proxy_addons.engine.http2 import Http2


@dataclass
class Connected(HttpEvent):
    error: str | None


@dataclass
class Decided(HttpEvent):
    chosen: layer.Layer
    received: bytes


class Undecided(layer.Layer):
    """The top of a stack until it is known what is spoken there. Until then it hands over raw bytes."""

    def __init__(self, context: Context, conn: connection.Connection) -> None:
        super().__init__(context)
        self._conn = conn

    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        match event:
            case events.Start() if isinstance(self._conn, connection.Server):
                error = yield commands.OpenConnection(self._conn)
                yield ReceiveHttp(Connected(0, error))
            case events.DataReceived():
                yield ReceiveHttp(RequestData(0, event.data))
            case events.ConnectionClosed():
                yield commands.CloseConnection(self._conn)
            case Decided():
                self.handle_event = event.chosen.handle_event  # type: ignore[method-assign]
                yield from self.handle_event(events.Start())
                if event.received:
                    yield from self.handle_event(events.DataReceived(self._conn, event.received))


class Peer(Wire, Stream):
    """The socket is read only while the inbox has room, so a slow consumer slows the producer."""

    def __init__(
        self, hooks: Dispatcher, stack: layer.Layer, socket: connection.Connection, share: Share
    ) -> None:
        Wire.__init__(self, share)
        Stream.__init__(self)
        self.stack = stack
        self.socket = socket
        self.http2: Http2 | None = None
        """When this is set, the connection is not itself a stream."""
        self._hooks = hooks
        self._unsent: list[HttpEvent] = []

    @property
    def unsent(self) -> int:
        return self.transport.get_write_buffer_size() if self.transport else 0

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

    def send_part(self, part: HttpEvent, *, now: bool = False) -> None:
        """Over HTTP/1. A head and a small body wait for the end of their message, or of this turn."""
        self._unsent.append(part)
        if now:
            self._send_parts()
        elif len(self._unsent) == 1:
            self.loop.call_soon(self._send_parts)

    async def raw_bytes(self, at_least: int, patience: float) -> bytes:
        """What an `Undecided` layer has handed over. Less than was asked for means that it has closed."""
        received = b""
        while len(received) < at_least or self.pending:
            if not isinstance(event := await self.receive(patience), RequestData):
                break
            received += event.data
        return received

    def resume_writing(self) -> None:
        super().resume_writing()
        if self.http2:
            self.pace(True)

    def close(self) -> None:
        self._send_parts()
        Wire.close(self)
        Stream.close(self)
        self.socket.state = connection.ConnectionState.CLOSED
        if self.http2:
            self.http2.close_streams()

    def _send_parts(self) -> None:
        if parts := self._unsent:
            self._unsent = []
            self.send(Together(0, parts))

    def _consumed(self, size: int) -> None:
        self.pace(self._buffered < self.window)

    def _obey(self, command: commands.Command) -> events.Event | None:
        match command:
            case commands.SendData():
                self.put(command.data)
            case ReceiveHttp():
                self.deliver(command.event)
                self.pace(self._buffered < self.window)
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
