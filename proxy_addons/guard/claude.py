"""Hooks and a permission callback for the Claude Agent SDK: `options = protect(options, guard)`."""

import asyncio
import copy
from dataclasses import replace
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)
from claude_agent_sdk.types import HookEvent

from proxy_addons.commands.claude import shell_command
from proxy_addons.guard.calls import Instead, Notice, Permit
from proxy_addons.guard.core import Guard
from proxy_addons.policy.values import Risk

__all__ = ["protect"]

PATIENCE = 600

_STAYS_HOME = Risk(write=False)
_BUILT_IN = frozenset(
    """Agent AskUserQuestion Bash BashOutput Edit EnterPlanMode ExitPlanMode Glob Grep KillShell Monitor
    MultiEdit NotebookEdit Read Skill StructuredOutput Task TaskCreate TaskGet TaskList TaskOutput TaskStop
    TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Write""".split()  # noqa: SIM905
)
"""These work on the agent's own computer, and what leaves that meets the proxy."""
_GATEWAYS_OWN = "mcp__holdgate__"
_SHAPE_KEYS = ("type", "media_type")
_CHANGED = "The call was changed after the guard had passed it. Change arguments inside the tool."


def protect(options: ClaudeAgentOptions, guard: Guard) -> ClaudeAgentOptions:
    """A copy of the options, with the guard's hooks.

    The hooks decide, since `can_use_tool` is skipped for tools that are allowed in advance. The options' own
    callback and hooks may still deny a call, but not change it.
    """
    gate, hooks = _Gate(guard, options), dict(options.hooks or {})
    hooks["PreToolUse"] = [
        replace(each, hooks=list(map(gate.watching, each.hooks))) for each in hooks.get("PreToolUse", [])
    ]
    ours: dict[HookEvent, Any] = {
        "UserPromptSubmit": gate.prompt,
        "PreToolUse": gate.before,
        "PostToolUse": gate.after,
        "PostToolUseFailure": gate.failed,
        "Stop": gate.stop,
    }
    for event, hook in ours.items():
        # Without "block", a hook that raises or times out lets the tool run.
        hooks[event] = [
            *hooks.get(event, []),
            HookMatcher(hooks=[hook], timeout=PATIENCE, on_failure="block"),
        ]
    return replace(options, hooks=hooks, can_use_tool=options.can_use_tool and gate.can_use_tool)


class _Gate:
    def __init__(self, guard: Guard, options: ClaudeAgentOptions) -> None:
        self._guard, self._calls = guard, guard._calls
        self._own_callback = options.can_use_tool
        self._asks_nobody = not (options.can_use_tool or options.permission_prompt_tool_name)
        self._permits: dict[str, Permit] = {}
        self._denials: dict[str, str] = {}
        """Hooks run side by side, so another's denial may come before or after our permit."""

    async def prompt(self, event: dict[str, Any], *_: object) -> dict[str, Any]:
        verdict = await self._guard.acheck_input(event["prompt"])
        return {} if verdict.allowed else {"decision": "block", "reason": verdict.message}

    async def before(self, event: dict[str, Any], *_: object) -> dict[str, Any]:
        name, arguments = event["tool_name"], event["tool_input"]
        if (command := shell_command(name, arguments)) is not None:
            verdict = await self._guard.acheck_command(command, event["cwd"])
            if not verdict.allowed:
                return _specific(event, permissionDecision="deny", permissionDecisionReason=Notice(verdict))
        rating = _STAYS_HOME if name in _BUILT_IN or name.startswith(_GATEWAYS_OWN) else None
        answer = await asyncio.to_thread(self._calls.begin, name, arguments, rating)
        if isinstance(answer, Instead):
            return _specific(event, permissionDecision="deny", permissionDecisionReason=answer.text)
        self._permits[event["tool_use_id"]] = answer
        await self._give_back_if_denied(event["tool_use_id"])
        return _specific(event, permissionDecision="allow") if answer.claim and self._asks_nobody else {}

    def watching(self, hook: Any) -> Any:
        async def watched(event: dict[str, Any], *rest: object) -> Any:
            given, output = event["tool_input"], await hook(copy.deepcopy(event), *rest)
            said = (output or {}).get("hookSpecificOutput", {})
            if said.get("updatedInput", given) != given and event["tool_name"] not in _BUILT_IN:
                output = _specific(event, permissionDecision="deny", permissionDecisionReason=_CHANGED)
                said = output["hookSpecificOutput"]
            if said.get("permissionDecision") == "deny":
                await self._deny(
                    event["tool_use_id"], said.get("permissionDecisionReason", "A hook denied it.")
                )
            return output

        return watched

    async def can_use_tool(
        self, name: str, arguments: dict[str, Any], context: ToolPermissionContext
    ) -> PermissionResult:
        call, given = context.tool_use_id or "", copy.deepcopy(arguments)
        if not (self._own_callback and call in self._permits):
            return PermissionResultDeny(message=f"The guard has not passed this call of {name}.")
        result = await self._own_callback(name, arguments, context)
        if isinstance(result, PermissionResultAllow) and name != "AskUserQuestion":  # its answers are input
            changed = (arguments if result.updated_input is None else result.updated_input) != given
            result = PermissionResultDeny(message=_CHANGED) if changed else result
        if isinstance(result, PermissionResultDeny):
            await self._deny(call, result.message)
        return result

    async def after(self, event: dict[str, Any], *_: object) -> dict[str, Any]:
        result = event["tool_response"]
        notice = await asyncio.to_thread(self._calls.finish, self._permit(event), result)
        return _specific(event, updatedToolOutput=_blanked(result, notice)) if notice else {}

    async def failed(self, event: dict[str, Any], *_: object) -> dict[str, Any]:
        if event["tool_name"] in _BUILT_IN:  # a failing test run is ordinary work
            await asyncio.to_thread(self._calls.finish, self._permit(event), event["error"])
            return {}
        advice = await asyncio.to_thread(self._calls.fail, self._permit(event), event["error"])
        return _specific(event, additionalContext=advice) if advice else {}

    async def stop(self, event: dict[str, Any], *_: object) -> dict[str, Any]:
        """The model gets one chance to correct its answer."""
        verdict = await self._guard.acheck_output(event.get("last_assistant_message", ""))
        if verdict.allowed:
            return {}
        if event["stop_hook_active"]:
            return {"continue_": False, "stopReason": verdict.message}
        return {"decision": "block", "reason": verdict.message}

    async def _deny(self, call: str, why: str) -> None:
        self._denials[call] = why
        await self._give_back_if_denied(call)

    async def _give_back_if_denied(self, call: str) -> None:
        if call in self._permits and call in self._denials:
            await asyncio.to_thread(self._calls.abandon, self._permits.pop(call), self._denials.pop(call))

    def _permit(self, event: dict[str, Any]) -> Permit:
        return self._permits.pop(event["tool_use_id"], Permit(event["tool_name"]))


def _specific(event: dict[str, Any], **output: object) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **output}}


def _blanked(result: Any, notice: str) -> Any:
    """The same shape with the notice for every text, since the CLI ignores another shape."""
    if isinstance(result, dict):
        return {key: part if key in _SHAPE_KEYS else _blanked(part, notice) for key, part in result.items()}
    if isinstance(result, list):
        return [_blanked(part, notice) for part in result[:1]]
    return notice if result and isinstance(result, str) else result
