"""Learns which URLs are git repositories, so that a path which only ends like git's does not make a read.

git asks a repository for its refs before it posts anything, and only a git server answers that with git's
own media type. Each worker remembers what it has seen, so fetching goes on while the store is down.
"""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace

from proxy_addons.engine.flow import Flow
from proxy_addons.formats.content import media_type
from proxy_addons.model.verdict import Stop
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.services.repositories import advertised_repository, posted_repository

REMEMBERED = 10_000
REMEMBER_SECONDS = 86400
STORE_PATIENCE = 2


class GitServers:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._seen: OrderedDict[int, float] = OrderedDict()

    async def request(self, flow: Flow) -> None:
        flow.take_edits()
        repository = posted_repository(flow.egress)
        if repository and not flow.config.judge.rulebook.is_forge(flow.egress.target.host):
            shown = self._remembers(repository) or await self._store.call(
                flow.principal.name, self._store.blocking.git_servers.has, repository
            )
            flow.egress = replace(flow.egress, to_git_server=shown)

    async def responseheaders(self, flow: Flow) -> None:
        if flow.head.status_code != 200 or not flow.egress.target.query:
            return
        repository = advertised_repository(flow.egress, media_type(flow.head.headers.get("content-type", "")))
        if not repository or self._remembers(repository):
            return
        if flow.config.judge.rulebook.is_forge(flow.egress.target.host):
            return
        self._seen[hash(repository)] = time.monotonic() + REMEMBER_SECONDS
        if len(self._seen) > REMEMBERED:
            self._seen.popitem(last=False)
        with suppress(Stop, TimeoutError):  # before the answer, since the POST may reach another worker
            async with asyncio.timeout(STORE_PATIENCE):
                await self._store.call(flow.principal.name, self._store.blocking.git_servers.add, repository)

    def _remembers(self, repository: str) -> bool:
        return self._seen.get(hash(repository), 0) > time.monotonic()
