"""The names in /etc/hosts, where Docker's `extra_hosts` and Kubernetes' `hostAliases` go."""

import ipaddress
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

PATH = Path("/etc/hosts")


def listed_addresses(host: str) -> tuple[str, ...]:
    try:
        status = PATH.stat()
        return tuple(_read(status.st_ino, status.st_mtime_ns, status.st_size).get(host, ()))
    except OSError:
        return ()


@lru_cache(1)
def _read(*_version: int) -> dict[str, list[str]]:
    found = defaultdict(list)
    for line in PATH.read_text("utf-8-sig", errors="replace").lower().splitlines():
        with suppress(ValueError):
            first, *names = line.partition("#")[0].split()
            address = str(ipaddress.ip_address(first.partition("%")[0]))
            for name in names:
                found[name.removesuffix(".")].append(address)
    return found
