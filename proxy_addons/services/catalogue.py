"""The built-in services with the policy's own laid over them, and the operation that a request is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.readings import SAFE_METHODS, Reading
from proxy_addons.model.request import NO_BODY, Request
from proxy_addons.model.verdict import Operation
from proxy_addons.policy.hosts import HostSet, as_address, patterns_for
from proxy_addons.policy.loader import PolicyError
from proxy_addons.policy.services import Catalogue, Endpoint, Parser, Service
from proxy_addons.policy.values import suggest
from proxy_addons.services.describing import PLAIN_READ, PLAIN_WRITE, describe, plain
from proxy_addons.services.listed import is_listed
from proxy_addons.services.parsed import Facts, Parsed
from proxy_addons.services.parsers import PARSERS
from proxy_addons.services.patterns import Match, glob, match_condition, match_path

_GIT = ("git-fetch", "git-push", "git-lfs")


@dataclass(frozen=True, slots=True)
class Meaning:
    operation: Operation
    facts: Facts | None
    """None if the body could not be parsed."""


@cache
def builtin() -> tuple[Service, ...]:
    files = sorted(Path(__file__).with_name("builtin").glob("*.yaml"))
    # Our own files need none of the policy loader's care, and libyaml reads them ten times as fast.
    documents = (yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in files)
    return tuple(service for document in documents for service in Catalogue.model_validate(document).services)


def in_force(own: Sequence[Service]) -> list[Service]:
    """A service with a built-in name adds its hosts to that one's, and its operations ahead of that one's."""
    others = {service.name: service for service in builtin()}
    merged = []
    for service in own:
        if base := others.pop(service.name, None):
            both = {"hosts": base.hosts + service.hosts, "operations": service.operations + base.operations}
            both |= {"base_paths": service.base_paths + base.base_paths} if base.base_paths else {}
            service = service.model_copy(update=both)
        elif not (service.hosts and service.operations):
            problem = f"'{service.name}' is not built in, so it needs hosts and operations"
            raise PolicyError(f"services: {problem}. {suggest(service.name, others)}")
        merged.append(service)
    return [service for service in [*merged, *others.values()] if service.enabled]


class Candidate(NamedTuple):
    """An operation whose host, method and path a request has."""

    name: str
    endpoint: Endpoint
    reading: Reading
    """Without its service's base path."""
    captured: dict[str, str]


class Services:
    def __init__(self, own: Sequence[Service]) -> None:
        self._by_host: dict[str, list[tuple[int, Service]]] = defaultdict(list)
        self.names = {PLAIN_READ, PLAIN_WRITE}
        services = in_force(own)
        self._own = {service.name for service in own}
        # Those for any host go first, so that a push is a push wherever it goes.
        ranked = sorted([*services, *_for_any_host(services)], key=lambda service: "*" not in service.hosts)
        for rank, service in enumerate(ranked):
            self.names |= {f"{service.name}.{endpoint.name}" for endpoint in service.operations}
            for host in service.hosts:
                self._by_host[host].append((rank, service))
        forges = (it for it in services if any(endpoint.parser in _GIT for endpoint in it.operations))
        self._forges = HostSet([host for service in forges for host in service.hosts if host != "*"])
        self._endpoints = lru_cache(4096)(self._find_endpoints)

    def may_know(self, host: str, reading: Reading) -> bool:
        return any(self.candidates(host, reading))

    def is_forge(self, host: str) -> bool:
        """Whether the host is named as a git server. Any other must show itself to be one."""
        return host in self._forges

    def parses(self, host: str, parser: Parser) -> bool:
        return any(endpoint.parser == parser for _, endpoint in self._endpoints(host, "POST"))

    def meaning(self, content: Content, reading: Reading) -> Meaning:
        for name, endpoint, within, captured in self.candidates(content.request.target.host, reading):
            if not _has_fields(endpoint, content):
                continue
            if endpoint.listed and not is_listed(endpoint.listed, content, within):
                continue
            if endpoint.read and endpoint.parser in _GIT and not self._speaks_git(content.request):
                continue
            parsed, problem = _parse(endpoint, content)
            facts = parsed.facts if parsed else None
            if any((facts or {}).get(fact) != [value] for fact, value in endpoint.facts.items()):
                continue
            if not endpoint.read or (parsed and parsed.reads):
                operation = describe(name, endpoint, content, reading, captured, facts)
                if problem and endpoint.inference:
                    call = f"model call to {content.request.target.host}"
                    operation = replace(
                        operation, summary=f"{call}: {problem}, so its body was not understood"
                    )
                return Meaning(operation, facts)
        return Meaning(plain(content, reading), {})

    def possible(self, content: Content, reading: Reading, known_as: str | None) -> list[Meaning]:
        """What a request may mean whose query, headers and body are lost. `known_as` is what it was named."""
        meanings = []
        for name, endpoint, _, captured in self.candidates(content.request.target.host, reading):
            facts: Facts | None = None if endpoint.parser else {}
            meanings.append(Meaning(describe(name, endpoint, content, reading, captured, facts), facts))
            by_parser = endpoint.facts or (endpoint.read and endpoint.parser)
            if not (by_parser or endpoint.listed or endpoint.query or endpoint.body):
                break
        else:
            meanings.append(Meaning(plain(Content(replace(content.request, body=NO_BODY)), reading), {}))
        if any(it.operation.name.partition(".")[0] in self._own for it in meanings):
            return meanings  # it may have been named under other definitions
        return [it for it in meanings if it.operation.name == known_as] or meanings

    def candidates(self, host: str, reading: Reading) -> Iterator[Candidate]:
        for service, endpoint in self._endpoints(host, reading.method):
            within = _below(service.base_paths, reading) if service.base_paths else reading
            if (captured := match_path(endpoint.path, within.path, loosely=not endpoint.read)) is not None:
                yield Candidate(f"{service.name}.{endpoint.name}", endpoint, within, captured)

    def _speaks_git(self, request: Request) -> bool:
        return request.to_git_server or self.is_forge(request.target.host)

    def _find_endpoints(self, host: str, method: str) -> list[tuple[Service, Endpoint]]:
        patterns = (
            [it for it in self._by_host if host in HostSet([it])] if as_address(host) else patterns_for(host)
        )
        services = dict(entry for pattern in patterns for entry in self._by_host.get(pattern, ()))
        return [
            (service, endpoint)
            for _, service in sorted(services.items())
            for endpoint in service.operations
            if _takes(endpoint, method) and any(glob(pattern, host) for pattern in endpoint.host or "*")
        ]


def _for_any_host(services: Sequence[Service]) -> Iterator[Service]:
    for service in services:
        if anywhere := tuple(endpoint for endpoint in service.operations if endpoint.any_host):
            yield service.model_copy(update={"hosts": ("*",), "operations": anywhere})


def _below(base_paths: Sequence[str], reading: Reading) -> Reading:
    for base in (path.removesuffix("/") for path in base_paths):
        if reading.path.startswith(f"{base}/"):
            return Reading(reading.method, reading.path.removeprefix(base))
    return reading


def _takes(endpoint: Endpoint, method: str) -> bool:
    if endpoint.methods:
        return method in endpoint.methods
    return method == "POST" if endpoint.read else method not in SAFE_METHODS


def _has_fields(endpoint: Endpoint, content: Content) -> bool:
    found = [match_condition(it, content.query.get(key, [])) for key, it in endpoint.query.items()]
    found += [match_condition(it, content.values(f"body.{key}")) for key, it in endpoint.body.items()]
    return all(each is Match.YES for each in found)


def _parse(endpoint: Endpoint, content: Content) -> tuple[Parsed | None, str]:
    try:
        return PARSERS[endpoint.parser](content) if endpoint.parser else Parsed(endpoint.read), ""
    except Unreadable as error:
        return None, str(error)
