"""Makes the reads that an inquiry asks for, each through the whole gate and as the agent that wrote."""

import asyncio
from functools import partial

from proxy_addons.agent_api.tools import Send
from proxy_addons.engine.flow import Flow, Source, no_client
from proxy_addons.engine.messages import from_wire
from proxy_addons.engine.readers import Capped
from proxy_addons.engine.spool import Spool
from proxy_addons.model.findings import Findings, Inquiry
from proxy_addons.model.request import Request, Response
from proxy_addons.model.verdict import Stop, Verdict
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.threads import off_loop

LARGEST_ANSWER = 256 << 20
PATIENCE, PATIENCE_OF_GIT = 3.0, 120.0
"""Seconds for all the reads about one write. git waits for ever, but most clients give up soon."""


class Lookups:
    def __init__(self, store: AsyncStore, send: Send) -> None:
        self._store, self._send = store, send

    async def run(self, flow: Flow, verdict: Verdict, inquiry: Inquiry[Findings]) -> Findings:
        is_push = verdict.operation and verdict.operation.lookup == "git-push"
        answer, patience = None, PATIENCE_OF_GIT if is_push else PATIENCE
        now = asyncio.get_running_loop().time
        while True:
            step = await off_loop(partial(_advance, inquiry, answer), flow.egress)
            if isinstance(step, Findings):
                return step
            started = now()
            answer = await self._read(flow, step, patience)
            patience -= now() - started

    async def _read(self, flow: Flow, request: Request, patience: float) -> Response:
        """With a status of 0 if there is no answer, and the cause as its phrase."""
        read = Flow(no_client(), flow.config, Source.LOOKUP, request)
        try:
            async with asyncio.timeout(patience), self._send(read):
                if not (read.verdict.allowed and read.origin_status):
                    raise Stop(read.verdict)
                body, reader = (
                    Spool(self._store.shares.of(flow.principal.agent)),
                    Capped(read.reader, LARGEST_ANSWER),
                )
                while data := await reader.read():
                    body.write(data)
                return Response(read.head.status_code, read.head.reason, from_wire(read.head.headers), body)
        except Stop as stop:
            return Response(0, f"the read was not completed ({stop.verdict.reason})")
        except TimeoutError:
            return Response(0, "it did not answer in time")


def _advance(inquiry: Inquiry[Findings], answer: Response | None) -> Request | Findings:
    try:
        return inquiry.send(answer) if answer else next(inquiry)
    except StopIteration as end:
        findings: Findings = end.value
        return findings
