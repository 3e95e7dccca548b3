"""The repositories that a request acts on, as `host/owner/name` in lower case."""

import re

from proxy_addons.formats.readings import Reading
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Operation

_IN_PATH = {
    "git": re.compile(r"(?i)(.*?)(?:\.git)?/(?:git-(?:receive|upload)-pack|info/lfs/.*)/?"),
    "github": re.compile(r"(?i)(?:/api/v3)?/repos(/[^/]+/[^/]+)(?:/.*)?"),
}


def repositories_of(request: Request, reading: Reading, operation: Operation) -> list[str] | None:
    """None if that can't be told."""
    service, host = operation.name.partition(".")[0], request.target.authority
    if service == "github":
        host = host.removeprefix("api.").removeprefix("uploads.")
    if operation.lookup == "github-ids":
        names = request.findings.repositories
        return None if names is None else [f"{host}/{name}".lower() for name in names]
    if service not in _IN_PATH:
        return []
    if found := _IN_PATH[service].fullmatch(reading.path):
        return [f"{host}{found[1]}".lower()]
    return None if reading.path.lower().startswith("/repositories/") else []
