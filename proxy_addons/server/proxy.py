"""The proxy of one process: the engine, the addons, and the tasks that serve them."""

import asyncio
import gc
import socket
from contextlib import suppress
from typing import NamedTuple

from proxy_addons.engine.budgets import Shares
from proxy_addons.engine.core import Engine
from proxy_addons.engine.reclaiming import reclaim
from proxy_addons.engine.tls import Tls
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.config import CurrentConfig
from proxy_addons.runtime.store import Store
from proxy_addons.server.chain import chain
from proxy_addons.server.options import ServerOptions
from proxy_addons.server.sender import Sender
from proxy_addons.server.tasks import keep_running


class Listeners(NamedTuple):
    proxy: socket.socket
    transparent: socket.socket | None


class Proxy:
    def __init__(
        self, options: ServerOptions, current: CurrentConfig, blocking: Store, listeners: Listeners
    ) -> None:
        authority = options.open_authority()
        self.ready = False
        self._tls = options.open_tls()
        self._reloaded = asyncio.Event()
        self._scripts = current.config.scripts
        self._current, self._listeners = current, listeners
        shares = Shares(lambda: current.policy.budgets, options.state)
        self._store = AsyncStore(blocking, shares)
        self._engine = Engine(current, shares)
        self._addons = chain(self._store, current, authority.pem, options.own_ports, self._engine.send)
        self._engine.add(*self._addons, Tls(authority, lambda: current.config.origin_tls))

    def drafts_changed(self) -> None:
        self._store.poke()

    def reloaded(self) -> None:
        self._reloaded.set()

    async def run(self, stop: asyncio.Event) -> None:
        sender = Sender(self._engine, self._store, self._current)
        sending = keep_running(sender.run)
        chores = [keep_running(addon.run) for addon in self._addons if hasattr(addon, "run")]
        chores += (
            keep_running(self._store.watch),
            keep_running(reclaim),
            keep_running(self._swap_scripts),
        )
        await self._scripts.announce("running")
        await self._engine.listen(self._listeners.proxy, tls=self._tls.current if self._tls else None)
        if self._listeners.transparent:
            await self._engine.listen(self._listeners.transparent, transparent=True)
        gc.freeze()
        self.ready = True
        await stop.wait()
        sender.stop()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._current.policy.timeouts.drain):
                await self._engine.drain()
                await sending
                await self._store.settle()
        for chore in chores:
            chore.cancel()
        await self._scripts.announce("done")

    async def _swap_scripts(self) -> None:
        while await self._reloaded.wait():
            self._reloaded.clear()
            replaced, self._scripts = self._scripts, self._current.config.scripts
            if replaced is not self._scripts:
                await replaced.announce("done")
                await self._scripts.announce("running")
