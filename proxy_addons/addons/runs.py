"""Recognises a run by its login, and gives its requests the policy as it applies to that run."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from mitmproxy import connection

from proxy_addons.addons.identity import credentials_of
from proxy_addons.agent_api.runs import is_about_own_run
from proxy_addons.decision.preset import branches_made
from proxy_addons.engine.flow import Flow, Source
from proxy_addons.model.principal import RUN_LOGIN
from proxy_addons.model.request import Request, read_basic
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.policy.runs import Run
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.config import Config

FRESH_SECONDS = 2
"""Reads go by what was known this long ago. Other requests ask the store."""
MOST_KNOWN = 256

_OVER = refuse(
    Reason.UNKNOWN_AGENT, "This run has ended, or its login is wrong. Ask the user to start another."
)


@dataclass
class _Known:
    run: Run
    seen_at: float
    base: Config
    config: Config


class Runs:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._known: OrderedDict[str, _Known] = OrderedDict()
        self._introduced: WeakKeyDictionary[connection.Client, str] = WeakKeyDictionary()

    async def http_connect(self, flow: Flow) -> None:
        """A wrong login is left to the request inside, whose answer the client shows."""
        if password := self._password(flow):
            await self._recognise(flow, password)

    async def requestheaders(self, flow: Flow) -> None:
        if not (password := self._password(flow)):
            return
        if not await self._recognise(flow, password):
            raise Stop(_OVER)
        if is_about_own_run(flow):
            self._introduced[flow.client_conn] = password

    async def request(self, flow: Flow) -> None:
        """A draft needs its run's keys, even after the run has ended."""
        if flow.source is Source.DRAFT and flow.principal.run and not flow.config.run:
            name = flow.principal.name
            if run := await self._store.call(name, self._store.blocking.runs.named, name):
                flow.config = await asyncio.to_thread(flow.config.for_run, run)

    def _password(self, flow: Flow) -> str | None:
        """A connection that has asked about its run stays that run's, whatever its later requests say."""
        if password := self._introduced.get(flow.client_conn):
            return password
        name, _, password = (read_basic(credentials_of(flow)) or "").partition(":")
        return password if name == RUN_LOGIN else None

    async def _recognise(self, flow: Flow, password: str) -> bool:
        known = self._known.get(password)
        reads = flow.arrival.method in ("GET", "HEAD", "CONNECT")
        if not (
            known and known.base is flow.config and reads and time.time() < known.seen_at + FRESH_SECONDS
        ):
            known = await self._refresh(password, known, flow.config)
        agents = flow.config.directory.agents
        if not known or (agents and known.run.principal.agent not in agents):
            return False
        flow.config = known.config
        flow.egress = Request(flow.egress.method, flow.egress.target, principal=known.run.principal)
        return True

    async def _refresh(self, password: str, known: _Known | None, base: Config) -> _Known | None:
        try:
            asker = known.run.principal.name if known else RUN_LOGIN
            run = await self._store.call(asker, self._store.blocking.runs.by_password, password)
        except Stop:  # reads carry on while the store is down
            if not known:
                raise
            run = known.run
        if not run:
            self._known.pop(password, None)
            return None
        is_current = known and known.run == run and known.base is base
        config = known.config if known and is_current else await asyncio.to_thread(base.for_run, run)
        self._known[password] = known = _Known(run, time.time(), base, config)
        self._known.move_to_end(password)
        if len(self._known) > MOST_KNOWN:
            self._known.popitem(last=False)
        return known


class RunBranches:
    """After a push is admitted, and before it goes, so that the next push already finds its branch noted."""

    def __init__(self, store: AsyncStore) -> None:
        self._store = store

    async def request(self, flow: Flow) -> None:
        if flow.config.run and (refs := branches_made(flow.config.run, flow.egress)):
            name = flow.principal.name
            await self._store.call(name, self._store.blocking.runs.add_branches, name, refs)
