"""Makes the requests of an HTTP tool's call, each through the whole gate."""

import json
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace

from proxy_addons.engine.flow import Flow, Source, no_client
from proxy_addons.engine.messages import from_wire
from proxy_addons.engine.readers import Capped
from proxy_addons.model.request import Bytes, Headers, Request, Response
from proxy_addons.model.verdict import Outcome, Reason, Stop, refuse
from proxy_addons.tools.calls import Call
from proxy_addons.tools.http import HttpTool

LARGEST_ANSWER = 8 << 20

_PASSED_ON = ("content-type", "content-encoding", "holdgate-flag")

type Send = Callable[[Flow], AbstractAsyncContextManager[Flow]]


class ToolRunner:
    def __init__(self, send: Send) -> None:
        self._send = send

    async def run(self, flow: Flow, call: Call, tool: HttpTool) -> Response:
        """The last answer. The first request that does not succeed is the last."""
        values, steps = dict(call.arguments), tool.tool.requests
        for number, step in enumerate(steps, 1):
            place = f"Request {number} of {len(steps)}"
            try:
                answer = await self._exchange(flow, tool.request(step, values, flow.principal))
            except Stop as stop:
                raise Stop(replace(stop.verdict, message=f"{place}: {stop.verdict.message}")) from None
            if answer.status >= 300:
                break
            if step.name:
                with suppress(ValueError, RecursionError):
                    values[step.name] = json.loads(b"".join(answer.body.chunks()))
        flow.origin_status = answer.status
        return replace(answer, headers=answer.headers.with_field("Holdgate-Step", place))

    async def _exchange(self, flow: Flow, request: Request) -> Response:
        """One request through the whole gate. What it has sent, the call has sent."""
        inner = Flow(no_client(), flow.config, Source.TOOL, request)
        inner.approved = flow.verdict.reason in (Reason.APPROVED, Reason.GRANT)
        inner.granted = flow.granted or flow.verdict.reason is Reason.GRANT
        async with self._send(inner):
            if inner.sent and inner.verdict.operation and inner.verdict.operation.write:
                flow.mark_sent(inner.origin_status)
            if inner.verdict.outcome is Outcome.HELD:
                raise Stop(refuse(Reason.RULE, f"It needs an approval of its own. {inner.verdict.message}"))
            if not inner.verdict.allowed:
                raise Stop(replace(inner.verdict, rule=None, operation=None))
            body, reader = bytearray(), Capped(inner.reader, LARGEST_ANSWER)
            while data := await reader.read():
                body += data
        fields = (field for field in from_wire(inner.head.headers).fields if field[0].lower() in _PASSED_ON)
        return Response(inner.head.status_code, inner.head.reason, Headers(fields), Bytes(bytes(body)))
