"""The connection from an agent."""

import socket
import struct

from mitmproxy import http
from mitmproxy.net.tls import starts_like_tls_record
from mitmproxy.proxy import events
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http._events import ResponseData, ResponseEndOfMessage, ResponseHeaders

from proxy_addons.engine.accepted import Accepted, Port
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.flow import Arrival, Tunnel
from proxy_addons.engine.http1 import FromClient
from proxy_addons.engine.http2 import Http2, Opened
from proxy_addons.engine.http2_stream import Http2Stream
from proxy_addons.engine.messages import response_head
from proxy_addons.engine.peer import Decided, Undecided
from proxy_addons.engine.stream import Trailers
from proxy_addons.engine.tunnels import TlsTunnel
from proxy_addons.engine.wire import SMALL

_HTTP2_PREFACE = b"PRI "


class Client(Accepted):
    def __init__(self, hooks: Dispatcher, context: Context, patience: float, port: Port) -> None:
        super().__init__(hooks, Undecided(context, context.client), context.client, port)
        self.context, self.patience = context, patience
        self.tunnel: Tunnel | None = None
        self._http: FromClient
        self._chunked = False

    @property
    def unparsed(self) -> int:
        if self.http2:
            return self.http2.protocol.unparsed
        return len(self._http.buf) if hasattr(self, "_http") else 0

    async def speak_http(self, *, sniff: bool) -> None:
        """Start reading HTTP. With `sniff`, the first bytes say whether it is in TLS, and which version."""
        first = await self.raw_bytes(len(_HTTP2_PREFACE) if sniff else 0, self.patience)
        if self.closed:
            return
        self.stack = Undecided(self.context, self.socket)
        if sniff and starts_like_tls_record(first):
            inside, self.stack = self.stack, TlsTunnel(self.context, self.socket)
            self.stack.child_layer = inside
            self.send(events.Start(), events.DataReceived(self.socket, first))
            first = await self.raw_bytes(len(_HTTP2_PREFACE), self.patience)
        if sniff and first.startswith(_HTTP2_PREFACE):
            self.http2 = Http2(self.context, self.socket, self)
        else:
            self._http = FromClient(self.context)
        self.send(Decided(0, self.http2 or self._http, first))

    async def open_tunnel(self, connect: Arrival) -> None:
        number, head = self._http.stream_id, response_head(200, b"Connection established", http.Headers())
        self.send(ResponseHeaders(number, head), ResponseEndOfMessage(number))
        self.tunnel = Tunnel(connect.target, connect.headers.get("proxy-authorization"))
        self.context.server.sni = connect.target.rpartition(":")[0]
        self.task = None  # a tunnel that stays silent must not hold up a drain
        self.rest()
        await self.speak_http(sniff=True)

    async def next_stream(self) -> Http2Stream | None:
        """Over HTTP/2. None once the connection has closed, or has been idle for too long."""
        while self.http2:
            try:
                event = await self.receive(self.patience)
            except TimeoutError:
                if not self.http2.streams:
                    self.http2.leave()
            else:
                return event.stream if isinstance(event, Opened) else None
        return None

    def leave(self) -> None:
        """Close as soon as no request is under way."""
        if self.http2:
            self.http2.leave()
        elif not self.task:
            self.close()

    def send_head(self, head: http.Request | http.Response, *, last: bool = False) -> None:
        assert isinstance(head, http.Response)
        if head.status_code >= 200:
            http11 = self._http.request is not None and self._http.request.is_http11
            self._chunked = http11 and not last and "content-length" not in head.headers
            if self._chunked:
                head.headers["Transfer-Encoding"] = "chunked"
            if not (self.ended and http11):
                head.headers["Connection"] = "close"
        self.send_part(ResponseHeaders(self._http.stream_id, head))
        if last:
            self.send_end()

    def send_data(self, data: bytes) -> None:
        self.send_part(ResponseData(self._http.stream_id, data), now=len(data) > SMALL)

    def send_end(self, trailers: http.Headers | None = None) -> None:
        number = self._http.stream_id
        end = Trailers(number, trailers) if trailers and self._chunked else ResponseEndOfMessage(number)
        self.send_part(end, now=True)

    def reset(self) -> None:
        """Close with a TCP reset."""
        if self.transport and not self.closed:
            linger = struct.pack("ii", 1, 0)
            self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        self.close()
