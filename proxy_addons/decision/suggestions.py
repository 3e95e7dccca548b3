"""The narrow change to the policy in force that would let a refused request through.

A change is offered only if the request, judged again under it, is no longer refused.
"""

import json
import re
from contextlib import suppress
from copy import copy
from itertools import chain, count

from proxy_addons.decision.judge import Judge
from proxy_addons.decision.network import NetworkRules
from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.readings import normal_path, readings
from proxy_addons.formats.redaction import safe_path
from proxy_addons.model.request import Request
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.verdict import Outcome, Reason, Stop, Verdict
from proxy_addons.policy import Policy
from proxy_addons.policy.network import Network
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.services import Parser
from proxy_addons.services.parsers import PARSERS

LONGEST_PATH = 300

_LITERAL = re.compile(r"[!-)+-~]{1,200}")
_NARROWED_BY: dict[str, tuple[Parser, str]] = {
    "push": ("git-push", "ref"),
    "mutation": ("graphql", "graphql"),
    "call": ("mcp", "mcp_tool"),
}
_NETWORK_KEYS = {Reason.PORT: "ports", Reason.LOCAL_NAME: "allow_private", Reason.DENIED_HOST: "allow_only"}


def change_allowing(judge: Judge, request: Request, verdict: Verdict) -> str | None:
    """YAML, with a comment on where each part goes. Every value is quoted, and none can act as a wildcard."""
    fixable = verdict.reason in (*_NETWORK_KEYS, Reason.WRITE, Reason.RULE)
    if verdict.outcome is not Outcome.REFUSED or not fixable:
        return None
    if "*" in request.target.host or request.target.host == INTERNAL:
        return None
    policy = judge.rulebook.policy
    with suppress(Stop, ValueError):
        network, opened = _open_network(policy.network, request)
        rules, lines = judge.rulebook.candidates(request), _network_lines(policy, network, opened)
        verdict = _judge_again(judge, network, rules, request) if opened else verdict
        if verdict.outcome is Outcome.REFUSED and (entry := _entry(policy, rules, request, verdict)):
            place = rules.index(verdict.rule) if verdict.rule else len(rules)
            lines += _rule_lines(policy, entry, verdict.rule)
            rules.insert(place, Rule.model_validate(entry))
            verdict = _judge_again(judge, network, rules, request)
        if verdict.outcome is not Outcome.REFUSED:
            return "\n".join(lines + ["# It will then be held for approval."] * (not verdict.allowed))
    return None


def _judge_again(judge: Judge, network: Network, rules: list[Rule], request: Request) -> Verdict:
    trial = copy(judge)
    trial.network, trial.rulebook = NetworkRules(network), judge.rulebook.with_only(rules)
    return trial.decide(request)


def _open_network(network: Network, request: Request) -> tuple[Network, list[str]]:
    """With the keys that had to be added to. An address or a denied host is never opened."""
    opened: list[str] = []
    while refusal := NetworkRules(network).check_target(request.target):
        key = _NETWORK_KEYS.get(refusal.reason)
        if not key or key in opened:
            raise Stop(refusal)
        addition = request.target.port if key == "ports" else request.target.host
        network = network.model_copy(update={key: (*getattr(network, key), addition)})
        opened.append(key)
    return network, opened


def _network_lines(policy: Policy, network: Network, opened: list[str]) -> list[str]:
    if opened and "network" not in policy.model_fields_set:
        return ["# Add at the top level:", "network:", *(f"  {_setting(network, key)}" for key in opened)]
    lines = []
    for key in opened:
        if key not in policy.network.model_fields_set:
            lines += ["# Add under network:", _setting(network, key)]
        elif key == "ports":
            lines += ["# Under network, replace ports with:", _setting(network, key)]
        else:
            lines += [f"# Add to the list network.{key}:", f"- {json.dumps(getattr(network, key)[-1])}"]
    return lines


def _setting(network: Network, key: str) -> str:
    return f"{key}: {json.dumps(getattr(network, key))}"


def _rule_lines(policy: Policy, entry: dict[str, object], refusing: Rule | None) -> list[str]:
    line = "- {" + ", ".join(f"{key}: {json.dumps(value)}" for key, value in entry.items()) + "}"
    if refusing:
        return [f"# Add under rules, just before {json.dumps(refusing.name)}:", line]
    if "rules" in policy.model_fields_set:
        return ["# Add under rules, at the end:", line]
    return ["# Add at the top level:", "rules:", f"  {line}"]


def _entry(policy: Policy, rules: list[Rule], request: Request, verdict: Verdict) -> dict[str, object] | None:
    """Where the policy sets a bound, or money moves, the new rule asks a person instead of allowing."""
    if verdict.reason not in (Reason.WRITE, Reason.RULE) or (verdict.rule and _is_bounded(verdict.rule)):
        return None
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
    risk = verdict.operation and verdict.operation.risk
    return {
        "name": _free_name(policy, f"{request.method.lower()} {request.target.host}{path}"[:90]),
        "host": request.target.host,
        "methods": methods,
        "path": paths,
        **details,
        **({"agent": request.principal.agent} if request.principal.agent else {}),
        **({"websocket": True} if "upgrade" in request.headers else {}),
        "action": "hold" if (risk and risk.money) or any(map(_is_bounded, rules)) else "allow",
    }


def _is_bounded(rule: Rule) -> bool:
    return bool(rule.amount or rule.recipients or rule.body or rule.query)


def _free_name(policy: Policy, name: str) -> str:
    taken = {rule.name for rule in policy.rules}
    return next(it for it in chain([name], (f"{name} {n}" for n in count(2))) if it not in taken)


def _details(request: Request, verdict: Verdict) -> dict[str, list[str]]:
    """Where one URL serves many operations, the refs, mutations or tools of this one."""
    kind = verdict.operation.name.partition(".")[2] if verdict.operation else ""
    if kind in _NARROWED_BY:
        parser, fact = _NARROWED_BY[kind]
        with suppress(Unreadable):
            if names := PARSERS[parser](Content(request)).facts.get(fact):
                return {fact: names}
    return {}
