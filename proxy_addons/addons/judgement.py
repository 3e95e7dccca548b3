"""Asks the judge: about the head alone while a body is still unread, then about the whole request."""

from dataclasses import replace

from proxy_addons.addons.lookups import Lookups
from proxy_addons.addons.user import held_by_addon
from proxy_addons.decision.judge import as_sent
from proxy_addons.engine.flow import Flow, Source
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.verdict import Outcome, Reason, Stop, refuse
from proxy_addons.runtime.threads import off_loop_if_large


class Judgement:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups

    def requestheaders(self, flow: Flow) -> None:
        flow.take_edits()
        judge, request = flow.config.judge, flow.egress
        if flow.arrival.has_body and request.target.host != INTERNAL:
            may_be_edited = flow.config.scripts.has("request")
            if not may_be_edited and (refusal := judge.refusal_before_body(request)):
                raise Stop(refusal)
            if judge.opens_stream(request):
                flow.egress = replace(request, streams=True)
            flow.body_limit = judge.rulebook.largest_body(request)

    async def request(self, flow: Flow) -> None:
        flow.take_edits()
        judge = flow.config.judge
        verdict = await off_loop_if_large(judge.decide, flow.egress)
        if flow.source is not Source.LOOKUP and (inquiry := judge.inquiry(flow.egress, verdict)):
            flow.egress = replace(flow.egress, findings=await self._lookups.run(flow, verdict, inquiry))
            verdict = await off_loop_if_large(judge.decide, flow.egress)
        flow.verdict = verdict
        if flow.verdict.outcome not in (Outcome.ALLOWED, Outcome.HELD):
            raise Stop(flow.verdict)
        if why := held_by_addon(flow):
            message = f"{flow.verdict.message} {why}".strip()
            flow.verdict = replace(flow.verdict, outcome=Outcome.HELD, reason=Reason.ADDON, message=message)
        if flow.source is Source.LOOKUP and (flow.writes or not flow.verdict.allowed):
            raise Stop(refuse(Reason.RULE, "The gateway's own read is not allowed, and is never held."))
        flow.egress = as_sent(flow.egress, flow.verdict)
