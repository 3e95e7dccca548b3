"""The connection from an agent."""

import asyncio
import socket
import struct
from contextlib import suppress

from mitmproxy import http
from mitmproxy.net.tls import starts_like_tls_record
from mitmproxy.proxy import events, layer
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http._base import ReceiveHttp
from mitmproxy.proxy.layers.http._events import (
    RequestData,
    RequestEndOfMessage,
    RequestHeaders,
    ResponseData,
    ResponseEndOfMessage,
    ResponseHeaders,
)

from proxy_addons.engine.accepted import Accepted, Port
from proxy_addons.engine.budgets import Lease
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.flow import Arrival, Flow, Tunnel
from proxy_addons.engine.http1 import FromClient, Malformed
from proxy_addons.engine.messages import from_wire, response_head
from proxy_addons.engine.spool import Spool
from proxy_addons.engine.tunnels import TlsTunnel
from proxy_addons.formats.sizes import request_too_large
from proxy_addons.model.verdict import Reason, Stop, Verdict, fail, refuse

LINGER = 10
"""For how long a refused body is read and dropped. Most clients look for the answer only after sending."""

GONE = fail(Reason.CLIENT_GONE, "The client hung up or fell silent.")


class _Unsniffed(layer.Layer):
    """Hands over raw bytes, until it is known whether they are TLS."""

    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        if isinstance(event, events.DataReceived):
            yield ReceiveHttp(RequestData(0, event.data))


class Client(Accepted):
    def __init__(self, hooks: Dispatcher, context: Context, patience: float, port: Port) -> None:
        super().__init__(hooks, _Unsniffed(context), context.client, port)
        self.context, self.patience = context, patience
        self.tunnel: Tunnel | None = None
        self.task: asyncio.Task[None] | None = None
        """Set while a request is being served. A hang-up cancels it."""
        self._http: FromClient
        self._unread = False

    @property
    def unparsed(self) -> int:
        return len(self._http.buf) if hasattr(self, "_http") else 0

    def close(self) -> None:
        super().close()
        if self.task and self.task is not asyncio.current_task():
            self.task.cancel()
            self.task = None

    async def speak_http(self, *, sniff: bool) -> None:
        """Start reading HTTP/1, inside TLS if that is how the client begins. Nothing else is understood."""
        first = b""
        while (sniff and len(first) < 3) or self.pending:
            if not isinstance(event := await self.receive(self.patience), RequestData):
                raise Stop(GONE)
            first += event.data
        if self.closed:
            raise Stop(GONE)
        self.stack = self._http = FromClient(self.context)
        if sniff and starts_like_tls_record(first):
            self.stack = TlsTunnel(self.context, self.socket)
            self.stack.child_layer = self._http
        self.send(events.Start(), events.DataReceived(self.socket, first))

    async def next_arrival(self) -> Arrival | None:
        """The next request's head, or None once the client has left."""
        event = await self.receive(self.patience)
        if isinstance(event, Malformed):
            self._unread = True
            return Arrival(tunnel=self.tunnel, malformed=_malformed(event))
        if not isinstance(event, RequestHeaders):
            return None
        head, self._unread = event.request, not event.end_stream
        if event.end_stream and head.method != "CONNECT":
            await self.receive(0)
        method, headers = head.data.method.decode(), from_wire(head.headers)
        return Arrival(method, head.path, headers, head.is_http11, self._unread, self.tunnel)

    async def read_body(self, flow: Flow, spool: Spool) -> None:
        if int(flow.arrival.headers.get("content-length") or 0) > flow.body_limit:
            raise Stop(request_too_large(flow.body_limit))
        if flow.arrival.headers.get("expect").lower() == "100-continue":
            self.send(ResponseHeaders(self._http.stream_id, response_head(100, b"Continue", http.Headers())))
        while data := await self.read():
            if spool.size + len(data) > flow.body_limit:
                raise Stop(request_too_large(flow.body_limit))
            spool.write(data)
        self._unread = False

    async def read(self, patience: float | None = None) -> bytes:
        try:
            event = await self.receive(patience or self.patience)
        except TimeoutError:
            raise Stop(GONE) from None
        if isinstance(event, RequestData):
            return event.data
        if isinstance(event, RequestEndOfMessage):
            return b""
        raise Stop(_malformed(event) if isinstance(event, Malformed) else GONE)

    async def respond(self, flow: Flow) -> None:
        """Send the flow's response. If its reader raises, so does this, and the caller must `cut`."""
        head, stream = flow.head, self._http.stream_id
        bodiless = flow.arrival.method.upper() == "HEAD" or head.status_code in (101, 204, 304)
        length = 0 if bodiless else self._frame(flow)
        if self._unread or not flow.arrival.http11:
            head.headers["Connection"] = "close"
        self.send(ResponseHeaders(stream, head))
        while flow.received != length and (data := await flow.reader.read()):
            await self._relay(flow, data)
        flow.delivered = not self.closed
        self.send(ResponseEndOfMessage(stream))

    async def open_tunnel(self, flow: Flow) -> None:
        stream = self._http.stream_id
        self.send(
            ResponseHeaders(stream, response_head(200, b"Connection established", http.Headers())),
            ResponseEndOfMessage(stream),
        )
        self.tunnel = Tunnel(flow.arrival.target, flow.arrival.headers.get("proxy-authorization"))
        self.context.server.sni = flow.arrival.target.rpartition(":")[0]
        self.task = None  # a tunnel that stays silent must not hold up a drain
        self.rest()
        await self.speak_http(sniff=True)

    async def write(self, data: bytes) -> None:
        self.send(ResponseData(self._http.stream_id, data))
        await self.drain(self.patience)

    async def settle(self) -> None:
        """After a response, make the connection ready for the next request, or close it."""
        if not self._unread:
            await self.drain(self.patience)
            return
        self.rest()
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER):
                while isinstance(await self.receive(2), RequestData):
                    pass
        self.close()

    def cut(self, flow: Flow) -> None:
        """End a response early. HTTP/1.0 has no chunks, so there only a reset shows the failure."""
        if not flow.arrival.http11 and self.transport and not self.closed:
            self.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
        self.close()

    async def _relay(self, flow: Flow, data: bytes) -> None:
        """A piece that is larger than any read, such as one that an addon read ahead, counts as memory."""
        with Lease(self.share.memory, len(data) if len(data) > 4 * self.window else 0):
            for start in range(0, len(data), 2 * self.window):
                await self.drain(self.patience)
                if self.closed:
                    raise ConnectionResetError
                piece = data[start : start + 2 * self.window]
                flow.received += len(piece)
                self.send(ResponseData(self._http.stream_id, piece))

    def _frame(self, flow: Flow) -> int | None:
        headers = flow.head.headers
        if length := headers.get("content-length"):
            return int(length)
        if flow.arrival.http11:
            headers["Transfer-Encoding"] = "chunked"
        return None


def _malformed(event: Malformed) -> Verdict:
    return refuse(Reason.MALFORMED, f"The request is refused: {event.problem}. Send well-formed HTTP/1.1.")
