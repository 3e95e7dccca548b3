"""The narrow change to the policy that would have let a refused request through."""

import json
import re
from contextlib import suppress

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.readings import normal_path, readings
from proxy_addons.formats.redaction import safe_path
from proxy_addons.model.request import Request
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.verdict import Reason, Verdict
from proxy_addons.policy.services import Parser
from proxy_addons.services.parsers import PARSERS

LONGEST_PATH = 300

_LITERAL = re.compile(r"[!-)+-~]{1,200}")
_NARROWED_BY: dict[str, tuple[Parser, str]] = {
    "push": ("git-push", "ref"),
    "mutation": ("graphql", "graphql"),
    "call": ("mcp", "mcp_tool"),
}


def rule_allowing(request: Request, verdict: Verdict) -> str | None:
    """One line of YAML. Every value is quoted, and none can act as a wildcard."""
    target = request.target
    if "*" in target.host or target.host == INTERNAL:
        return None
    if verdict.reason in (Reason.WRITE, Reason.RULE):
        return _rule(request, verdict)
    changes: dict[Reason, object] = {
        Reason.PORT: {"ports": sorted({80, 443, target.port})},
        Reason.LOCAL_NAME: {"allow_private": [target.host]},
    }
    if "redirected" in verdict.message:
        return None  # the refusal is about another host
    if "network.allow_only" in verdict.message:
        changes[Reason.DENIED_HOST] = {"allow_only": [target.host]}
    return f"network: {json.dumps(changes[verdict.reason])}" if verdict.reason in changes else None


def _rule(request: Request, verdict: Verdict) -> str | None:
    path = normal_path(request.target.path)
    ways = readings(Content(request))
    paths = list(dict.fromkeys(way.path for way in ways))
    if safe_path(request.target) != request.target.path or len(path) > LONGEST_PATH:
        return None
    if any(mark in each for mark in "*{?" for each in paths):
        return None
    methods = list(dict.fromkeys(way.method for way in ways))
    if not all(method.isalpha() and method.isupper() for method in methods):
        return None
    details = _details(request, verdict)
    if not all(_LITERAL.fullmatch(name) for names in details.values() for name in names):
        return None
    rule: dict[str, object] = {
        "name": f"{request.method.lower()} {request.target.host}{path}"[:100],
        "host": request.target.host,
        "methods": methods,
        "path": paths,
        **details,
        **({"agent": request.principal.agent} if request.principal.agent else {}),
        **({"websocket": True} if "upgrade" in request.headers else {}),
        "action": "allow",
    }
    return "- {" + ", ".join(f"{key}: {json.dumps(value)}" for key, value in rule.items()) + "}"


def _details(request: Request, verdict: Verdict) -> dict[str, list[str]]:
    """Where one URL serves many operations, the refs, mutations or tools of this one."""
    kind = verdict.operation.name.partition(".")[2] if verdict.operation else ""
    if kind in _NARROWED_BY:
        parser, fact = _NARROWED_BY[kind]
        with suppress(Unreadable):
            if names := PARSERS[parser](Content(request)).facts.get(fact):
                return {fact: names}
    return {}
