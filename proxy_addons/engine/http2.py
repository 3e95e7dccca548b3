"""An HTTP/2 connection, to a client or to an origin, as a layer that sorts frames into streams."""

import time
from dataclasses import dataclass

from h2 import events as frames
from h2.errors import ErrorCodes
from h2.exceptions import ProtocolError
from mitmproxy import connection
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http._base import HttpEvent

from proxy_addons.engine.budgets import OVERDRAFT, WIDE
from proxy_addons.engine.http1 import MAX_HEAD
from proxy_addons.engine.http2_protocol import CONNECTION_WINDOW, MOST_STREAMS, Protocol
from proxy_addons.engine.http2_stream import Http2Stream
from proxy_addons.engine.peer import Peer
from proxy_addons.engine.stream import Unprocessed

MOST_RESETS, RESET_SECONDS = 1000, 10
"""A stream that is opened and reset at once costs the gateway work, and its sender nothing."""


@dataclass
class Opened(HttpEvent):
    stream: Http2Stream


_FLUSH = HttpEvent(0)


class Http2(layer.Layer):
    def __init__(self, context: Context, conn: connection.Connection, peer: Peer) -> None:
        super().__init__(context)
        self.peer, self._conn = peer, conn
        self.to_origin = isinstance(conn, connection.Server)
        self.protocol = Protocol(client_side=self.to_origin)
        self.streams: dict[int, Http2Stream] = {}
        self._sending: dict[Http2Stream, None] = {}
        self._flush_due = self._leaving = self._broken = False
        self._resets, self._resets_since = 0, 0.0
        peer.window = WIDE  # flow control bounds what arrives

    @property
    def has_room(self) -> bool:
        most = min(self.protocol.remote_settings.max_concurrent_streams, MOST_STREAMS)
        return len(self.streams) < most and not (self._leaving or self.peer.closed)

    def add(self, stream: Http2Stream) -> None:
        self.streams[stream.id] = stream
        self.peer.work()

    def remove(self, stream: Http2Stream) -> None:
        self._sending.pop(stream, None)
        if self.streams.pop(stream.id, None) and not self.streams:
            self.peer.rest(spare=self.to_origin)
            self.peer.wake()
        self.flush_soon()

    def flush_soon(self, sending: Http2Stream | None = None) -> None:
        """Whatever the streams have to send in this turn of the event loop leaves together."""
        if sending:
            self._sending[sending] = None
        if not self._flush_due:
            self._flush_due = True
            self.peer.loop.call_soon(self.flush)

    def flush(self) -> None:
        self._flush_due = False
        self.peer.send(_FLUSH)

    def leave(self) -> None:
        """Take no more streams, and close when the open ones have ended."""
        if not self._leaving:
            self._leaving = True
            self.protocol.go_away()
            self.flush()

    def close_streams(self) -> None:
        for stream in list(self.streams.values()):
            stream.close()

    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        if isinstance(event, events.DataReceived):
            self._receive(event.data)
        if not self._broken:
            self._sending = {stream: None for stream in self._sending if not stream.send_what_fits()}
        if data := self.protocol.data_to_send():
            yield commands.SendData(self._conn, data)
        if self._broken or isinstance(event, events.ConnectionClosed) or (self._leaving and not self.streams):
            yield commands.CloseConnection(self._conn)
        elif self.peer.backed_up and isinstance(event, events.DataReceived):
            self.peer.pace(False)  # or pings from a peer that does not read would pile up answers

    def _receive(self, data: bytes) -> None:
        try:
            for event in self.protocol.receive_data(data):
                self._sort(event)
            if self.protocol.unparsed > MAX_HEAD:
                raise ProtocolError
            used = CONNECTION_WINDOW - self.protocol.inbound_flow_control_window
            if used > CONNECTION_WINDOW // 2:
                self.protocol.increment_flow_control_window(used)
        except ProtocolError:
            self._broken = True

    def _sort(self, event: frames.Event) -> None:
        match event:
            case frames.RequestReceived():
                self._accept(Http2Stream(self, event.stream_id))
            case frames.StreamReset() if not self.to_origin:
                self._count_reset()
            case frames.ConnectionTerminated():
                self._leaving = True
                last = event.last_stream_id or 0
                for late in [each for each in self.streams.values() if self.to_origin and each.id > last]:
                    late.deliver(Unprocessed(0))
        if stream := self.streams.get(getattr(event, "stream_id", 0)):
            stream.take(event)

    def _accept(self, stream: Http2Stream) -> None:
        overdrawn = self.peer.share.connections.left < -OVERDRAFT  # even a 429 takes memory until it is read
        if self._leaving or overdrawn or len(self.streams) >= MOST_STREAMS:
            self._count_reset()
            stream.reset(ErrorCodes.REFUSED_STREAM)
        else:
            stream.counted.resize(1, force=True)  # past the budget, the request is told so
            self.add(stream)
            self.peer.deliver(Opened(0, stream))

    def _count_reset(self) -> None:
        if (now := time.monotonic()) > self._resets_since + RESET_SECONDS:
            self._resets, self._resets_since = 0, now
        self._resets += 1
        if self._resets > MOST_RESETS:
            self.protocol.go_away(ErrorCodes.ENHANCE_YOUR_CALM)
            raise ProtocolError
