"""One stream of an HTTP/2 connection. Its data is acknowledged only once it has been consumed."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from h2 import events as frames
from h2.errors import ErrorCodes
from h2.exceptions import ProtocolError
from mitmproxy import http
from mitmproxy.proxy.layers.http._events import (
    RequestData,
    RequestEndOfMessage,
    RequestHeaders,
    ResponseHeaders,
)

from proxy_addons.engine import http2_heads as heads
from proxy_addons.engine.budgets import NARROW, Lease
from proxy_addons.engine.stream import Malformed, Stream, Trailers, Unprocessed

if TYPE_CHECKING:
    from proxy_addons.engine.http2 import Http2

FIRST_CREDIT = 65_535
"""How much the other side may send before any of it is consumed. The protocol sets this."""
MOST_CREDIT = 4 << 20
"""Enough for 80 MB a second from an origin that is 50 ms away."""


class Http2Stream(Stream):
    def __init__(self, connection: "Http2", number: int = 0) -> None:
        super().__init__()
        self.id, self.closed, self.window = number, False, NARROW
        self._connection, self._protocol = connection, connection.protocol
        self.counted = Lease(connection.peer.share.connections)
        self._more_credit = Lease(connection.peer.share.memory)
        self._unacknowledged = 0
        self._outbox = bytearray()
        self._ending = self._all_sent = False
        self._own_trailers: http.Headers | None = None
        self._progress = asyncio.Event()

    @property
    def unsent(self) -> int:
        return len(self._outbox)

    def take(self, event: frames.Event) -> None:
        try:
            self._take(event)
        except heads.BadHead as problem:
            self.deliver(Malformed(0, str(problem)))

    def send_head(self, head: http.Request | http.Response, *, last: bool = False) -> None:
        if self.closed or self._connection.peer.closed:
            return self.close()
        if not self.id:
            self.id = self._protocol.get_next_available_stream_id()
            self._connection.add(self)
        self._protocol.send_headers(self.id, heads.head_fields(head), end_stream=last)
        self._all_sent = last
        return self._connection.flush_soon()

    def send_data(self, data: bytes) -> None:
        if not self.closed:
            self._outbox += data
            self._connection.flush_soon(self)

    def send_end(self, trailers: http.Headers | None = None) -> None:
        self._ending, self._own_trailers = True, trailers
        self.send_data(b"")

    def send_what_fits(self) -> bool:
        """Whether that was all of it."""
        protocol, outbox = self._protocol, self._outbox
        while outbox and (room := protocol.local_flow_control_window(self.id)) > 0:
            piece = outbox[: min(room, protocol.max_outbound_frame_size)]
            del outbox[: len(piece)]
            self._all_sent = self._ending and not (outbox or self._own_trailers)
            protocol.send_data(self.id, piece, self._all_sent)  # type: ignore[arg-type]
            self._progress.set()
        if self._ending and not (outbox or self._all_sent):
            self._all_sent = True
            self._progress.set()
            if self._own_trailers:
                protocol.send_headers(self.id, heads.plain_fields(self._own_trailers), end_stream=True)
            else:
                protocol.end_stream(self.id)
        return not outbox

    async def drain(self, patience: float) -> None:
        """After `send_end`, until all of it is on its way."""
        while not self.closed and (len(self._outbox) > NARROW or (self._ending and not self._all_sent)):
            self._progress.clear()
            async with asyncio.timeout(patience):
                await self._progress.wait()
        await self._connection.peer.drain(patience)

    def reset(self, code: ErrorCodes) -> None:
        if self._is_open:
            with suppress(ProtocolError):  # the connection has failed
                self._protocol.reset_stream(self.id, code)

    def close(self) -> None:
        """A complete answer ends an unfinished request without an error. Anything else is cut."""
        if not self.closed:
            answered = self._all_sent and not self._connection.to_origin
            self.reset(ErrorCodes.NO_ERROR if answered else ErrorCodes.CANCEL)
            super().close()
            self._outbox.clear()
            self.counted.close()
            self._consumed(0)
            self._progress.set()
            self._connection.remove(self)

    @property
    def _is_open(self) -> bool:
        state = self._protocol.streams.get(self.id)
        return state is not None and not state.closed

    def _take(self, event: frames.Event) -> None:
        match event:
            case frames.DataReceived():
                self._acknowledge(event.flow_controlled_length - len(event.data))  # padding
                if event.data:
                    self.deliver(RequestData(0, event.data))
            case frames.RequestReceived():
                self.deliver(RequestHeaders(0, heads.read_request(event.headers), bool(event.stream_ended)))
            case frames.ResponseReceived():
                self.deliver(ResponseHeaders(0, heads.read_response(event.headers), bool(event.stream_ended)))
            case frames.InformationalResponseReceived():
                self.deliver(ResponseHeaders(0, heads.read_response(event.headers), False))
            case frames.TrailersReceived():
                self.deliver(Trailers(0, heads.read_trailers(event.headers)))
            case frames.StreamEnded():
                self.deliver(RequestEndOfMessage(0))
            case frames.StreamReset():
                if event.error_code == ErrorCodes.REFUSED_STREAM:
                    self.deliver(Unprocessed(0))
                self.close()

    def _consumed(self, size: int) -> None:
        if self.closed:  # what has arrived can still be read
            self._more_credit.resize(min(self._more_credit.amount, self._buffered))
        else:
            self._acknowledge(size)

    def _acknowledge(self, size: int) -> None:
        """Credit doubles for as long as it is used, and the agent has memory to spare."""
        self._unacknowledged += size
        credit, memory = FIRST_CREDIT + self._more_credit.amount, self._connection.peer.share.memory
        if self._unacknowledged < credit // 2 or not self._is_open:
            return
        more = credit if 2 * credit <= MOST_CREDIT and memory.can_spare(credit) else 0
        self._more_credit.resize(self._more_credit.amount + more)
        with suppress(ProtocolError):  # the connection has failed
            self._protocol.increment_flow_control_window(self._unacknowledged + more, self.id)
        self._unacknowledged = 0
        self._connection.flush_soon()
