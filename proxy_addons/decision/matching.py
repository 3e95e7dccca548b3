"""Which of the policy's rules a request matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import Reading
from proxy_addons.model.findings import Move
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Operation
from proxy_addons.policy import PolicyError
from proxy_addons.policy.hosts import HostSet, as_address, patterns_for
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.services import Parser
from proxy_addons.services.catalogue import Meaning, Services
from proxy_addons.services.git import full_ref
from proxy_addons.services.measures import UNKNOWN
from proxy_addons.services.patterns import Match, glob, match_condition, match_names, match_path
from proxy_addons.services.repository_names import repositories_of

_HARMLESS = (Move.CREATE, Move.FAST_FORWARD)
"""The pushes that a rule allows unless it lists others."""
_PART_OF = {"git.lfs_upload": "git.push"}

type _Shelf = dict[str | None, list[int]]
"""Rules by their path's first segment, or under None if that can vary."""


class RuleIndex:
    """Finds the rules for a host and a path at a cost that does not grow with the others."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._by_host: dict[str, _Shelf] = defaultdict(lambda: defaultdict(list))
        for number, rule in enumerate(rules):
            for host in rule.host or ["*"]:
                for segment in set(map(_fixed_segment, rule.path)) or [None]:
                    self._by_host[host][segment].append(number)
        self._shelves = lru_cache(4096)(self._find_shelves)

    def candidates(self, request: Request, reading: Reading) -> list[Rule]:
        """In order, the rules that match all but the fields and the meaning."""
        shelves = self._shelves(request.target.host)
        if not shelves:
            return []
        segment = reading.path.split("/", 2)[1].lower()
        keys = (None, segment, *(segment[:length] + "*" for length in range(1, min(len(segment), 32) + 1)))
        numbers = {number for shelf in shelves for key in keys if key in shelf for number in shelf[key]}
        rules = (self._rules[number] for number in sorted(numbers))
        return [rule for rule in rules if _head_matches(rule, request, reading)]

    def _find_shelves(self, host: str) -> list[_Shelf]:
        if as_address(host):
            return [shelf for pattern, shelf in self._by_host.items() if host in HostSet([pattern])]
        return [self._by_host[pattern] for pattern in patterns_for(host) if pattern in self._by_host]


def _fixed_segment(pattern: str) -> str | None:
    """`refunds` for /refunds/1, and `refunds*` for /refunds*."""
    segment = pattern.split("/", 2)[1].lower() if pattern.startswith("/") else ""
    start, star, _ = segment.partition("*")
    if not (start.isascii() and start.replace("-", "").replace("_", "").isalnum()):
        return None
    return start[:32] + star if star else start


def _head_matches(rule: Rule, request: Request, reading: Reading) -> bool:
    return (
        (not rule.methods or reading.method in rule.methods)
        and (not rule.agent or request.principal.agent in rule.agent)
        and (rule.websocket or rule.effect == "refuse" or "upgrade" not in request.headers)
        and match_path(rule.path, reading.path, loosely=rule.effect != "allow") is not None
    )


def check_parsed(rule: Rule, services: Services) -> None:
    """On a host whose bodies nothing parses, a rule about GraphQL or MCP would quietly never match."""
    wanted: dict[Parser, Sequence[str]] = {"graphql": rule.graphql, "mcp": rule.mcp_tool}
    for parser, names in wanted.items():
        for host in rule.host if names else ():
            if "*" not in host and not services.parses(host, parser):
                advice = f"Add `{{name: {parser}, hosts: {host}}}` under services."
                raise PolicyError(f"rules: {rule.name}: {host} is not a listed {parser} host. {advice}")


def needs_body(rule: Rule) -> bool:
    by_meaning = rule.operation or rule.ref or rule.graphql or rule.mcp_tool
    by_meaning = by_meaning or rule.repository or rule.push or rule.changes or rule.currency
    return bool(by_meaning or rule.body or rule.query or rule.amount or rule.recipients)


def sets_bounds(rule: Rule, operation: Operation) -> bool:
    """Whether a write that the rule's conditions leave out has been thought of, and so is not observed."""
    meant = (
        any(glob(pattern, operation.name) for pattern in rule.operation)
        if rule.operation
        else rule.host or rule.path
    )
    return bool(
        meant and rule.effect == "allow" and (rule.body or rule.query or rule.amount or rule.recipients)
    )


def match_details(rule: Rule, content: Content, reading: Reading, meaning: Meaning) -> Match:
    answer = Match.YES
    for found in chain(_details(rule, content, meaning), _in_repository(rule, content, reading, meaning)):
        if found is Match.NO:
            return found
        answer = min(answer, found)
    return answer


def _details(rule: Rule, content: Content, meaning: Meaning) -> Iterator[Match]:
    operation, facts = meaning.operation, meaning.facts
    names = {operation.name, _PART_OF.get(operation.name, operation.name)}
    if rule.operation and not any(glob(pattern, name) for pattern in rule.operation for name in names):
        yield Match.NO
    refs = list(map(full_ref, rule.ref))
    for fact, patterns in (("ref", refs), ("graphql", rule.graphql), ("mcp_tool", rule.mcp_tool)):
        if patterns:
            yield match_names(patterns, None if facts is None else facts.get(fact, []))
    if rule.currency:
        unit = operation.currency
        yield match_names(rule.currency, [] if unit is None else [unit] if unit else None)
    amount = UNKNOWN if operation.minor_units else operation.amount
    for condition, measure in ((rule.amount, amount), (rule.recipients, operation.recipients)):
        if condition:
            yield Match.NO if measure is None else match_condition(condition, _written(measure))
    for source, conditions in (("query", rule.query), ("body", rule.body)):
        for name, condition in conditions.items():
            yield match_condition(condition, content.values(f"{source}.{name}"))


def _in_repository(rule: Rule, content: Content, reading: Reading, meaning: Meaning) -> Iterator[Match]:
    operation, facts, report = meaning.operation, meaning.facts, content.request.findings.push
    is_push = operation.lookup == "git-push"
    if rule.repository:
        yield match_names(rule.repository, repositories_of(content.request, reading, operation))
    if rule.push or (is_push and rule.effect == "allow"):
        moves = (None if facts is None else facts["push"]) if is_push else []
        yield match_names(rule.push or _HARMLESS, moves)
    if rule.changes:
        yield match_names(rule.changes, (report.paths if report else None) if is_push else [])


def _written(measure: Decimal) -> list[str] | None:
    return [f"{measure:f}"] if measure.is_finite() else None
