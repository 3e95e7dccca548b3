"""Connections to origins: dialled only at cleared addresses, and reused while those stay cleared."""

import asyncio
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from mitmproxy.proxy.context import Context

from proxy_addons.engine.budgets import Share
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.flow import Clearance
from proxy_addons.engine.origin import Origin
from proxy_addons.engine.tls import HTTP1, HTTP2
from proxy_addons.formats.grpc import is_grpc
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Reason, Stop, Verdict

if TYPE_CHECKING:
    from proxy_addons.runtime.config import Config

MAX_IDLE, IDLE_SECONDS = 32, 50
MAX_SPARE, SPARE_SECONDS = 64, 15
HEAD_START = 0.3
"""How long an address has to answer before the next one is tried beside it."""


class Wanted(NamedTuple):
    clearance: Clearance
    config: "Config"
    share: Share
    offers: tuple[bytes, ...]
    """The versions of HTTP to offer on a new connection, best first."""


class Spares:
    """What clients leave behind, for the same agent's next command to read over."""

    def __init__(self) -> None:
        self._timers: dict[Origin, asyncio.TimerHandle] = {}

    def keep(self, origin: Origin) -> None:
        self._timers[origin] = origin.loop.call_later(SPARE_SECONDS, self._drop, origin)
        if len(self._timers) > MAX_SPARE:
            self._drop(next(iter(self._timers)))

    def take(self, wanted: Wanted) -> Origin | None:
        if origin := _fitting(reversed(self._timers), wanted):
            self._timers.pop(origin).cancel()
        return origin

    def _drop(self, origin: Origin) -> None:
        self._timers.pop(origin).cancel()
        origin.close()


class Origins:
    """The connections of one client. One that speaks HTTP/2 stays listed while it is in use."""

    def __init__(self, hooks: Dispatcher, context: Context, spares: Spares) -> None:
        self._hooks, self._context, self._spares = hooks, context, spares
        self._kept: list[Origin] = []
        self._dialling: dict[str, asyncio.Event] = {}

    async def reuse(self, wanted: Wanted) -> Origin | None:
        """A write takes no spare: if that had died, nobody could say whether the write arrived."""
        origin = _fitting(self._kept, wanted)
        if not origin and (dialling := self._dialling.get(wanted.clearance.request.target.origin)):
            await dialling.wait()  # that connection may have room for this stream too
            origin = _fitting(self._kept, wanted)
        if origin:
            self._kept.remove(origin)
        elif wanted.clearance.repeatable:
            origin = self._spares.take(wanted)
        return origin and self._taken(origin)

    async def dial(self, wanted: Wanted) -> Origin:
        name, done = wanted.clearance.request.target.origin, asyncio.Event()
        self._dialling[name] = done
        try:
            return self._taken(await self._race(wanted))
        except Stop as stop:
            if HTTP2 in wanted.offers or "no application protocol" not in stop.verdict.message:
                raise
            return self._taken(await self._race(wanted._replace(offers=(HTTP2,))))
        finally:
            self._dialling.pop(name, None)
            done.set()

    def give_back(self, origin: Origin) -> None:
        if origin.http2:
            return
        if origin.has_room:
            origin.rest(spare=True)
            self._keep(origin)
        else:
            origin.close()

    def close(self) -> None:
        while self._kept:
            self._spares.keep(self._kept.pop())

    def _taken(self, origin: Origin) -> Origin:
        if origin.http2:
            self._keep(origin)
        return origin

    def _keep(self, origin: Origin) -> None:
        self._kept.append(origin)
        if len(self._kept) > MAX_IDLE:
            oldest = self._kept.pop(0)
            (oldest.http2.leave if oldest.http2 else oldest.close)()

    async def _race(self, wanted: Wanted) -> Origin:
        """The first address to connect wins, as in RFC 8305."""
        waiting = list(wanted.clearance.addresses)
        attempts: dict[asyncio.Task[Verdict | None], Origin] = {}
        failures, share = [], wanted.share
        try:
            while waiting or attempts:
                if waiting:
                    if not share.make_room(1):
                        raise share.connections.refusal()
                    address = waiting.pop(0)
                    origin = Origin(
                        self._hooks,
                        self._context,
                        wanted.clearance.request,
                        address,
                        wanted.config,
                        share,
                        wanted.offers,
                    )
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


def offers_for(request: Request, client_speaks_http2: bool) -> tuple[bytes, ...]:
    """The client's own version comes first. Without TLS, only gRPC can be sure that HTTP/2 is understood."""
    if is_grpc(request.headers.get("content-type")):
        return HTTP2, HTTP1
    mirrored = client_speaks_http2 and request.target.scheme == "https" and "upgrade" not in request.headers
    return (HTTP2, HTTP1) if mirrored else (HTTP1,)


def _fitting(origins: Iterable[Origin], wanted: Wanted) -> Origin | None:
    request, oldest = wanted.clearance.request, time.monotonic() - IDLE_SECONDS
    serving = request.principal, request.target.origin
    for origin in origins:
        cleared = origin.address in wanted.clearance.addresses and origin.config is wanted.config
        if cleared and origin.serves == serving and origin.last_used > oldest and origin.has_room:
            unfit = (
                "upgrade" in request.headers if origin.http2 else is_grpc(request.headers.get("content-type"))
            )
            if not unfit:
                return origin
    return None
