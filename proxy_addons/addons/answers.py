"""Turns a verdict into the answer that the agent sees, and keeps refusals for a person to see."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from proxy_addons.agent_api.replies import response_for, settled, shown_url
from proxy_addons.approvals import Refusal
from proxy_addons.decision.suggestions import change_allowing
from proxy_addons.engine.flow import NOWHERE, Flow, Source
from proxy_addons.model.verdict import STOP_AND_ASK, Outcome, Reason, Stop
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.threads import off_loop_if_large

STORE_PATIENCE = 2

_NOT_KEPT = (Reason.HELD, Reason.STORE, Reason.BUDGET, Reason.CLIENT_GONE, Reason.UNKNOWN_AGENT)


class Answers:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store

    async def error(self, flow: Flow) -> None:
        inner = flow.egress.tool or flow.source is Source.LOOKUP  # then another request answers for it
        verdict = flow.verdict if inner else settled(flow)
        flow.verdict = replace(verdict, message=flow.config.judge.leaks.redact(verdict.message))
        flow.answer(response_for(flow))
        if not (flow.approved or inner or flow.verdict.reason in _NOT_KEPT) and await self._keep(flow):
            flow.verdict = replace(flow.verdict, message=f"{flow.verdict.message} {STOP_AND_ASK}")
            flow.answer(response_for(flow))

    async def response(self, flow: Flow) -> None:
        """For an answer that was cut after its head had gone."""
        if flow.verdict.allowed or "holdgate-reason" in (flow.response.headers if flow.response else ()):
            return
        if flow.in_messages and flow.verdict.outcome is Outcome.REFUSED:
            flow.verdict = replace(flow.verdict, message=flow.config.judge.leaks.redact(flow.verdict.message))
            await self._keep(flow)
        elif flow.verdict.reason is not Reason.RESPONSE_WITHHELD:
            flow.verdict = settled(flow)

    async def _keep(self, flow: Flow) -> bool:
        """Whether this step has now been refused often enough to need a person."""
        config, request, verdict = flow.config, flow.egress, flow.verdict
        if verdict.reason is Reason.RULE and verdict.rule and verdict.rule.quiet:
            return False
        known = request.target is not NOWHERE
        suggestion = (
            await off_loop_if_large(lambda it: change_allowing(config.judge, it, verdict), request)
            if known
            else None
        )
        suggestion = flow.metadata["suggestion"] = suggestion and config.judge.leaks.redact(suggestion)
        refusal = Refusal(
            agent=flow.principal.name or flow.client_conn.peername[0],
            method=flow.egress.method,
            url=shown_url(flow) or "",
            verdict=verdict,
            write=flow.writes
            or flow.arrival.has_body
            or flow.egress.method not in ("GET", "HEAD", "OPTIONS"),
            suggestion=suggestion,
        )
        with suppress(Stop, TimeoutError):
            async with asyncio.timeout(STORE_PATIENCE):
                record = self._store.blocking.refusals.record
                return await self._store.call(refusal.agent, record, refusal, config.policy.approvals)
        return False
