"""A tool node for LangGraph: `guarded_tools(tools, guard)` in place of `ToolNode(tools)`."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt

from proxy_addons.guard.calls import Calls, Instead, Permit
from proxy_addons.guard.core import Guard
from proxy_addons.guard.functions import is_guarded
from proxy_addons.model.verdict import HELD_PREFIX

__all__ = ["guarded_tools"]

REMEMBERED = 1000

type _Result = ToolMessage | Command[Any]


def guarded_tools(
    tools: Sequence[BaseTool | Callable[..., Any]], guard: Guard, *, pause: bool = False, **options: Any
) -> ToolNode:
    """A held call gives the model its notice. With `pause` it interrupts the graph until a person decides."""
    attempt = partial(_Attempt, guard._calls, OrderedDict(), pause)

    def wrap(request: ToolCallRequest, execute: Callable[[ToolCallRequest], _Result]) -> _Result:
        call = attempt(request)
        while (result := call.begin()) is None:
            try:
                call.finish(execute(request))
            except Exception as error:
                call.fail(error)
                raise
        return result

    async def awrap(
        request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        call = attempt(request)
        while (result := await asyncio.to_thread(call.begin)) is None:
            try:
                await asyncio.to_thread(call.finish, await execute(request))
            except Exception as error:
                await asyncio.to_thread(call.fail, error)
                raise
        return result

    return ToolNode(tools, wrap_tool_call=wrap, awrap_tool_call=awrap, **options)


class _Attempt:
    """One tool call in one run of the node. A resumed node makes all its calls again, even the `ended`."""

    def __init__(
        self, calls: Calls, ended: OrderedDict[object, _Result], pause: bool, request: ToolCallRequest
    ) -> None:
        self._calls, self._ended, self._pause, self._request = calls, ended, pause, request
        self._result = ended.get(_key(request))
        self._permit: Permit | None = None

    def begin(self) -> _Result | None:
        """The call's result, or None if the tool must run first."""
        call = self._request.tool_call
        while self._result is None or self._resumed(self._result):
            if not _needs_permit(self._request.tool):
                return None
            answer = self._calls.begin(call["name"], call["args"])
            if not isinstance(answer, Instead):
                self._permit = answer
                return None
            self._result = ToolMessage(answer.text, name=call["name"], tool_call_id=call["id"])
        self._ended[_key(self._request)] = self._result
        if len(self._ended) > REMEMBERED:
            self._ended.popitem(last=False)
        return self._result

    def finish(self, result: _Result) -> None:
        permit, self._permit = self._permit, None
        self._result = self._reported(permit, result) if permit else result

    def fail(self, error: Exception) -> None:
        if not self._permit or (isinstance(error, GraphBubbleUp) and not self._permit.claim):
            return
        if advice := self._calls.fail(self._permit, f"{type(error).__name__}: {error}"):
            error.add_note(advice)

    def _reported(self, permit: Permit, result: _Result) -> _Result:
        if not isinstance(result, ToolMessage):  # a Command, or a list of both kinds
            if notice := self._calls.finish(permit, getattr(result, "update", result)):
                return ToolMessage(str(notice), name=permit.name, tool_call_id=self._request.tool_call["id"])
            return result
        if result.status == "error":
            other = (advice := self._calls.fail(permit, result.text)) and f"{result.text} {advice}"
        else:
            other = self._calls.finish(permit, result.content)
        return result.model_copy(update={"content": str(other), "artifact": None}) if other else result

    def _resumed(self, result: _Result) -> bool:
        """Pauses a held call. The value that resumes it is ignored: only the gateway knows the decision."""
        if self._pause and isinstance(result, ToolMessage) and result.text.startswith(HELD_PREFIX):
            interrupt({"tool": self._request.tool_call["name"], "message": str(result.text)})
            return True
        return False


def _needs_permit(tool: BaseTool | None) -> bool:
    """False for a tool that is not there, or that asks for itself."""
    functions = [each for name in ("func", "coroutine") if (each := getattr(tool, name, None))]
    return tool is not None and not (functions and all(map(is_guarded, functions)))


def _key(request: ToolCallRequest) -> object:
    """The namespace names this run of the node, and stays the same when it is resumed."""
    config = request.runtime.config.get("configurable", {})
    return config.get("thread_id"), config.get("checkpoint_ns"), repr(request.tool_call)
