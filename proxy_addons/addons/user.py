"""Runs the policy's `addons`: before every check on the way out, and after every check on the way back.

They get a plain HTTPFlow of their own. It shares the request with ours, and has none of what the gateway
knows besides, such as the clearance, which holds the secrets.
"""

from dataclasses import replace
from functools import partial

from mitmproxy import flow as flows
from mitmproxy import http
from mitmproxy.websocket import WebSocketData, WebSocketMessage
from wsproto.frame_protocol import Opcode

from proxy_addons.engine.editing import LARGEST_BODY, EditableRequest, EditableResponse, checked
from proxy_addons.engine.flow import NOT_CONNECTED, Flow, Source
from proxy_addons.engine.messages import to_wire
from proxy_addons.engine.readers import Mapped, Resumed
from proxy_addons.formats.headers import end_to_end
from proxy_addons.model.request import Bytes, Message, Request, Response
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Outcome, Reason, Stop, Verdict, refuse
from proxy_addons.runtime.threads import off_loop_if_large

_THEIRS, _WRITTEN, _STREAMED = "user flow", "as written", "streamed"
_FRAMING = (b"content-length", b"connection", b"upgrade")
_STREAMS = (
    "event-stream",
    "eventstream",
    "ndjson",
    "jsonl",
    "json-seq",
    "x-mixed-replace",
    "application/grpc",
)


class UserAddons:
    async def requestheaders(self, flow: Flow) -> None:
        if not flow.config.scripts or flow.source is Source.DRAFT or flow.egress.target.host == INTERNAL:
            return
        theirs = flow.metadata[_THEIRS] = http.HTTPFlow(flow.client_conn, NOT_CONNECTED, live=True)
        theirs.metadata["holdgate.agent"] = flow.principal.agent
        flow.metadata[_WRITTEN] = flow.egress
        await _ask(flow, theirs, "requestheaders")

    async def request(self, flow: Flow) -> None:
        if flow.source is not Source.CLIENT:
            await self.requestheaders(flow)
        if (theirs := flow.metadata.get(_THEIRS)) and not flow.response:
            flow.metadata[_WRITTEN] = replace(flow.metadata[_WRITTEN], body=flow.egress.body)
            await _ask(flow, theirs, "request")

    async def answered(self, flow: Flow) -> None:
        scripts, theirs = flow.config.scripts, flow.metadata.get(_THEIRS)
        if theirs:
            theirs.resume()  # it has been approved since
        if not (theirs and (scripts.has("responseheaders") or scripts.has("response"))):
            return
        response = theirs.response = EditableResponse.of(flow.head)
        await _run(flow, theirs, "responseheaders")
        if callable(response.stream):
            flow.reader = Mapped(flow.reader, response.stream)
            flow.head.headers.pop("content-length", None)
        if scripts.has("response") and (response.stream or _is_stream(flow.head)):
            _keep_copy(flow)
        elif scripts.has("response"):
            await _buffer(flow, response)
            await _run(flow, theirs, "response")
        if theirs.response is response and not response.body_edited:
            _take_head(flow, response)
        else:
            flow.answer(_whole(theirs.response))

    async def response(self, flow: Flow) -> None:
        """As in mitmproxy, the `response` hook sees a stream when it has ended, too late to edit it."""
        theirs, copy = flow.metadata.get(_THEIRS), flow.metadata.get(_STREAMED)
        if theirs and copy is not None and flow.delivered:
            theirs.response.body = Bytes(bytes(copy))
            await flow.config.scripts.run("response", theirs)

    async def message(self, flow: Flow, message: Message) -> None:
        if message.outward:
            await _show_message(flow, message)

    async def error(self, flow: Flow) -> None:
        if theirs := flow.metadata.pop(_THEIRS, None):
            theirs.error = flows.Error(flow.config.judge.leaks.redact(flow.verdict.message))
            await flow.config.scripts.run("error", theirs)


class UserAddonsInbound:
    """Shows them an incoming message, later in the chain, when secrets have been masked in it."""

    async def message(self, flow: Flow, message: Message) -> None:
        if not message.outward:
            await _show_message(flow, message)


def held_by_addon(flow: Flow) -> str | None:
    """The reason, if an addon has called `intercept()`."""
    theirs = flow.metadata.get(_THEIRS)
    return _said(flow, theirs, "An addon holds it") if theirs and theirs.intercepted else None


def as_written(flow: Flow) -> Request | None:
    """The request before any addon's edits, if addons have seen it."""
    return flow.metadata.get(_WRITTEN)


async def _ask(flow: Flow, theirs: http.HTTPFlow, hook: str) -> None:
    shown = flow.approved and not flow.granted  # such a step of a call goes as it is, so they edit a copy
    request = theirs.request = EditableRequest.of(flow.egress, body_arrived=True) if shown else flow.request
    await _run(flow, theirs, hook)
    if theirs.request is not request:
        request.become(theirs.request)
    if theirs.response:
        flow.verdict = Verdict(Outcome.ALLOWED, Reason.ADDON)
        flow.answer(_whole(theirs.response))
    elif flow.granted and await off_loop_if_large(partial(_is_another_write, flow), flow.egress):
        theirs.intercept()  # type: ignore[no-untyped-call]


def _is_another_write(flow: Flow, granted: Request) -> bool:
    """Whether the edits have taken a step of a call beyond the grant that let the call go."""
    before, after = map(flow.config.judge.decide, (granted, flow.request.applied_to(granted)))
    return (before.rule, before.operation) != (after.rule, after.operation)


async def _show_message(flow: Flow, message: Message) -> None:
    theirs = flow.metadata.get(_THEIRS)
    if theirs and flow.origin_status == 101 and flow.config.scripts.has("websocket_message"):
        shown = WebSocketMessage(
            Opcode.TEXT if message.is_text else Opcode.BINARY, message.outward, message.content
        )
        theirs.websocket = WebSocketData(messages=[shown])  # only the last is kept
        await _run(flow, theirs, "websocket_message")
        message.content, message.dropped = shown.content, shown.dropped


async def _run(flow: Flow, theirs: http.HTTPFlow, hook: str) -> None:
    await flow.config.scripts.run(hook, theirs)
    if theirs.error or (theirs.intercepted and not hook.startswith("request")):
        raise Stop(refuse(Reason.ADDON, _said(flow, theirs, "It is refused by an addon")))


def _said(flow: Flow, theirs: http.HTTPFlow, what: str) -> str:
    comment = printable(shorten(flow.config.judge.leaks.redact(theirs.comment), 500)).removesuffix(".")
    return f"{what}: {comment}." if comment else f"{what}."


def _is_stream(head: http.Response) -> bool:
    kind = head.headers.get("content-type", "").lower()
    return head.status_code == 101 or any(stream in kind for stream in _STREAMS)


def _keep_copy(flow: Flow) -> None:
    copy = flow.metadata[_STREAMED] = bytearray()

    def keep(data: bytes) -> bytes:
        copy.extend(data[: LARGEST_BODY + 1 - len(copy)])
        return data

    flow.reader = Mapped(flow.reader, keep)


async def _buffer(flow: Flow, response: EditableResponse) -> None:
    """A body over the limit streams on, unless the hook asks for it."""
    ahead = bytearray()
    length = 0 if flow.egress.method == "HEAD" else int(flow.head.headers.get("content-length") or 0)
    while max(length, len(ahead)) <= LARGEST_BODY and (data := await flow.reader.read()):
        ahead += data
    response.oversized = max(length, len(ahead)) > LARGEST_BODY
    response.body = body = Bytes(bytes(ahead))
    flow.reader = Resumed(body.data, flow.reader)


def _take_head(flow: Flow, edited: http.Response) -> None:
    """The body is the origin's, and so is its framing."""
    framing = [field for field in flow.head.headers.fields if field[0].lower() in _FRAMING]
    headers = to_wire(end_to_end(checked(edited.headers)).without("upgrade").fields)
    headers.fields += tuple(framing)
    flow.head.data.status_code, flow.head.data.reason = edited.status_code, printable(edited.reason).encode()
    flow.head.headers = headers


def _whole(response: http.Response) -> Response:
    headers, phrase = end_to_end(checked(response.headers)), printable(response.reason)
    return Response(response.status_code, phrase, headers, Bytes(response.raw_content or b""))
