"""Keeps long work off the event loop, and one agent's work from taking every thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from weakref import WeakValueDictionary

from proxy_addons.formats.uploads import may_expand
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.telemetry import metrics

LIGHT_BODY = 8 * 1024
HEAVY_BODY = 1 << 20
LONGEST_WAIT = 60

_BEHIND = refuse(
    Reason.BUDGET,
    f"The request is refused: it waited {LONGEST_WAIT} seconds for the gateway to read this agent's other"
    " bodies. Send fewer large ones at once.",
)


class Lane:
    """Threads on which each agent has one job at a time, so agents with work waiting take turns."""

    def __init__(self, threads: int, name: str, patience: float | None = LONGEST_WAIT) -> None:
        self._threads, self._patience = ThreadPoolExecutor(threads, name), patience
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run[T](self, agent: str, job: Callable[[], T]) -> T:
        """Raises `Stop` if the agent's earlier jobs take too long."""
        turn = self._turns.setdefault(agent, asyncio.Lock())
        try:
            async with asyncio.timeout(self._patience):
                await turn.acquire()
        except TimeoutError:
            metrics.OVER_BUDGET.labels("parsing").inc()
            raise Stop(_BEHIND) from None
        # A thread can't be stopped, so the turn ends with the job even if the client hangs up first.
        running = asyncio.get_running_loop().run_in_executor(self._threads, job)
        running.add_done_callback(lambda _: turn.release())
        return await asyncio.shield(running)


_ORDINARY = Lane(4, "read")
_HEAVY = Lane(2, "read-heavy")  # few, because parsing takes many times a body's size in memory
RESPONSES = Lane(4, "scan", patience=None)


async def off_loop_if_large[T](function: Callable[[Request], T], request: Request) -> T:
    """Call a function that reads the body, off the event loop unless that is sure to be quick."""
    light = request.body.size <= LIGHT_BODY and not _is_compressed(request)
    if light and not may_expand(request):
        return function(request)
    return await off_loop(partial(function, request), request)


async def off_loop[T](job: Callable[[], T], request: Request) -> T:
    heavy = request.body.size >= HEAVY_BODY or _is_compressed(request)
    return await (_HEAVY if heavy else _ORDINARY).run(request.principal.agent, job)


def _is_compressed(request: Request) -> bool:
    return "content-encoding" in request.headers or request.headers.get("grpc-encoding") not in (
        "",
        "identity",
    )
