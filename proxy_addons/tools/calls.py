"""A tool call is a POST to `holdgate.internal`, so it is judged, drafted and stored like any other write.

/calls/NAME   a function in the agent's process, which asks whether it may run
/tools/NAME   an HTTP tool, whose requests the gateway makes
"""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from proxy_addons.model.principal import NOBODY, Principal
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import INTERNAL, Target
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.policy.tools import TOOL_NAME
from proxy_addons.policy.values import Risk

RATING, DEFINITION = "Holdgate-Rating", "Holdgate-Definition"

_PATH = re.compile(f"/(calls|tools)/({TOOL_NAME})")
_JSON = "application/json"
_TRAITS = tuple(Risk.model_fields)


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: dict[str, Any]
    local: bool
    rating: Risk | None = None
    """What the function's author says of it."""

    @classmethod
    def read(cls, request: Request) -> Self:
        """Raises `Stop` unless the body is a JSON object."""
        path = _PATH.fullmatch(request.target.path)
        assert path
        try:
            arguments = json.loads(b"".join(request.body.chunks()))
            json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            arguments = None
        # A page in the agent's browser can't send this type without asking first.
        if not (isinstance(arguments, dict) and request.headers.get("content-type").startswith(_JSON)):
            message = f"The call is refused: its arguments must be one valid JSON object, sent as {_JSON}."
            raise Stop(refuse(Reason.MALFORMED, message))
        said = re.findall(r"\w+", request.headers.get(RATING.lower()))
        rating = Risk(**{trait: trait in said for trait in _TRAITS}) if said else None
        return cls(path[2], arguments, path[1] == "calls", rating)

    def as_request(self, principal: Principal = NOBODY, definition: str = "") -> Request:
        """The one spelling of this call, which has none of the caller's other headers."""
        fields = [("Content-Type", _JSON), *([(DEFINITION, definition)] if definition else [])]
        if self.local and self.rating:
            fields.append((RATING, ", ".join(t for t in _TRAITS if getattr(self.rating, t)) or "read"))
        target = Target("http", INTERNAL, 80, f"/{'calls' if self.local else 'tools'}/{self.name}")
        body = json.dumps(self.arguments, sort_keys=True, ensure_ascii=False).encode(
            errors="backslashreplace"
        )
        return Request("POST", target, Headers(fields), Bytes(body), principal)


def is_call(request: Request) -> bool:
    target = request.target
    return (
        target.host == INTERNAL
        and request.method == "POST"
        and not request.tool
        and _PATH.fullmatch(target.path) is not None
    )


def is_local_call(request: Request) -> bool:
    return is_call(request) and request.target.path.startswith("/calls/")


def summarise(name: str, shown: dict[str, str]) -> str:
    arguments = ", ".join(f"{key}={shorten(value, 40)}" for key, value in shown.items())
    return printable(f"{name}({shorten(arguments, 160)})")
