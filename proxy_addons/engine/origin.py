"""A connection to an origin."""

import asyncio
import time
from typing import TYPE_CHECKING

from mitmproxy import connection, http
from mitmproxy.proxy import events, layer
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http._events import (
    RequestData,
    RequestEndOfMessage,
    RequestHeaders,
)
from mitmproxy.proxy.tunnel import LayerStack

from proxy_addons.engine.budgets import Share
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.http1 import FromOrigin
from proxy_addons.engine.http2 import Http2
from proxy_addons.engine.http2_stream import Http2Stream
from proxy_addons.engine.peer import Connected, Decided, Peer, Undecided
from proxy_addons.engine.stream import Stream, Trailers
from proxy_addons.engine.tls import HTTP2
from proxy_addons.engine.tunnels import TlsTunnel
from proxy_addons.engine.upstream import ProxyTunnel, Upstream
from proxy_addons.engine.wire import SMALL
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Reason, Verdict, fail

if TYPE_CHECKING:
    from proxy_addons.runtime.config import Config


class Origin(Peer):
    def __init__(
        self,
        hooks: Dispatcher,
        context: Context,
        request: Request,
        address: str,
        config: "Config",
        share: Share,
        offers: tuple[bytes, ...],
    ) -> None:
        """`offers` are the versions of HTTP that it may speak, best first."""
        context, target = Context(context.client, context.options), request.target
        self.server = first_hop = context.server
        self.server.address, self.server.sni = (address, target.port), target.host
        self.server.alpn_offers = offers
        stack = LayerStack()
        self._tunnel: ProxyTunnel | None = None
        self.relay: Upstream | None = None
        """The upstream proxy, when it is given the request itself and not asked for a tunnel."""
        if upstream := config.upstream:
            first_hop = connection.Server(address=upstream.address, sni=upstream.address[0])
            if upstream.takes_name(target) and target.scheme == "http":
                self.relay, self.server = upstream, first_hop
                context.server = first_hop
            if upstream.tls:
                stack /= TlsTunnel(context, first_hop)
            if not self.relay:
                self._tunnel = ProxyTunnel(context, first_hop, upstream)
                stack /= self._tunnel
        if target.scheme == "https":
            stack /= TlsTunnel(context, self.server)
        stack /= Undecided(context, self.server)
        top: layer.Layer = stack[0]
        super().__init__(hooks, top, first_hop, share)
        self.target, self.address, self.policy = target, address, config.policy
        self.config = config
        self.serves = request.principal, target.origin
        self.last_used = time.monotonic()
        self._first_hop = first_hop.address
        self._context = context
        self._http: FromOrigin

    @property
    def has_room(self) -> bool:
        """For another request."""
        self.catch_up()
        if self.http2:
            return self.http2.has_room
        return self.ended and not (self.closed or self.pending or self._http.request)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.send(events.Start())  # at once, because an origin may be the first to speak

    async def connect(self) -> Verdict | None:
        """None when connected, or else why not."""
        host, patience = self.target.authority, self.policy.timeouts.connect
        assert self._first_hop
        try:
            async with asyncio.timeout(patience):
                await self.loop.create_connection(lambda: self, *self._first_hop)
                event = await self.receive(patience)
        except TimeoutError:
            return fail(Reason.TIMEOUT, f"{host} did not accept a connection in time. Try again later.")
        except OSError:
            event = None
        if isinstance(event, Connected) and not event.error:
            await self._speak_http()
            return None
        if self.config.upstream and self._tunnel and self._tunnel.refused_with:
            return self.config.upstream.refusal(self.target, self._tunnel.refused_with)
        if self.server.error:
            return fail(Reason.TLS, f"TLS with {host} failed: {self.server.error}. Check the URL.")
        through = " through the upstream proxy" if self.config.upstream else ""
        return fail(Reason.CONNECT, f"The gateway could not connect to {host}{through}. Try again later.")

    def open_stream(self) -> Stream:
        self.work()
        return Http2Stream(self.http2) if self.http2 else self

    def send_head(self, head: http.Request | http.Response, *, last: bool = False) -> None:
        assert isinstance(head, http.Request)
        self.ended = False
        self.send_part(RequestHeaders(1, head, last))
        if last:
            self.send_end()

    def send_data(self, data: bytes) -> None:
        self.send_part(RequestData(1, data), now=len(data) > SMALL)

    def send_end(self, trailers: http.Headers | None = None) -> None:
        self.send_part(Trailers(1, trailers) if trailers else RequestEndOfMessage(1), now=True)

    async def _speak_http(self) -> None:
        """Without TLS nothing is negotiated, so the first offer is spoken."""
        negotiated = (
            self.server.alpn if self.target.scheme == "https" or self.relay else self.server.alpn_offers[0]
        )
        if negotiated == HTTP2:
            self.http2 = Http2(self._context, self.server, self)
        else:
            self._http = FromOrigin(self._context)
        self.send(Decided(0, self.http2 or self._http, await self.raw_bytes(0, 0)))
