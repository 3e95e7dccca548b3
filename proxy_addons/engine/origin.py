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
    ResponseData,
    ResponseEndOfMessage,
    ResponseHeaders,
)
from mitmproxy.proxy.tunnel import LayerStack

from proxy_addons.engine.bodies import CHUNK
from proxy_addons.engine.budgets import Share
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.http1 import Connected, FromOrigin, Malformed
from proxy_addons.engine.messages import request_head, to_wire
from proxy_addons.engine.peer import Peer
from proxy_addons.engine.tunnels import TlsTunnel
from proxy_addons.engine.upstream import ProxyTunnel, Upstream
from proxy_addons.model.request import Body, Request
from proxy_addons.model.verdict import Reason, Stop, Verdict, fail

if TYPE_CHECKING:
    from proxy_addons.runtime.config import Config

_BODILESS = ("GET", "HEAD", "OPTIONS", "DELETE")


class HungUp(Stop):
    """The origin closed the connection without starting to answer."""


class Origin(Peer):
    """It is the `Reader` of its current response."""

    def __init__(
        self,
        hooks: Dispatcher,
        context: Context,
        request: Request,
        address: str,
        config: "Config",
        share: Share,
    ) -> None:
        context, target = Context(context.client, context.options), request.target
        self.server = first_hop = context.server
        self.server.address, self.server.sni = (address, target.port), target.host
        stack = LayerStack()
        self._tunnel: ProxyTunnel | None = None
        self._relay: Upstream | None = None
        """The upstream proxy, when it is given the request itself and not asked for a tunnel."""
        if upstream := config.upstream:
            first_hop = connection.Server(address=upstream.address, sni=upstream.address[0])
            if upstream.takes_name(target) and target.scheme == "http":
                self._relay, self.server = upstream, first_hop
                context.server = first_hop
            if upstream.tls:
                stack /= TlsTunnel(context, first_hop)
            if not self._relay:
                self._tunnel = ProxyTunnel(context, first_hop, upstream)
                stack /= self._tunnel
        if target.scheme == "https":
            stack /= TlsTunnel(context, self.server)
        self._http = FromOrigin(context)
        stack /= self._http
        top: layer.Layer = stack[0]
        super().__init__(hooks, top, first_hop, share)
        self.target, self.address, self.policy = target, address, config.policy
        self.config = config
        self.serves = request.principal, target.origin
        self.last_used = 0.0
        self._first_hop = first_hop.address
        self._finished = True
        self._upload: asyncio.Task[None] | None = None

    @property
    def idle(self) -> bool:
        self.catch_up()
        return self._finished and not (self.closed or self.pending or self._http.request)

    async def connect(self) -> Verdict | None:
        """None when connected, or else why not."""
        host, patience = self.target.authority, self.policy.timeouts.connect
        assert self._first_hop
        try:
            async with asyncio.timeout(patience):
                await self.loop.create_connection(lambda: self, *self._first_hop)
                self.send(events.Start())
                event = await self.receive(patience)
        except TimeoutError:
            return fail(Reason.TIMEOUT, f"{host} did not accept a connection in time. Try again later.")
        except OSError:
            event = None
        if isinstance(event, Connected) and not event.error:
            return None
        if self.config.upstream and self._tunnel and self._tunnel.refused_with:
            return self.config.upstream.refusal(self.target, self._tunnel.refused_with)
        if self.server.error:
            return fail(Reason.TLS, f"TLS with {host} failed: {self.server.error}. Check the URL.")
        through = " through the upstream proxy" if self.config.upstream else ""
        return fail(Reason.CONNECT, f"The gateway could not connect to {host}{through}. Try again later.")

    async def ask(self, request: Request) -> http.Response:
        self.work()
        self._finished = False
        head = RequestHeaders(1, _head(request, self._relay), end_stream=False)
        if request.body.size <= CHUNK:
            data = (RequestData(1, chunk) for chunk in request.body.chunks())
            self.send(head, *data, RequestEndOfMessage(1))
        else:
            # An origin may answer, and stop reading, before the body is all sent.
            self.send(head)
            self._upload = asyncio.create_task(self._send_body(request.body))
        event = await self._next()
        if not isinstance(event, ResponseHeaders):
            raise HungUp(
                fail(Reason.ORIGIN, f"{self.target.authority} closed the connection with no answer.")
            )
        if self._relay and event.response.status_code == 407:
            raise Stop(self._relay.refusal(self.target, 407))
        if event.end_stream:
            await self.read()
            self._finished = event.response.status_code != 101
        return self._http.hand_over(event.response)

    async def read(self) -> bytes:
        if self._finished:
            return b""
        event = await self._next()
        if isinstance(event, ResponseData):
            return event.data
        if not isinstance(event, ResponseEndOfMessage):
            raise Stop(fail(Reason.ORIGIN, f"{self.target.authority} closed the connection mid-answer."))
        self._finished = True
        return b""

    async def write(self, data: bytes) -> None:
        self.send(RequestData(1, data))
        await self.drain(self.policy.timeouts.origin)
        self.wake()

    async def skip_arrived(self) -> None:
        """Drop the rest of a response if it is already here, so that the connection can be reused."""
        while self.pending and not self._finished:
            self._finished = isinstance(await self.receive(0), ResponseEndOfMessage)

    def release(self) -> None:
        if self._upload:
            self._upload.cancel()
        self.last_used = time.monotonic()

    async def _send_body(self, body: Body) -> None:
        try:
            for chunk in body.chunks():
                if self.closed:
                    return
                await self.write(chunk)
                await asyncio.sleep(0)
            self.send(RequestEndOfMessage(1))
        except OSError:
            pass  # the reading side sees the same failure, or the answer that explains it

    async def _next(self) -> object:
        host = self.target.authority
        try:
            event = await self.receive(self.policy.timeouts.origin)
        except TimeoutError:
            silence = f"{self.policy.timeouts.origin:g} seconds"
            raise Stop(fail(Reason.TIMEOUT, f"{host} was silent for {silence}.")) from None
        if isinstance(event, Malformed):
            raise Stop(fail(Reason.ORIGIN, f"The answer from {host} is unusable: {event.problem}."))
        return event


def _head(request: Request, relay: Upstream | None) -> http.Request:
    """The gateway writes Host and the framing itself, so the origin reads what the gate judged."""
    fields = (("Host", request.target.authority), *request.headers.fields)
    if request.body.size or request.method not in _BODILESS:
        fields += (("Content-Length", str(request.body.size)),)
    if "upgrade" in request.headers:
        fields += (("Connection", "Upgrade"),)
    resource = request.target.resource
    if relay:
        resource, fields = f"http://{request.target.authority}{resource}", fields + relay.fields
    return request_head(request.method.encode(), resource.encode(), to_wire(fields))
