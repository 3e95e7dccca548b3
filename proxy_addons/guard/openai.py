"""Guardrails for the OpenAI Agents SDK: `agent = protect(agent, guard)`."""

import asyncio
import copy
import json
from collections.abc import Collection
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    GuardrailFunctionOutput,
    Handoff,
    InputGuardrail,
    OutputGuardrail,
    RunContextWrapper,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    TResponseInputItem,
    default_tool_error_function,
)
from agents.function_schema import function_schema
from agents.mcp import MCPServer

from proxy_addons.guard.calls import Instead, Permit, as_text
from proxy_addons.guard.core import Guard
from proxy_addons.guard.functions import is_guarded
from proxy_addons.model.verdict import Verdict

__all__ = ["protect"]

_NAME = "holdgate"


def protect[A: Agent[Any]](agent: A, guard: Guard, *, unguarded: Collection[str] = ()) -> A:
    """Guard the agent's input, output, tools and MCP servers, and the agents that it hands off to or calls.

    Hosted tools take no guardrails, so each must be named in `unguarded`.
    """
    _Rails(guard, unguarded).fit(agent)
    return agent


def _has_ours(rails: list[Any] | None) -> bool:
    return any(rail.name == _NAME for rail in rails or [])


def _asks_for_itself(tool: FunctionTool) -> bool:
    if not is_guarded(function := getattr(tool, "__wrapped__", None)):
        return False
    if function and function_schema(function, strict_json_schema=False).takes_context:
        raise TypeError(
            f"'{tool.name}' takes the run's context, which @guard.tool would put in its drafts. "
            "Rate it with guard.rate in place of the decorator."
        )
    return True


class _Rails:
    def __init__(self, guard: Guard, unguarded: Collection[str]) -> None:
        self._guard, self._calls, self._unguarded = guard, guard._calls, unguarded
        self._permits: dict[str, Permit] = {}
        self._seen: set[tuple[int, bool]] = set()

    def fit(self, agent: Agent[Any], *, speaks: bool = True) -> None:
        """An agent that is called as a tool neither starts a task nor `speaks` to the user."""
        if (id(agent), speaks) in self._seen:
            return
        self._seen.add((id(agent), speaks))
        agent.tools = [self._tool(tool) for tool in agent.tools]
        for server in agent.mcp_servers:
            self._around(server)
        if speaks and not _has_ours(agent.input_guardrails):
            # In parallel, the model would be called before the verdict.
            first = InputGuardrail(self._input, _NAME, run_in_parallel=False)
            agent.input_guardrails = [first, *agent.input_guardrails]
        if speaks and not _has_ours(agent.output_guardrails):
            agent.output_guardrails = [OutputGuardrail(self._output, _NAME), *agent.output_guardrails]
        for way in agent.handoffs:
            other = way._agent_ref and way._agent_ref() if isinstance(way, Handoff) else way
            if isinstance(other, Agent):
                self.fit(other, speaks=speaks)

    def _tool(self, tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            if tool.name in self._unguarded:
                return tool
            raise TypeError(
                f"The SDK has no guardrails for '{tool.name}'. To keep it, name it in `unguarded`."
            )
        if isinstance(tool._agent_instance, Agent):
            self.fit(tool._agent_instance, speaks=False)
        return tool if _asks_for_itself(tool) else self._around(copy.copy(tool))

    def _around[T: FunctionTool | MCPServer](self, holder: T) -> T:
        """Ours are nearest to the call, so that no other guardrail stops one that has been claimed."""
        before, after = holder.tool_input_guardrails or [], holder.tool_output_guardrails or []
        if not _has_ours(before):
            holder.tool_input_guardrails = [*before, ToolInputGuardrail(self._before, _NAME)]
            holder.tool_output_guardrails = [ToolOutputGuardrail(self._after, _NAME), *after]
        return holder

    async def _input(
        self, _: RunContextWrapper[Any], __: Agent[Any], items: str | list[TResponseInputItem]
    ) -> GuardrailFunctionOutput:
        return _tripwire(
            await self._guard.acheck_input(items if isinstance(items, str) else _last_task(items))
        )

    async def _output(
        self, _: RunContextWrapper[Any], __: Agent[Any], answer: Any
    ) -> GuardrailFunctionOutput:
        return _tripwire(await self._guard.acheck_output(as_text(answer)))

    async def _before(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context = data.context
        try:
            arguments = json.loads(context.tool_arguments or "{}")
        except ValueError:
            return ToolGuardrailFunctionOutput.reject_content("The arguments are not JSON. Correct the call.")
        answer = await asyncio.to_thread(self._calls.begin, context.qualified_tool_name, arguments)
        if isinstance(answer, Instead):
            return ToolGuardrailFunctionOutput.reject_content(answer.text)
        self._permits[context.tool_call_id] = answer
        return ToolGuardrailFunctionOutput.allow()

    async def _after(self, data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        permit = self._permits.pop(data.context.tool_call_id, Permit(data.context.qualified_tool_name))
        # By now the SDK has turned an exception into this text.
        if data.output == default_tool_error_function(data.context, Exception()):
            advice = await asyncio.to_thread(self._calls.fail, permit, data.output)
            other = advice and f"{data.output} {advice}"
        else:
            other = await asyncio.to_thread(self._calls.finish, permit, data.output)
        return (
            ToolGuardrailFunctionOutput.reject_content(str(other))
            if other
            else ToolGuardrailFunctionOutput.allow()
        )


def _tripwire(verdict: Verdict) -> GuardrailFunctionOutput:
    return GuardrailFunctionOutput(output_info=verdict, tripwire_triggered=not verdict.allowed)


def _last_task(items: list[Any]) -> str:
    """What the user has said since the agent last spoke. The rest was screened in earlier turns."""
    said: list[str] = []
    for item in items:
        if item.get("role") == "assistant":
            said.clear()
        elif item.get("role") == "user":
            content = item["content"]
            said += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return "\n".join(said)
