"""The routes of `holdgate.internal`. An agent sees only its own drafts and refusals, and decides nothing."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import parse_qs

from proxy_addons.agent_api.replies import as_json, internal_response, problem
from proxy_addons.agent_api.reports import Reports, Route
from proxy_addons.agent_api.runs import RunRoutes
from proxy_addons.approvals import Draft, Kind
from proxy_addons.engine.flow import Flow
from proxy_addons.model.lifecycle import UNFINISHED, State, pending_states
from proxy_addons.model.request import Response
from proxy_addons.policy.values import parse_duration
from proxy_addons.runtime.async_store import AsyncStore

RECENT = 20
LONGEST_WAIT = 3600


class AgentApi:
    def __init__(self, store: AsyncStore, ca: bytes) -> None:
        self._store, self._ca = store, ca
        self._routes: list[Route] = [
            ("GET", r"/ca\.pem", self._certificate),
            ("GET", r"/holds", self._holds),
            ("GET", r"/holds/([\w-]+)", self._hold),
            ("GET", r"/refusals", self._refusals),
            ("GET", r"/tools", self._tools),
            *Reports(store).routes,
            *RunRoutes(store).routes,
        ]

    async def respond(self, flow: Flow) -> Response:
        request = flow.egress
        for method, pattern, handler in self._routes:
            if method == request.method and (match := re.fullmatch(pattern, request.target.path)):
                return await handler(flow, *match.groups())
        return problem(404, "There is nothing here. Try GET /ca.pem, /holds, /refusals or /tools.")

    async def _certificate(self, flow: Flow) -> Response:
        return internal_response(200, "application/x-pem-file", self._ca)

    async def _holds(self, flow: Flow) -> Response:
        page, most = self._store.blocking.drafts.page, flow.config.policy.approvals.max_drafts
        name = flow.principal.name
        drafts = await self._store.call(name, page, UNFINISHED, most, None, name)
        drafts += await self._store.call(name, page, set(State).difference(UNFINISHED), RECENT, None, name)
        latest = {draft.seq: draft for draft in drafts}
        return as_json([_shown(latest[seq]) for seq in sorted(latest)])

    async def _hold(self, flow: Flow, draft_id: str) -> Response:
        name, get = flow.principal.name, self._store.blocking.drafts.get
        try:
            seconds = parse_duration(parse_qs(flow.egress.target.query or "").get("wait", ["0"])[-1])
        except ValueError as error:
            return problem(400, f"wait: {error}")
        draft: Draft | None = await self._store.call(name, get, draft_id)
        if not draft or draft.agent != name:
            return problem(404, "This agent has no such draft.")
        if seconds and draft.state in (pending := pending_states(draft.kind_for_agent)):
            with suppress(TimeoutError):
                async with asyncio.timeout(min(seconds, LONGEST_WAIT)):
                    await self._store.wait_while(draft_id, pending)
            draft = await self._store.call(name, get, draft_id) or draft
        return as_json(_shown(draft))

    async def _refusals(self, flow: Flow) -> Response:
        refusals = await self._store.call(
            flow.principal.name, self._store.blocking.refusals.recent, flow.principal.name
        )
        shown = ("at", "method", "url", "reason", "message")
        return as_json([{name: getattr(refusal, name) for name in shown} for refusal in refusals])

    async def _tools(self, flow: Flow) -> Response:
        return as_json(
            [
                {"name": each.tool.name, "description": each.tool.description, "parameters": each.schema}
                for each in flow.config.judge.tools.offered()
            ]
        )


def _shown(draft: Draft) -> dict[str, object]:
    shown = {name: getattr(draft, name) for name in ("id", "state", "summary", "status", "outcome", "note")}
    return shown | {
        "kind": draft.kind_for_agent,
        "function": draft.operation if draft.kind is Kind.TOOL else None,
    }
