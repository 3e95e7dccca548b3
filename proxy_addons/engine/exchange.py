"""One request, from its head to the end of its answer, with the addons' hooks in between.

    requestheaders -> read the body -> request -> send -> responseheaders -> answered -> relay -> response
                                          ^-------- a redirect hop -------'

When a step fails, the flow gets the verdict and the `error` hook makes the answer. The names are mitmproxy's,
except for three:

    answered        the answer is final, whether an origin or an addon gave it
    more_headers    the origin has sent a 1xx answer, or trailers
    message         a WebSocket or a gRPC stream has a whole message to pass, in either direction
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import ExitStack, asynccontextmanager, closing, nullcontext
from dataclasses import replace
from functools import partial

from mitmproxy import http

from proxy_addons.engine.bodies import Reader
from proxy_addons.engine.budgets import Lease, Shares
from proxy_addons.engine.client_side import GONE, ClientSide
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.flow import UNDECIDED, Flow, Progress
from proxy_addons.engine.http2_stream import FIRST_CREDIT
from proxy_addons.engine.messages import response_head
from proxy_addons.engine.origin import Origin
from proxy_addons.engine.origin_side import HungUp, NotProcessed, OriginSide
from proxy_addons.engine.pool import Origins, Wanted, offers_for
from proxy_addons.engine.readers import GrpcMessages
from proxy_addons.engine.spool import Spool
from proxy_addons.engine.tls import HTTP2
from proxy_addons.engine.websocket import WebSocket
from proxy_addons.model.request import Message, Request
from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import error_verdict

ATTEMPTS = 3
"""Only when the origin can't have acted on the earlier ones."""


class Exchange:
    """Without a client, it is a draft or a tool's request."""

    def __init__(
        self, flow: Flow, client: ClientSide | None, hooks: Dispatcher, origins: Origins, shares: Shares
    ) -> None:
        self._flow, self._client, self._hooks = flow, client, hooks
        self._origins, self._shares = origins, shares
        self._origin: OriginSide | None = None
        self._window = ExitStack()
        self._held = ExitStack()
        """What the request has of its agent's budgets."""

    async def serve(self) -> None:
        flow, side = self._flow, self._client
        assert side
        if flow.arrival.opens_tunnel:
            await self._or_error(self._hooks.run("http_connect", flow))
            if not flow.response:
                side.client.identify(flow.principal.agent)
                await side.client.open_tunnel(flow.arrival)
                return
        async with self.answering():
            try:
                await side.respond(flow)
                if flow.head.status_code == 101 and self._origin:
                    await WebSocket(flow, side, self._origin, partial(self._hooks.run, "message", flow)).run()
                    self._origin.stream.close()
                    side.stream.close()
            except OSError:
                side.cut(flow)
            except Exception as error:
                flow.overrule(error_verdict(error))
                side.cut(flow)
        await side.settle(flow.arrival)

    @asynccontextmanager
    async def answering(self) -> AsyncIterator[None]:
        """Inside, the flow has a response whose body can be read."""
        flow = self._flow
        try:
            if not flow.response:
                await self._or_error(self._find_answer())
            yield
        except asyncio.CancelledError:
            if flow.verdict is UNDECIDED:
                flow.verdict = GONE
            raise
        finally:
            with self._held, self._client.stream.uninterrupted() if self._client else nullcontext():
                await self._release()
                await self._hooks.run_all("response", flow)

    async def _or_error(self, steps: Awaitable[None]) -> None:
        """Any exception takes back the clearance and the answer."""
        try:
            await steps
        except Exception as error:
            self._flow.overrule(error_verdict(error))
            self._flow.response = self._flow.clearance = None
            await self._hooks.run_all("error", self._flow)

    async def _find_answer(self) -> None:
        flow = self._flow
        if self._client:
            await self._receive(self._client)
        while not flow.response:
            await self._hooks.run("request", flow)
            if not flow.response:
                await self._forward()
                await self._hooks.run("responseheaders", flow)
        await self._hooks.run("answered", flow)

    async def _receive(self, side: ClientSide) -> None:
        flow, client = self._flow, side.client
        if flow.arrival.malformed:
            raise Stop(flow.arrival.malformed)
        await self._hooks.run("requestheaders", flow)
        client.identify(flow.principal.agent)
        if flow.response:
            return
        self._held.enter_context(client.admit(flow.arrival))
        if flow.egress.streams:  # its start waits unread for the verdict
            self._held.enter_context(Lease(client.share.memory, FIRST_CREDIT))
        elif flow.arrival.has_body:
            body = Spool(client.share)
            self._held.callback(body.close)
            with client.share.window(side.stream):
                headers = await side.read_body(flow, body)
            flow.egress = replace(flow.egress, headers=headers, body=body)

    async def _forward(self) -> None:
        flow, client = self._flow, self._client and self._client.client
        clearance, flow.clearance = flow.clearance, None
        if clearance is None or not flow.verdict.allowed:
            raise Stop(UNDECIDED)
        request = clearance.request
        share = client.share if client else self._shares.of_sends(flow.principal.agent)
        wanted = Wanted(clearance, flow.config, share, offers_for(request, bool(client and client.http2)))
        may_reuse = True
        for attempt in range(1, ATTEMPTS + 1):
            await self._release()
            reused = await self._origins.reuse(wanted) if may_reuse and attempt < ATTEMPTS else None
            try:
                return await self._ask(request, reused or await self._origins.dial(wanted))
            except NotProcessed as declined:
                flow.progress = Progress.UNSENT
                if attempt == ATTEMPTS or request.streams:
                    raise
                wanted = wanted._replace(offers=(HTTP2,)) if declined.needs_http2 else wanted
            except HungUp:
                # An idle connection can be closed just as it is reused.
                if not (reused and clearance.repeatable) or request.streams:
                    raise
                may_reuse = False
        return None

    async def _ask(self, request: Request, origin: Origin) -> None:
        flow, client = self._flow, self._client
        side = self._origin = OriginSide(origin, self._pass_trailers)
        self._window.enter_context(origin.share.window(side.stream, (client or side).stream))
        flow.mark_sent()
        metrics.BYTES_OUT.inc(request.body.size)
        streamed = None
        if client and request.streams:
            client.patience = flow.config.policy.timeouts.origin  # a stream may be as quiet as an origin
            streamed = self._messages(client, request.headers.get("grpc-encoding"), outward=True)
        side.send(request, streamed)
        response = await side.head(self._pass_interim)
        flow.mark_sent(response.status_code)
        if response.status_code == 101 and not (
            "upgrade" in request.headers and response.headers.get("upgrade", "").lower() == "websocket"
        ):
            raise Stop(fail(Reason.ORIGIN, "The origin switched to a protocol that was not asked for."))
        flow.response, flow.reader = response, side
        if flow.in_messages and response.status_code != 101:
            flow.reader = self._messages(side, response.headers.pop("grpc-encoding", ""), outward=False)
            response.headers.pop("content-length", None)
            if side.stream.ended:  # a status alone must stay one frame
                response.headers["Content-Length"] = "0"

    def _messages(self, source: Reader, encoding: str, outward: bool) -> Reader:
        async def check(content: bytes) -> bytes:
            await self._hooks.run("message", self._flow, message := Message(content, outward, is_text=False))
            if self._client:
                self._client.stream.wake()  # neither side is silent while the other speaks
            return message.content

        assert self._origin
        memory = self._origin.origin.share.memory
        return self._held.enter_context(closing(GrpcMessages(source, encoding, check, memory)))

    async def _pass_interim(self, head: http.Response) -> None:
        if self._client and self._flow.arrival.version != "HTTP/1.0":
            await self._hooks.run("more_headers", self._flow, head.headers)
            self._client.stream.send_head(response_head(head.status_code, b"", head.headers))

    async def _pass_trailers(self, trailers: http.Headers) -> None:
        await self._hooks.run("more_headers", self._flow, trailers)
        self._flow.head.trailers = trailers

    async def _release(self) -> None:
        if side := self._origin:
            self._origin = None
            self._window.close()
            await side.release()
            self._origins.give_back(side.origin)
