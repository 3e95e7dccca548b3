"""Decisions by where things came from, which need no guess about wording.

Text from an untrusted source names destinations. A request that goes to one of them waits for a person,
unless the policy names it too, or it was the run's own before that text named it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from proxy_addons.decision.destinations import of_url, of_write, urls_among_arguments
from proxy_addons.decision.trusted import Trusted
from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import normal_path
from proxy_addons.model.request import Headers, Request
from proxy_addons.model.sources import ANYTHING, TOO_MANY, Destination, Exposure, Memory, Sort
from proxy_addons.model.target import Target
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Verdict
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.policy.hosts import HostSet
from proxy_addons.policy.screens import Untrusted
from proxy_addons.policy.values import suggest
from proxy_addons.screens.destinations import host, link, with_parents
from proxy_addons.services.catalogue import Services
from proxy_addons.services.patterns import glob, match_path
from proxy_addons.tools.calls import is_call

_ALWAYS_THERE = ("/", "/robots.txt", "/favicon.ico")
_ORDINARY_HEADER = re.compile(
    r"accept.*|if-.*|sec-.*|user-agent|referer|origin|cookie|range|cache-control|pragma|priority|dnt"
    r"|upgrade-insecure-requests|content-type|git-protocol"
)


@dataclass(frozen=True, slots=True)
class Place:
    """Somewhere that a request goes."""

    destination: Destination
    excuses: tuple[Destination, ...] = ()
    """Any of these in the run's memory lets the request go there."""


@dataclass(frozen=True, slots=True)
class Question:
    """What must be looked up in the run's memory before a request can go."""

    places: tuple[Place, ...] = ()
    writes: bool = False
    until_untrusted: bool = False
    even_if_marked: bool = False
    visits: tuple[Destination, ...] = ()
    """What a read makes the run's own, if no untrusted text has named it."""

    @property
    def asks(self) -> set[Destination]:
        asked = {each for place in self.places for each in (*with_parents(place.destination), *place.excuses)}
        return (
            asked.union(self.visits, [ANYTHING, TOO_MANY])
            if asked or self.visits or self.until_untrusted
            else asked
        )


class SourceRules:
    def __init__(self, policy: Policy, redact: Callable[[str], str]) -> None:
        self._policy, self._redact = policy, redact
        self._untrusted = policy.screens.results.untrusted
        _check_operations(policy)
        self._tools = {tool.name: tool for tool in policy.tools}
        self.in_use = bool(self._untrusted) or any(
            it.until_untrusted for it in (*policy.rules, *policy.tools)
        )

    @cached_property
    def trusted(self) -> Trusted:
        return Trusted(self._policy)

    def is_untrusted(self, request: Request, verdict: Verdict) -> bool:
        """Whether strangers write the answer to this request."""
        operation = verdict.operation.name if verdict.operation else ""
        return any(_covers(entry, request, operation) for entry in self._untrusted)

    def is_untrusted_tool(self, name: str) -> bool:
        return any(glob(pattern, name) for entry in self._untrusted for pattern in entry.tool)

    def stance(self, request: Request, verdict: Verdict) -> Question:
        """What the rule or the tool says of itself."""
        own = self._tools.get(request.target.path.rpartition("/")[2]) if is_call(request) else verdict.rule
        stances = [own, *(step.verdict.rule for step in verdict.steps)]
        return Question(
            writes=bool(verdict.operation and verdict.operation.write),
            until_untrusted=any(each and each.until_untrusted for each in stances),
            even_if_marked=bool(own and own.even_if_marked),
        )

    def question(self, request: Request, verdict: Verdict, headers: Headers) -> Question:
        """`headers` are the client's own."""
        question = self.stance(request, verdict)
        visits: list[Destination] = []
        if question.writes:
            requests = [request, *(step.request for step in verdict.steps)]
            places = [Place(each) for sent in requests for each in of_write(sent)]
        elif is_call(request):
            places = [_read(target, bare=True) for target in urls_among_arguments(request)]
        else:
            bare = not request.body.size and all(map(_ORDINARY_HEADER.fullmatch, headers.names()))
            places = [_read(request.target, bare)]
            visits = [_visit(each) for each in of_url(request.target) if each not in self.trusted]
        unnamed = (place for place in dict.fromkeys(places) if place.destination not in self.trusted)
        return replace(question, places=tuple(unnamed), visits=tuple(visits))

    def exposure(self, question: Question, memory: Memory) -> Exposure:
        unexposed = Exposure(even_if_marked=question.even_if_marked)
        open_places = (it for it in question.places if not any(each in memory for each in it.excuses))
        suspects = {it.destination: by for it in open_places if (by := self.named_by(it, memory))}
        if suspects:
            destination, by = next(iter(suspects.items()))
            evidence = memory[by]
            assert evidence
            why = _why(destination if by is TOO_MANY else by, evidence.page, by is TOO_MANY, question.writes)
            others = f" So did {len(suspects) - 1:,} more of its destinations." if len(suspects) > 1 else ""
            listed = replace(evidence, destinations=tuple(map(str, suspects)))
            return replace(unexposed, why=self._redact(why) + others, evidence=listed)
        if question.until_untrusted and (evidence := memory.get(ANYTHING)):
            why = f"It is allowed only until the run reads untrusted text, such as {evidence.page}."
            return replace(unexposed, why=why, evidence=evidence)
        return unexposed

    def named_by(self, place: Place, memory: Memory) -> Destination | None:
        """The entry in the run's memory by which untrusted text named this place first."""
        for each in with_parents(place.destination):
            if each in self.trusted:
                break
            if memory.get(each):
                return each
            if each == place.destination and each in memory:
                return None
        return TOO_MANY if TOO_MANY in memory else None

    def follows_strangers(self, question: Question, memory: Memory) -> bool:
        """Whether a read goes to a host that only untrusted text named, whose own text is no better."""
        unvisited = (place for place in question.places if _visit(place.destination) not in memory)
        return not question.writes and any(self.named_by(place, memory) for place in unvisited)


def _check_operations(policy: Policy) -> None:
    """A misspelt one would leave its text trusted."""
    for pattern in (each for entry in policy.screens.results.untrusted for each in entry.operation):
        names = sorted(Services(policy.services).names)
        if not any(glob(pattern, name) for name in names):
            problem = f"no operation is named '{pattern}'. {suggest(pattern, names)}"
            raise PolicyError(f"screens.results.untrusted: {problem}")


def _read(target: Target, bare: bool) -> Place:
    """A `bare` read carries nothing but its URL."""
    place = host(target.host)
    as_written = [link(target), *([place] if target.resource in _ALWAYS_THERE else [])] if bare else []
    return Place(place, (_visit(place), *as_written))


def _visit(destination: Destination) -> Destination:
    """Having read from a host is no reason to write to it."""
    return Destination(Sort.VISIT, destination.name) if destination.sort is Sort.HOST else destination


def _why(destination: Destination, page: str, unknown: bool, writes: bool) -> str:
    shown = printable(shorten(str(destination), 120))
    if unknown:
        return f"The {shown} may be from {page}, which named more destinations than can be remembered."
    added = "" if writes else " This read adds to the link as it was written."
    return f"The {shown} first appeared in {page}, which strangers can write.{added}"


def _covers(entry: Untrusted, request: Request, operation: str) -> bool:
    if entry.tool:
        return any(glob(pattern, name) for name in _tools_of(request, operation) for pattern in entry.tool)
    return (
        (not entry.host or request.target.host in HostSet(entry.host))
        and (not entry.operation or any(glob(pattern, operation) for pattern in entry.operation))
        and match_path(entry.path, normal_path(request.target.path), loosely=True) is not None
    )


def _tools_of(request: Request, operation: str) -> Iterator[str]:
    """The HTTP tool that a request is made for, or the tools that it calls on an MCP server."""
    if request.tool:
        yield request.tool
    if operation.startswith("mcp."):
        yield from (Content(request).body or {}).get("params.name", [])
