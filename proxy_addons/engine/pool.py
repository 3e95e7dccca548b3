"""Connections to origins: dialled only at cleared addresses, and reused while those stay cleared."""

import asyncio
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mitmproxy.proxy.context import Context

from proxy_addons.engine.budgets import Share
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.flow import Clearance
from proxy_addons.engine.origin import Origin
from proxy_addons.model.verdict import Reason, Stop, Verdict

if TYPE_CHECKING:
    from proxy_addons.runtime.config import Config

MAX_IDLE, IDLE_SECONDS = 4, 50
MAX_SPARE, SPARE_SECONDS = 64, 15
HEAD_START = 0.3
"""How long an address has to answer before the next one is tried beside it."""


class Spares:
    """What clients leave behind, for the same agent's next command to read over."""

    def __init__(self) -> None:
        self._timers: dict[Origin, asyncio.TimerHandle] = {}

    def keep(self, origin: Origin) -> None:
        self._timers[origin] = origin.loop.call_later(SPARE_SECONDS, self._drop, origin)
        if len(self._timers) > MAX_SPARE:
            self._drop(next(iter(self._timers)))

    def take(self, clearance: Clearance, config: "Config") -> Origin | None:
        if origin := _fitting(reversed(self._timers), clearance, config):
            self._timers.pop(origin).cancel()
        return origin

    def _drop(self, origin: Origin) -> None:
        self._timers.pop(origin).cancel()
        origin.close()


class Origins:
    """The connections of one client."""

    def __init__(self, hooks: Dispatcher, context: Context, spares: Spares) -> None:
        self._hooks, self._context, self._spares = hooks, context, spares
        self._idle: list[Origin] = []

    def reuse(self, clearance: Clearance, config: "Config") -> Origin | None:
        """A write takes no spare: if that had died, nobody could say whether the write arrived."""
        if origin := _fitting(self._idle, clearance, config):
            self._idle.remove(origin)
            return origin
        return self._spares.take(clearance, config) if clearance.repeatable else None

    async def dial(self, clearance: Clearance, config: "Config", share: Share) -> Origin:
        """The first address to connect wins, as in RFC 8305."""
        waiting = list(clearance.addresses)
        attempts: dict[asyncio.Task[Verdict | None], Origin] = {}
        failures = []
        try:
            while waiting or attempts:
                if waiting:
                    if not share.make_room(1):
                        raise share.connections.refusal()
                    address = waiting.pop(0)
                    origin = Origin(self._hooks, self._context, clearance.request, address, config, share)
                    attempts[asyncio.create_task(origin.connect())] = origin
                patience = HEAD_START if waiting else None
                done, _ = await asyncio.wait(attempts, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    if (failure := task.result()) is None:
                        return attempts.pop(task)
                    failures.append(failure)
                    attempts.pop(task).close()
        finally:
            for task, origin in attempts.items():
                task.cancel()
                origin.close()
        raise Stop(max(failures, key=lambda failure: failure.reason is Reason.TLS))

    async def give_back(self, origin: Origin) -> None:
        origin.release()
        await origin.skip_arrived()
        if not origin.idle:
            origin.close()
            return
        origin.rest(spare=True)
        self._idle.append(origin)
        if len(self._idle) > MAX_IDLE:
            self._idle.pop(0).close()

    def close(self) -> None:
        while self._idle:
            self._spares.keep(self._idle.pop())


def _fitting(origins: Iterable[Origin], clearance: Clearance, config: "Config") -> Origin | None:
    request, oldest = clearance.request, time.monotonic() - IDLE_SECONDS
    wanted = request.principal, request.target.origin
    for origin in origins:
        cleared = origin.address in clearance.addresses and origin.config is config
        if cleared and origin.serves == wanted and origin.idle and origin.last_used > oldest:
            return origin
    return None
