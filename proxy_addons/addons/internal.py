"""Answers `holdgate.internal`, except for tool calls, which are judged like any other write."""

from proxy_addons.agent_api.routes import AgentApi
from proxy_addons.engine.flow import Flow, Source
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.verdict import Outcome, Reason, Verdict
from proxy_addons.runtime.threads import off_loop_if_large
from proxy_addons.tools.calls import is_call

LARGEST_BODY = 8 << 20


class Internal:
    def __init__(self, api: AgentApi) -> None:
        self._api = api

    def requestheaders(self, flow: Flow) -> None:
        flow.body_limit = LARGEST_BODY

    async def request(self, flow: Flow) -> None:
        request = flow.egress
        if request.target.host != INTERNAL or flow.source is not Source.CLIENT:
            return
        if is_call(request):
            flow.egress = await off_loop_if_large(flow.config.judge.tools.normalise, request)
        else:
            flow.verdict = Verdict(Outcome.ALLOWED, Reason.INTERNAL)
            flow.answer(await self._api.respond(flow))
