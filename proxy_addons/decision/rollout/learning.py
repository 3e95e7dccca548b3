"""Rules, with tests, for the writes that were observed or refused for lack of one."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from proxy_addons.decision.examples import judge_example
from proxy_addons.decision.judge import Judge
from proxy_addons.decision.rollout.recorded import Recorded
from proxy_addons.decision.rollout.routes import risk_of, route
from proxy_addons.model.verdict import Reason, Verdict
from proxy_addons.policy import Policy, parse_policy
from proxy_addons.policy.editing import enforcing, with_items
from proxy_addons.policy.examples import Example
from proxy_addons.services.describing import PLAIN_WRITE

MOST_ROUTES = 200
METHODS = ("POST", "PUT", "PATCH", "DELETE")


@dataclass
class _Route:
    method: str
    host: str
    pattern: str
    origin: str
    seen: Counter[str] = field(default_factory=Counter)
    """How many were observed, and how many refused."""
    agents: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Lesson:
    policy: str
    rules: int
    left_out: Counter[str]
    """How many writes taught nothing, by why."""


def learn(text: str, path: Path, records: Mapping[Recorded, int]) -> Lesson:
    """`text` is the policy at `path`. The result is that policy, with rules added and observing ended."""
    text = enforcing(text)
    policy = parse_policy(text, path)
    routes, left_out = _routes(policy, records)
    groups = defaultdict(list)
    for it in routes:
        groups[risk_of(it.method, it.pattern) or "", it.host, it.method, tuple(sorted(it.agents))].append(it)
    names = {rule.name for rule in policy.rules}
    rules: list[str] = []
    # Holds go first, so that an allowed `/orders/{id}` does not cover `/orders/refund`.
    for (risk, _, _, agents), group in sorted(groups.items(), key=lambda item: (not item[0][0], item[0])):
        rules += _rule(_new_name(group[0], names), group, agents, risk)
    text = with_items(text, "rules", rules)
    tests = _tests(Judge(parse_policy(text, path)), list(groups.values()))
    return Lesson(with_items(text, "tests", list(dict.fromkeys(tests))), len(groups), left_out)


def _routes(policy: Policy, records: Mapping[Recorded, int]) -> tuple[list[_Route], Counter[str]]:
    judge, listed = Judge(policy), {agent.name for agent in policy.agents}
    found: dict[tuple[str, str, str], _Route] = {}
    left_out: Counter[str] = Counter()
    for record, times in records.items():
        if record.reason not in (Reason.OBSERVED, Reason.WRITE):
            continue
        target = record.target
        pattern = target and re.fullmatch(r"[a-z0-9._:-]+", target.host) and route(target.path)
        if not (target and pattern and record.method in METHODS):
            left_out["its method, host or path is not safe to put in a rule"] += times
        elif listed and record.agent not in listed:
            left_out["its agent is not in the policy"] += times
        elif any(it.rule or not it.operation for it in record.possible(judge, target)):
            left_out["the policy already says something about it"] += times
        else:
            key = (record.method, target.host, pattern)
            it = found.setdefault(key, _Route(*key, target.origin))
            it.seen["observed" if record.reason == Reason.OBSERVED else "refused"] += times
            it.agents |= {record.agent} & listed
    routes = sorted(found.values(), key=lambda it: (-it.seen.total(), it.pattern))
    for rare in routes[MOST_ROUTES:]:
        left_out[f"its path is not among the {MOST_ROUTES} most common"] += rare.seen.total()
    return routes[:MOST_ROUTES], left_out


def _new_name(first: _Route, taken: set[str]) -> str:
    noun = next((part for part in reversed(first.pattern.split("/")) if part and "{" not in part), "/")
    start = f"{first.method.lower()} {noun[:30]} on {first.host[:50]}"
    numbered = (f"{start} ({number})" if number > 1 else start for number in range(1, len(taken) + 2))
    taken.add(name := next(it for it in numbered if it not in taken))
    return name


def _rule(name: str, group: list[_Route], agents: tuple[str, ...], risk: str) -> Iterator[str]:
    """Comments hold only our own words. What an agent chose is quoted."""
    yield (
        f"# Learned. It is held, since it looks as if it {risk}."
        if risk
        else "# Learned. Check that it can be undone."
    )
    yield f"- name: {json.dumps(name)}"
    yield f"  host: {json.dumps(group[0].host)}"
    yield f"  methods: {group[0].method}"
    yield "  path:"
    for it in group:
        seen = ", ".join(f"{times:,} {what}" for what, times in sorted(it.seen.items()))
        yield f"    - {json.dumps(it.pattern)}  # {seen}"
    yield from [f"  agent: {json.dumps(agents)}"] if agents else []
    yield f"  operation: {PLAIN_WRITE}"  # so that it never overrules a service
    yield f"  action: {'hold' if risk else 'allow'}"


def _tests(judge: Judge, groups: list[list[_Route]]) -> Iterator[str]:
    """Each path gets its verdict, and a method that was not learned does not pass."""
    for group in groups:
        yield from (_test(judge, it, it.method)[1] for it in group)
        others = (_test(judge, group[0], method) for method in reversed(METHODS))
        yield from [line for verdict, line in others if not (verdict.allowed or verdict.rule)][:1]


def _test(judge: Judge, it: _Route, method: str) -> tuple[Verdict, str]:
    test = {"method": method, "url": it.origin + re.sub(r"\{\w+}", "1", it.pattern)}
    test |= {"agent": min(it.agents)} if it.agents else {}
    verdict, _ = judge_example(judge, Example.model_validate(test | {"expect": "held"}))
    fields = ", ".join(f"{key}: {json.dumps(value)}" for key, value in test.items())
    return verdict, f"- {{{fields}, expect: {verdict.outcome}}}"
