"""Limits an agent's requests, and the reads that a rule allows.

Counts are kept here and shared through the store in the background, so no read waits on the database.
Writes past a rule's rate are counted exactly, by the store.
"""

import asyncio
import time
from collections import Counter
from contextlib import suppress

from proxy_addons.decision.streams import is_model_call
from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import Message
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.policy.values import PerPeriod
from proxy_addons.runtime.async_store import AsyncStore

SHARE_SECONDS = 0.5


class Rates:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._totals: Counter[str] = Counter()
        self._unshared: Counter[str] = Counter()
        self._ends: dict[str, float] = {}

    def requestheaders(self, flow: Flow) -> None:
        agent = flow.config.directory.agents.get(flow.principal.agent)
        if agent and agent.rate:
            self._count(f"agent {agent.name}", agent.rate)

    def request(self, flow: Flow) -> None:
        rule = flow.verdict.rule
        if rule and rule.rate and flow.verdict.allowed and not flow.writes:
            self._count(f"rule '{rule.name}' for agent {flow.principal.agent}", rule.rate)

    def message(self, flow: Flow, message: Message) -> None:
        if message.outward and is_model_call(flow.verdict):
            self.requestheaders(flow)
            self.request(flow)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(SHARE_SECONDS)
            for key in [key for key, end in self._ends.items() if end < time.time()]:
                del self._ends[key], self._totals[key], self._unshared[key]
            if self._ends:
                with suppress(Stop):
                    await self._share()

    def _count(self, subject: str, rate: PerPeriod) -> None:
        now = time.time()
        end = (now // rate.seconds + 1) * rate.seconds
        key = f"{subject} until {end}"
        self._ends[key] = end
        if self._totals[key] + self._unshared[key] >= rate.times:
            limit = f"{rate.times:,} requests in {rate.seconds:g} seconds"
            advice = f"Wait {end - now + 0.5:.0f} seconds."
            raise Stop(
                refuse(
                    Reason.RATE_LIMIT, f"The request is refused: {subject} is limited to {limit}. {advice}"
                )
            )
        self._unshared[key] += 1

    async def _share(self) -> None:
        deltas = {key: self._unshared[key] for key in self._ends}
        totals = await self._store.call(
            "", self._store.blocking.counters.add, deltas, max(self._ends.values())
        )
        self._unshared.subtract(deltas)
        self._totals |= Counter(totals)
