"""The origin's side of one exchange: the cleared request is written, and the answer is read."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from mitmproxy import http
from mitmproxy.proxy.layers.http._events import ResponseHeaders

from proxy_addons.engine.bodies import CHUNK, BodyReader, Reader
from proxy_addons.engine.messages import request_head, to_wire
from proxy_addons.engine.origin import Origin
from proxy_addons.engine.stream import DATA, END, Malformed, Unprocessed
from proxy_addons.formats.grpc import is_grpc
from proxy_addons.formats.headers import split_trailers
from proxy_addons.model.request import Headers, Request
from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.telemetry.log import error_verdict

MOST_INTERIM = 8
"""Of 1xx answers to one request, how many are passed on."""

_BODILESS = ("GET", "HEAD", "OPTIONS", "DELETE")


class HungUp(Stop):
    """The origin closed the connection without starting to answer."""


class NotProcessed(Stop):
    """The origin said that it did nothing with the request, so even a write may be sent again."""

    needs_http2 = False


class OriginSide:
    """It is the `Reader` of the response."""

    def __init__(self, origin: Origin, on_trailers: Callable[[http.Headers], Awaitable[None]]) -> None:
        self.origin, self.stream = origin, origin.open_stream()
        self._on_trailers = on_trailers
        self._host, self._patience = origin.target.authority, origin.policy.timeouts.origin
        self._finished = False
        self._upload: asyncio.Task[None] | None = None
        self._upload_failure: Stop | None = None

    def send(self, request: Request, streamed: Reader | None = None) -> None:
        """With `streamed`, that is the body, and it goes on while the answer is read."""
        headers, trailers = split_trailers(request.headers)
        chunked = bool(streamed or trailers.fields)
        empty = not (chunked or request.body.size)
        self.stream.send_head(self._head(request, headers, chunked), last=empty)
        if chunked or request.body.size > CHUNK:
            # An origin may answer, and stop reading, before the body is all sent.
            self._upload = asyncio.create_task(
                self._send_body(streamed or BodyReader(request.body), trailers)
            )
        elif not empty:
            self.stream.send_data(b"".join(request.body.chunks()))
            self.stream.send_end()

    async def head(self, on_interim: Callable[[http.Response], Awaitable[None]]) -> http.Response:
        interim = 0
        while isinstance(event := await self._next(), ResponseHeaders):
            response, status = event.response, event.response.status_code
            if status >= 200 or status == 101:
                return await self._final(response, event.end_stream)
            if status != 100 and (interim := interim + 1) <= MOST_INTERIM:
                await on_interim(response)
        if isinstance(event, Unprocessed):
            declined = NotProcessed(fail(Reason.ORIGIN, f"{self._host} would not take the request."))
            declined.needs_http2 = event.needs_http2
            raise declined
        raise HungUp(fail(Reason.ORIGIN, f"{self._host} closed the connection with no answer."))

    async def read(self) -> bytes:
        if self._finished:
            return b""
        event = await self._next()
        if isinstance(event, DATA):
            return event.data
        if not isinstance(event, END):
            raise Stop(fail(Reason.ORIGIN, f"{self._host} closed the connection mid-answer."))
        self._finished = True
        if trailers := self.stream.trailers:
            await self._on_trailers(trailers)
        return b""

    async def write(self, data: bytes) -> None:
        self.stream.send_data(data)
        await self.stream.drain(self._patience)
        self.stream.wake()

    async def release(self) -> None:
        """Drops the rest of a response if it is already here, so that the connection can be reused."""
        if self._upload:
            self._upload.cancel()
        self.origin.last_used, self.stream.trailers = time.monotonic(), None
        if self.origin.http2:
            self.stream.close()
        while self.stream.pending and not self.stream.ended:
            await self.stream.receive(0)

    async def _final(self, response: http.Response, ended: bool) -> http.Response:
        if self.origin.relay and response.status_code == 407:
            raise Stop(self.origin.relay.refusal(self.origin.target, 407))
        if ended:
            await self.read()
            self._finished = response.status_code != 101
        return response

    async def _send_body(self, body: Reader, trailers: Headers) -> None:
        try:
            while not self.stream.closed and (data := await body.read()):
                await self.write(data)
                await asyncio.sleep(0)
            self.stream.send_end(to_wire(trailers.fields))
        except OSError:
            pass  # the reading side sees the same failure, or the answer that explains it
        except Exception as error:
            self._upload_failure = Stop(error_verdict(error))
            self.stream.close()

    async def _next(self) -> object:
        try:
            event = await self.stream.receive(self._patience)
        except TimeoutError:
            raise Stop(
                fail(Reason.TIMEOUT, f"{self._host} was silent for {self._patience:g} seconds.")
            ) from None
        if self._upload_failure:
            raise self._upload_failure
        if isinstance(event, Malformed):
            raise Stop(fail(Reason.ORIGIN, f"The answer from {self._host} is unusable: {event.problem}."))
        return event

    def _head(self, request: Request, headers: Headers, chunked: bool) -> http.Request:
        """The gateway writes Host and the framing itself, so the origin reads what was judged."""
        target, relay = request.target, self.origin.relay
        fields = [("Host", target.authority), *headers.fields]
        if chunked:
            fields.append(("Transfer-Encoding", "chunked"))
        elif request.body.size or request.method not in _BODILESS:
            fields.append(("Content-Length", str(request.body.size)))
        if "upgrade" in headers:
            fields.append(("Connection", "Upgrade"))
        if is_grpc(headers.get("content-type")):
            fields.append(("TE", "trailers"))
        fields += relay.fields if relay else ()
        resource = target.url if relay else target.resource
        head = request_head(request.method.encode(), resource.encode(), to_wire(fields))
        head.data.scheme = target.scheme.encode()
        return head
