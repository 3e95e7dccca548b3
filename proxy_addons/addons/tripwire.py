"""Reads responses for planted instructions. The agent is marked before it gets the text that trips."""

import asyncio
import re
from contextlib import suppress
from functools import partial

from proxy_addons.agent_api.replies import shown_url
from proxy_addons.engine.budgets import Lease
from proxy_addons.engine.flow import Flow, Source
from proxy_addons.formats.protobuf import strings_in
from proxy_addons.model.request import Message
from proxy_addons.model.verdict import Stop
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.threads import RESPONSES
from proxy_addons.screens.results import Trip
from proxy_addons.screens.streams import Scan
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import log

LIGHT_CHUNK = 16 * 1024
"""Up to this size, scanning costs less than the trip to a thread."""

_INSTALLERS = re.compile(
    r"(pip|uv|poetry|pdm|conda|mamba|libmamba|npm|pnpm|yarn|cargo|bundler|composer|apache-maven|gradle|nuget"
    r"|debian apt|libdnf)\b",
    re.IGNORECASE,
)


class Tripwire:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store

    async def responseheaders(self, flow: Flow) -> None:
        config = flow.config
        if flow.source is Source.LOOKUP:  # the agent never sees the answer
            return
        bodiless = flow.egress.method == "HEAD" or flow.head.status_code in (204, 304)
        if bodiless or config.screens.results.mode_for(flow.egress.target.host) == "off":
            return
        if why := _exemption(flow):
            metrics.UNSCANNED.labels(why).inc()
            return
        watched = flow.metadata["tripwire"] = _Watched(flow, self._store)
        if flow.in_messages:
            return
        flow.reader = watched
        if _can_wait(flow, config.policy.screens.results.read_ahead):
            await watched.read_ahead()
        if watched.tripped:
            flow.head.headers["Holdgate-Flag"] = "injection"

    async def message(self, flow: Flow, message: Message) -> None:
        if (watched := flow.metadata.get("tripwire")) and not message.outward:
            await watched.inspect_message(message)


def _exemption(flow: Flow) -> str | None:
    if flow.verdict.operation and flow.verdict.operation.inference:
        return "model_call"  # the agent's own words
    return "installer" if _INSTALLERS.match(flow.egress.headers.get("user-agent")) else None


def _can_wait(flow: Flow, most: int) -> bool:
    headers = flow.head.headers
    is_events = "event-stream" in headers.get("content-type", "").lower()
    return not is_events and int(headers.get("content-length") or 0) <= most


class _Watched:
    def __init__(self, flow: Flow, store: AsyncStore) -> None:
        config = flow.config
        self.tripped = False
        self._flow, self._source, self._config, self._store = flow, flow.reader, config, store
        self._settings = config.policy.screens.results
        kind, coding = (flow.head.headers.get(name, "") for name in ("content-type", "content-encoding"))
        self._scan = Scan(config.screens.results, kind, coding, self._settings.scan_limit)
        self._light = 0 if coding or self._settings.classify else LIGHT_CHUNK
        self._ahead = b""
        self._counted = False

    async def read_ahead(self) -> None:
        """Scan the start of the body while the head can still say what was found, memory allowing."""
        ahead, memory = bytearray(), self._store.shares.of(self._flow.principal.agent).memory
        with Lease(memory) as held:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._settings.read_ahead_for):
                    while len(ahead) < self._settings.read_ahead and (data := await self._source.read()):
                        ahead += data
                        held.resize(2 * len(ahead), force=True)
                        if not self._scan.wants(data) or memory.used > memory.left:
                            break
            self._ahead = await self._inspected(bytes(ahead))

    async def read(self) -> bytes:
        ahead, self._ahead = self._ahead, b""
        return ahead or await self._inspected(await self._source.read())

    async def inspect_message(self, message: Message) -> None:
        content, kind = message.content, "text/plain" if message.is_text else ""
        if self._flow.origin_status != 101:
            texts = await RESPONSES.run(self._flow.principal.agent, partial(strings_in, content))
            content, kind = "\n\n".join(texts).encode(), "text/plain"
        self._scan = Scan(self._config.screens.results, kind, "", self._settings.scan_limit)
        await self._inspected(content)

    async def _inspected(self, data: bytes) -> bytes:
        if data and self._scan.wants(data) and (trip := await self._fed(data)):
            await self._act_on(trip)
        if self._scan.gap and not self._counted:
            self._counted = True
            metrics.UNSCANNED.labels(self._scan.gap).inc()
        return data

    async def _fed(self, data: bytes) -> Trip | None:
        if len(data) <= self._light:
            return self._scan.feed(data)
        return await RESPONSES.run(self._flow.principal.agent, partial(self._scan.feed, data))

    async def _act_on(self, trip: Trip) -> None:
        """Raises `Stop`, so that the text goes no further, in block mode or if the mark can't be stored."""
        agent, page = self._flow.principal.name, shown_url(self._flow)
        if not self.tripped:
            self.tripped = True
            metrics.FLAGS.inc()
            log("tripwire", agent=agent, url=page, reason=trip.reason, sign=trip.sign)
        if self._config.screens.results.mode_for(self._flow.egress.target.host) == "block":
            raise Stop(trip.verdict("block"))
        await self._store.call(
            agent, self._store.blocking.marks.set, agent, page, trip.excerpt, self._settings.mark_for
        )
