"""The approved tools, served over MCP. It runs as the agent, and has no power that the agent lacks."""

import asyncio
import json
import re
from collections.abc import Callable
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from proxy_addons.guard.calls import Notice
from proxy_addons.guard.core import Guard
from proxy_addons.guard.link import Unreachable, verdict_in
from proxy_addons.guard.reader import FLAGGED, PART, PageReader
from proxy_addons.model.text import shorten
from proxy_addons.model.verdict import Outcome, Reason, Stop, fail, refuse
from proxy_addons.policy.tools import TOOL_NAME
from proxy_addons.screens.schemas import Schema
from proxy_addons.tools.calls import Call

PATIENCE = 900

_INSTRUCTIONS = (
    "Use these tools to read the web and to send or publish. When one answers DRAFTED and HELD, it has not "
    "happened: tell the user, carry on with other work, and repeat the same call later for its result."
)


def _own_tool(name: str, description: str, **properties: dict[str, Any]) -> types.Tool:
    required = [key for key, schema in properties.items() if "default" not in schema]
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    annotations = types.ToolAnnotations(read_only_hint=True)
    return types.Tool(name=name, description=description, input_schema=schema, annotations=annotations)


_OWN = {
    tool.name: tool
    for tool in (
        _own_tool(
            "web_fetch",
            "Read a public web page as text.",
            url={"type": "string"},
            start={
                "type": "integer",
                "minimum": 0,
                "default": 0,
                "description": "The first character to give.",
            },
        ),
        _own_tool(
            "hold_status",
            "Say what has become of a held draft. With no id, list the drafts that are still open.",
            id={"type": "string", "pattern": "^[0-9a-f]*$", "default": ""},
        ),
    )
}


class Tools:
    def __init__(self, guard: Guard) -> None:
        self._link = guard._link
        self._own: dict[str, Callable[..., str]] = {
            "web_fetch": PageReader(guard).fetch,
            "hold_status": lambda id="": self._link.get(f"/holds/{id}".rstrip("/")).text,
        }

    def listed(self) -> list[types.Tool]:
        response = self._link.get("/tools")
        if verdict := verdict_in(response):
            raise Stop(verdict)
        declared = [
            types.Tool(name=each["name"], description=each["description"], input_schema=each["parameters"])
            for each in response.json()
            if each["name"] not in _OWN
        ]
        return [*_OWN.values(), *declared]

    def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """A held call is no error, or the model would look for another way."""
        try:
            text, failed = self._call_own(name, arguments) if name in _OWN else self._submit(name, arguments)
        except Unreachable as error:
            text, failed = Notice(fail(Reason.NO_GATEWAY, f"{error} Tell the user.")), True
        except Stop as stop:
            text, failed = Notice(stop.verdict), stop.verdict.outcome is not Outcome.HELD
        return types.CallToolResult(content=[types.TextContent(text=str(text))], is_error=failed)

    def _call_own(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        if problem := Schema(_OWN[name].input_schema).problem(json.dumps(arguments)):
            raise Stop(refuse(Reason.MALFORMED, f"The input {problem}. Correct the call."))
        return self._own[name](**arguments), False

    def _submit(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        if not re.fullmatch(TOOL_NAME, name):
            raise Stop(refuse(Reason.MALFORMED, "No tool has that name."))
        response = self._link.submit(Call(name, arguments, local=False).as_request(), PATIENCE)
        if verdict := verdict_in(response):
            raise Stop(verdict)
        lines = [f"{response.headers.get('holdgate-step', 'The call')}: status {response.status_code}"]
        lines += [FLAGGED] * ("holdgate-flag" in response.headers)
        return "\n".join([*lines, "", shorten(response.text, PART)]), not response.is_success


def make_server(guard: Guard) -> Server[Any]:
    tools = Tools(guard)

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await asyncio.to_thread(tools.listed))

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        return await asyncio.to_thread(tools.call, call.name, call.arguments or {})

    return Server("holdgate", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve(guard: Guard) -> None:
    server = make_server(guard)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
