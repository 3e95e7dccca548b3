"""The client's side of one exchange: its request is read, and its answer is written."""

import asyncio
from contextlib import suppress

from mitmproxy import http
from mitmproxy.proxy.layers.http._events import RequestHeaders

from proxy_addons.engine.accepted import memory_for
from proxy_addons.engine.budgets import NARROW, Lease
from proxy_addons.engine.client import Client
from proxy_addons.engine.flow import Arrival, Flow
from proxy_addons.engine.messages import from_wire, response_head, to_wire
from proxy_addons.engine.spool import Spool
from proxy_addons.engine.stream import DATA, END, Malformed, Stream
from proxy_addons.formats import grpc
from proxy_addons.formats.headers import with_trailers
from proxy_addons.formats.sizes import request_too_large
from proxy_addons.model.request import Headers
from proxy_addons.model.verdict import Reason, Stop, Verdict, fail, refuse

LINGER = 10
"""For how long a refused body is read and dropped. Most clients look for the answer only after sending."""
UNARY_PAUSE = 2
"""A gRPC call that stays open for this long with no message under way is taken for a stream."""

GONE = fail(Reason.CLIENT_GONE, "The client hung up or fell silent.")
_A_STREAM = refuse(
    Reason.WRITE,
    "The gRPC call is refused: it streams its requests, and no rule with `stream: true` allows that."
    " Use a unary method, or ask the user to add a rule for it.",
)
_CUT_SHORT = fail(Reason.ORIGIN, "The answer is not as long as its Content-Length says.")


class ClientSide:
    def __init__(self, client: Client, stream: Stream) -> None:
        self.client, self.stream = client, stream
        self.patience = client.patience

    async def arrival(self) -> Arrival | None:
        """The request's head, or None if the client has left."""
        event, tunnel = await self.stream.receive(self.patience), self.client.tunnel
        if isinstance(event, Malformed):
            return Arrival(tunnel=tunnel, malformed=_malformed(event))
        if not isinstance(event, RequestHeaders):
            return None
        head, headers = event.request, from_wire(event.request.headers)
        if event.end_stream and self.stream.pending and head.method != "CONNECT":
            await self.stream.receive(0)
        self.stream.ended = event.end_stream
        has_body = not event.end_stream and headers.get("content-length") != "0"
        return Arrival(head.data.method.decode(), head.path, headers, head.http_version, has_body, tunnel)

    async def read_body(self, flow: Flow, spool: Spool) -> Headers:
        """The request's headers, with any trailers."""
        headers = flow.arrival.headers
        if int(headers.get("content-length") or 0) > flow.body_limit:
            raise Stop(request_too_large(flow.body_limit))
        if headers.get("expect").lower() == "100-continue":
            self.stream.send_head(response_head(100, b"Continue", http.Headers()))
        unary = grpc.is_grpc(headers.get("content-type"))
        while data := await (self._read_unary(spool) if unary else self.read()):
            if spool.size + len(data) > flow.body_limit:
                raise Stop(request_too_large(flow.body_limit))
            spool.write(data)
        trailers, self.stream.trailers = self.stream.trailers, None
        return with_trailers(flow.egress.headers, from_wire(trailers)) if trailers else flow.egress.headers

    async def read(self, patience: float | None = None, on_silence: Verdict = GONE) -> bytes:
        try:
            event = await self.stream.receive(patience or self.patience)
        except TimeoutError:
            raise Stop(on_silence) from None
        if isinstance(event, DATA):
            return event.data
        if isinstance(event, END):
            return b""
        raise Stop(_malformed(event) if isinstance(event, Malformed) else GONE)

    async def respond(self, flow: Flow) -> None:
        """Send the flow's response. If its reader raises, so does this, and the caller must `cut`."""
        head, stream = flow.head, self.stream
        bodiless = flow.arrival.method.upper() == "HEAD" or head.status_code in (101, 204, 304)
        length = 0 if bodiless else int(head.headers.get("content-length") or -1)
        if length == 0:
            flow.delivered = not stream.closed
            return stream.send_head(head, last=True)
        stream.send_head(head)
        # Only HTTP/2 can have trailers after a body of a given length.
        while (flow.received != length or self.client.http2) and (data := await flow.reader.read()):
            await self.write(data)
            flow.received += len(data)
        if length not in (-1, flow.received):
            raise Stop(_CUT_SHORT)
        flow.delivered = not stream.closed
        return stream.send_end(head.trailers)

    async def write(self, data: bytes) -> None:
        """A piece that is larger than any read, such as one that an addon read ahead, counts as memory."""
        stream, step = self.stream, self.stream.window
        with Lease(self.client.share.memory, len(data) if len(data) > 4 * step else 0):
            for start in range(0, len(data), step):
                await stream.drain(self.patience)
                if stream.closed:
                    raise ConnectionResetError
                stream.send_data(data[start : start + step])

    def cut(self, flow: Flow) -> None:
        """End a response early, in a way that the client can't take for success."""
        if self.client.http2 and flow.in_messages and not flow.verdict.allowed:
            status = grpc.status_fields(flow.verdict, flow.config.judge.leaks.redact(flow.verdict.message))
            self.stream.send_end(to_wire(status))
        elif flow.arrival.version == "HTTP/1.0":  # which has no chunks
            self.client.reset()
        else:
            self.stream.close()

    async def settle(self, arrival: Arrival) -> None:
        """After a response, make the connection ready for the next request, or close it.

        The client decides how long that takes, so what is kept counts, unless it is as little as a 429.
        """
        kept = memory_for(arrival) + self.stream.unsent
        with Lease(self.client.share.memory, kept if kept > NARROW // 2 else 0):
            await self.stream.drain(self.patience)
            if not self.stream.ended:
                await self._drop_the_rest()

    async def _drop_the_rest(self) -> None:
        if not self.client.http2:
            self.client.rest()
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER):
                while isinstance(await self.stream.receive(2), DATA):
                    pass
        self.stream.close()

    async def _read_unary(self, spool: Spool) -> bytes:
        """A stream would wait for answers before it ended, so it can't be read whole and judged."""
        whole = grpc.framed_size(next(spool.chunks(), b""))
        if spool.size > whole:
            raise Stop(_A_STREAM)
        return await (self.read(UNARY_PAUSE, _A_STREAM) if spool.size in (0, whole) else self.read())


def _malformed(event: Malformed) -> Verdict:
    return refuse(Reason.MALFORMED, f"The request is refused: {event.problem}. Send well-formed HTTP.")
