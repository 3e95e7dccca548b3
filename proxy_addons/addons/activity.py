"""Notes the hosts that agents read, and how their writes were answered.

Both are kept here and stored in the background, so no request waits on the database for them.
"""

import asyncio
from collections import Counter
from contextlib import suppress

from proxy_addons.addons.holds import ENTRY
from proxy_addons.engine.flow import Flow
from proxy_addons.model.verdict import Stop
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.store.database import StoreUnavailable

STORE_SECONDS = 1
MOST_UNSTORED = 1000
OTHER_HOSTS = "(other hosts)"


class Activity:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._reads: Counter[tuple[str, str]] = Counter()
        self._statuses: dict[int, int] = {}

    def request(self, flow: Flow) -> None:
        if flow.clearance and not flow.writes:
            agent, host = flow.principal.name, flow.egress.target.host
            has_room = len(self._reads) < MOST_UNSTORED or (agent, host) in self._reads
            self._reads[agent, host if has_room else OTHER_HOSTS] += 1

    def responseheaders(self, flow: Flow) -> None:
        if flow.origin_status and (entry := flow.metadata.pop(ENTRY, None)):
            self._statuses[entry] = flow.origin_status

    async def run(self) -> None:
        add = self._store.blocking.activity.add
        try:
            while True:
                await asyncio.sleep(STORE_SECONDS)
                if self._reads or self._statuses:
                    reads, statuses = self._reads, self._statuses
                    self._reads, self._statuses = Counter(), {}
                    try:
                        await self._store.call(__name__, add, reads, statuses)
                    except Stop:
                        self._reads += reads
                        self._statuses |= statuses
        finally:
            if self._reads or self._statuses:
                with suppress(StoreUnavailable):
                    add(self._reads, self._statuses)
