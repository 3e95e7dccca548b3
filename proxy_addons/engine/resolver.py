"""/etc/hosts, and then A and AAAA lookups, with a bounded cache that honours TTLs."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import dns.asyncresolver
import dns.exception
import dns.nameserver
import dns.resolver

from proxy_addons.engine.hosts_file import listed_addresses
from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.policy.hosts import as_address
from proxy_addons.policy.network import split_endpoint
from proxy_addons.telemetry import metrics

CACHE_SIZE = 10_000
LONGEST_TTL = 3600
RETRY_FAILED_AFTER = 30
"""How long one family's addresses are used alone, after the other's lookup failed."""


class _Records(NamedTuple):
    addresses: tuple[str, ...]
    ttl: float
    timed_out: bool = False


class Resolver:
    def __init__(self, nameservers: Sequence[str], timeout: float) -> None:
        """Raises ValueError when there is no nameserver to ask."""
        try:
            self._resolver = dns.asyncresolver.Resolver(configure=not nameservers)
        except dns.resolver.NoResolverConfiguration:
            raise ValueError("this machine has no nameserver, so the policy must name one") from None
        if nameservers:
            endpoints = (split_endpoint(server, 53) for server in nameservers)
            self._resolver.nameservers = [dns.nameserver.Do53Nameserver(*endpoint) for endpoint in endpoints]
        self._resolver.lifetime = timeout
        self._cache: OrderedDict[str, tuple[float, tuple[str, ...]]] = OrderedDict()
        self._under_way: dict[str, asyncio.Task[_Records]] = {}

    async def resolve(self, host: str) -> tuple[str, ...]:
        """Every address found, IPv4 and IPv6 alternating. Raises `Stop` if there is none."""
        if as_address(host):
            return (host,)
        if host == "localhost" or host.endswith(".localhost"):
            return ("127.0.0.1", "::1")
        if listed := listed_addresses(host):
            return listed
        expires, addresses = self._cache.get(host, (0, ()))
        if expires > time.monotonic():
            self._cache.move_to_end(host)
            metrics.DNS_CACHED.inc()
            return addresses
        if host not in self._under_way:
            self._under_way[host] = asyncio.create_task(self._look_up(host))
        found = await asyncio.shield(self._under_way[host])
        if found.addresses:
            return found.addresses
        if found.timed_out:
            raise Stop(fail(Reason.TIMEOUT, f"The lookup of {host} timed out. Try again later."))
        raise Stop(fail(Reason.DNS, f"No address was found for {host}. Check its spelling."))

    async def _look_up(self, host: str) -> _Records:
        try:
            with metrics.DNS_SECONDS.time():
                four, six = await asyncio.gather(self._ask(host, "A"), self._ask(host, "AAAA"))
        finally:
            del self._under_way[host]
        addresses = tuple(filter(None, chain.from_iterable(zip_longest(four.addresses, six.addresses))))
        found = _Records(addresses, min(four.ttl, six.ttl, LONGEST_TTL), four.timed_out or six.timed_out)
        metrics.DNS_LOOKUPS.labels("found" if addresses else "failed").inc()
        if addresses:
            self._cache[host] = (time.monotonic() + found.ttl, addresses)
            if len(self._cache) > CACHE_SIZE:
                self._cache.popitem(last=False)
        return found

    async def _ask(self, host: str, kind: str) -> _Records:
        try:
            answer = await self._resolver.resolve(
                host, kind, search="." not in host, raise_on_no_answer=False
            )
        except (dns.exception.DNSException, OSError) as error:
            return _Records((), RETRY_FAILED_AFTER, isinstance(error, dns.exception.Timeout))
        return _Records(tuple(record.address for record in answer), answer.chaining_result.minimum_ttl)
