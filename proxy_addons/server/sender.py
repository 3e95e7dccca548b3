"""The one owner of every approved request: it claims a draft, sends it once, and stores the answer."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from proxy_addons.agent_api.outcomes import rejection_in
from proxy_addons.agent_api.replies import response_for, settled
from proxy_addons.approvals import Draft, State
from proxy_addons.approvals.admission import is_granted
from proxy_addons.approvals.sending import Route
from proxy_addons.engine.core import Engine
from proxy_addons.engine.flow import Flow, Source, no_client
from proxy_addons.engine.messages import from_wire
from proxy_addons.engine.readers import Capped
from proxy_addons.engine.spool import Spool
from proxy_addons.model.request import NO_HEADERS, Request, Response
from proxy_addons.model.verdict import Reason, Stop
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.config import CurrentConfig
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import error_verdict, log

LARGEST_ANSWER = 256 << 20

type _Ending = tuple[State, Callable[[], object]]


class Sender:
    def __init__(self, engine: Engine, store: AsyncStore, current: CurrentConfig) -> None:
        self._current = current
        self._engine, self._store, self._outcomes = engine, store, store.blocking.sending
        self._sending: dict[asyncio.Task[None], Route] = {}
        self._stopping = False

    async def run(self) -> None:
        """Returns after `stop`, once the sends under way have ended."""
        while not self._stopping:
            with suppress(Stop):
                while not self._stopping and (
                    draft := await self._store.call("", self._outcomes.claim_next, self._busy())
                ):
                    task = asyncio.create_task(self._send(draft))
                    self._sending[task] = Route.of(draft)
                    task.add_done_callback(self._sending.pop)
            await self._store.tick()
        await asyncio.gather(*self._sending)

    def stop(self) -> None:
        """Start no more sends. What is approved stays so, for the next start or for another replica."""
        self._stopping = self._store.stopping = True
        self._store.poke()

    def _busy(self) -> list[Route]:
        """An origin that does not answer holds up only the same agent's other drafts to it."""
        most = self._current.policy.budgets.sends
        routes = Counter(self._sending.values())
        agents = Counter(Route(route.agent) for route in self._sending.values())
        return [
            *(route for route, count in routes.items() if count >= most / 4),
            *(route for route, count in agents.items() if count >= most),
        ]

    async def _send(self, draft: Draft) -> None:
        state, record = await self._attempt(draft)
        await self._store.keep_trying(record)
        metrics.SENDS.labels(state).inc()
        log("draft", hold=draft.id, agent=draft.agent, state=state)

    async def _attempt(self, draft: Draft) -> _Ending:
        flow = None
        try:
            request = await self._store.call(draft.agent, self._load, draft)
            flow = Flow(no_client(), self._current.config, Source.DRAFT, request)
            flow.draft, flow.approved, flow.granted = draft.id, True, is_granted(draft)
            async with self._engine.send(flow):
                if flow.origin_status:
                    answer = await self._read_answer(flow)
                    return State.SENT, partial(self._finish, draft, flow, flow.origin_status, answer)
                why = flow.verdict
        except Exception as error:
            why = error_verdict(error)
        if flow and flow.sent:
            return State.UNKNOWN, partial(self._outcomes.lose, draft.id, why.message)
        if why.reason in (Reason.SECRET_UNAVAILABLE, Reason.BUDGET):
            cause = "" if why.reason is Reason.BUDGET else why.message
            lasts = self._current.policy.approvals.expire
            return State.APPROVED, partial(self._outcomes.postpone, draft, cause, lasts)
        return State.FAILED, partial(self._outcomes.fail, draft.id, why.message)

    def _finish(self, draft: Draft, flow: Flow, status: int, answer: Response) -> None:
        self._outcomes.finish(draft.id, status, answer, rejection=rejection_in(flow, answer))

    def _load(self, draft: Draft) -> Request:
        request = self._store.blocking.vault.request(draft.id)
        assert request, "only a finished draft is erased"
        return self._store.local_copy(request, request.principal.agent)

    async def _read_answer(self, flow: Flow) -> Response:
        body = Spool(self._store.shares.of_sends(flow.principal.agent))
        reader = Capped(flow.reader, LARGEST_ANSWER)
        try:
            while data := await reader.read():
                body.write(data)
        except Stop as stop:
            flow.overrule(stop.verdict)
            flow.verdict = settled(flow)
            return response_for(flow)
        headers = from_wire(flow.head.headers).without("content-length")
        trailers = from_wire(flow.head.trailers) if flow.head.trailers else NO_HEADERS
        return Response(flow.head.status_code, flow.head.reason, headers, body, trailers)
