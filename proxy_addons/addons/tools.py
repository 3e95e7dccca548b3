"""Carries out an allowed tool call: lets the agent's function run, or makes an HTTP tool's requests."""

from proxy_addons.agent_api.replies import as_json
from proxy_addons.agent_api.tools import ToolRunner
from proxy_addons.engine.flow import Flow
from proxy_addons.tools.calls import Call, is_call


class Tools:
    def __init__(self, runner: ToolRunner) -> None:
        self._runner = runner

    async def request(self, flow: Flow) -> None:
        if not (is_call(flow.egress) and flow.verdict.allowed):
            return
        call = Call.read(flow.egress)
        if call.local:
            untrusted = flow.config.judge.sources.is_untrusted_tool(call.name)
            flow.answer(as_json({"run": True, "claim": flow.draft, "untrusted": untrusted}))
        else:
            flow.answer(await self._runner.run(flow, call, flow.config.judge.tools.named(flow.egress)))
