"""The tools that the gateway runs itself: those that the policy declares, and `web_write`."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from proxy_addons.model.principal import Principal
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.policy.tools import Step, Tool
from proxy_addons.screens.schemas import Schema
from proxy_addons.tools.templates import LATER, Values, body_for, url_for


class HttpTool:
    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.definition = hashlib.sha256(tool.model_dump_json().encode()).hexdigest()[:16]
        """Stored with a call, so that an approval can't be spent on a tool that has since been edited."""
        self._defaults = {name: it["default"] for name, it in tool.parameters.items() if "default" in it}
        self.schema = {
            "type": "object",
            "properties": tool.parameters,
            "required": [name for name in tool.parameters if name not in self._defaults],
            "additionalProperties": False,
        }
        self._validator = Schema(self.schema, f"tools: {tool.name}: parameters")

    def complete(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """With the defaults. Raises `Stop` if they don't fit the parameters."""
        if problem := self._validator.problem(json.dumps(arguments)):
            raise self._refusal(f"its input {problem}")
        return self._defaults | arguments

    def preview(self, arguments: dict[str, Any], principal: Principal) -> Iterator[Request]:
        """Every request of a call, as far as it is known before any is sent."""
        values = arguments | {step.name: LATER for step in self.tool.requests if step.name}
        return (self.request(step, values, principal) for step in self.tool.requests)

    def request(self, step: Step, values: Values, principal: Principal) -> Request:
        try:
            method, url, kind, body = self._parts(step, values)
        except ValueError as error:
            raise self._refusal(str(error)) from None
        headers = Headers([("User-Agent", "holdgate"), *([("Content-Type", kind)] if kind else [])])
        for name, value in (self.tool.headers | step.headers).items():
            headers = headers.with_field(name, value)
        return Request(method, Target.parse(url), headers, Bytes(body), principal, self.tool.name)

    def _parts(self, step: Step, values: Values) -> tuple[str, str, str | None, bytes]:
        return step.method, url_for(step, values), *body_for(step, values)

    def _refusal(self, why: str) -> Stop:
        why = printable(shorten(why, 300))
        return Stop(refuse(Reason.MALFORMED, f"{self.tool.name} is refused: {why}. Correct the call."))


class WebWrite(HttpTool):
    """The one tool whose caller chooses the URL. So it always asks, and never carries a credential."""

    def __init__(self) -> None:
        kinds = ["application/json", "application/x-www-form-urlencoded", "text/plain"]
        tool = Tool.model_construct(
            name="web_write",
            description="Send one HTTP write to a public URL, once a person approves. It can't sign in.",
            action="hold",
            parameters={
                "url": {"type": "string"},
                "method": {"enum": ["POST", "PUT", "PATCH", "DELETE"], "default": "POST"},
                "body": {"type": "string", "default": ""},
                "content_type": {"enum": kinds, "default": kinds[0]},
            },
            requests=(Step.model_construct(url=""),),
        )
        super().__init__(tool)

    def _parts(self, step: Step, values: Values) -> tuple[str, str, str | None, bytes]:
        body = values["body"].encode()
        return values["method"], values["url"], values["content_type"] if body else None, body
