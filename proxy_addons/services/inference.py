"""Model calls. One reads, unless the provider is asked to reach other systems for it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.services.parsed import Parsed

# Keys are compared in lower case and without underscores: Google takes both spellings.
_REACHING = {"mcpservers", "serverurl", "connectorid", "connectors", "tunnelid", "networkpolicy", "network"}
_REACHING |= {"webhookconfig", "externalapi"}
_SWITCHED_OFF: tuple[object, ...] = (None, "", [], {}, "disabled", {"type": "disabled"})
_SCHEMAS = {"parameters", "parametersjsonschema", "properties", "schema", "inputschema", "inputexamples"}
_TOOL_DATA = {"arguments", "result", "functioncall", "functionresponse", "tooluse", "toolresult"}
_FREE_FORM = _SCHEMAS | _TOOL_DATA | {"metadata", "labels"}
"""The caller chooses the keys under these, so they declare nothing."""
_TOOL_INPUT = ("content", "input")
"""In a message's content, `input` is what the model gave a tool."""
_NESTS = (dict, list)
_HISTORY = ("_use", "_result", "_error")


def parse(content: Content) -> Parsed:
    request = content.request
    if "content-type" not in request.headers:  # as boto3 sends it
        declared = request.headers.with_field("Content-Type", "application/json")
        content = Content(replace(request, headers=declared))
    if not isinstance(call := content.outline, dict):
        raise Unreadable("it is not a JSON object")
    remote = list(dict.fromkeys(_declarations(call)))
    return Parsed(not remote, {"remote": remote})


def _declarations(call: dict[str, Any]) -> Iterator[str]:
    if (sandbox := call.get("environment")) and isinstance(sandbox, str):
        yield "environment"
    pending: list[tuple[str, Any]] = [("", call)]
    for under, item in pending:  # grows as it is walked
        if isinstance(item, list):
            pending += [(under, each) for each in item if isinstance(each, _NESTS)]
            continue
        kind = item.get("type")
        if isinstance(kind, str) and kind.startswith("mcp") and not kind.endswith(_HISTORY):
            yield "mcp"
        # Gemini's sandbox has a network unless it says otherwise.
        if under == "environment" and (item is sandbox or kind == "remote") and not item.get("network"):
            yield "environment"
        for key, value in item.items():
            name = key.lower().replace("_", "")
            if name in _REACHING and value not in _SWITCHED_OFF:
                yield key
            elif isinstance(value, _NESTS) and name not in _FREE_FORM and (under, name) != _TOOL_INPUT:
                pending.append((name, value))
