"""Several proxies in processes of their own, restarted when they die."""

import asyncio
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from prometheus_client import CollectorRegistry, multiprocess

from proxy_addons.policy import Policy, PolicyError
from proxy_addons.runtime.config import Config, CurrentConfig
from proxy_addons.server.options import ServerOptions
from proxy_addons.server.proxy import Listeners, Proxy
from proxy_addons.server.tasks import readable, run_loop
from proxy_addons.telemetry.log import log

RESTART_DELAY = 0.5

# What a worker is told, besides a new policy.
_DRAFTS_CHANGED, _STOP = "drafts changed", "stop"

_spawn = multiprocessing.get_context("spawn")


class Workers:
    """Each keeps its listening socket across restarts, so connections wait for it and are not refused."""

    def __init__(
        self, options: ServerOptions, current: CurrentConfig, listeners: Sequence[Listeners]
    ) -> None:
        self._options, self._current, self._listeners = options, current, listeners
        self._pipes: set[Connection] = set()
        self._started = 0
        self._metrics = tempfile.TemporaryDirectory(prefix="metrics-", dir=options.state)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = self._metrics.name
        self.registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]

    @property
    def ready(self) -> bool:
        return self._started >= len(self._listeners)

    def drafts_changed(self) -> None:
        self._tell(_DRAFTS_CHANGED)

    def reloaded(self) -> None:
        self._tell(self._current.policy)

    async def run(self, stop: asyncio.Event) -> None:
        with self._metrics:
            keepers = asyncio.gather(*(self._keep_one(listeners, stop) for listeners in self._listeners))
            await stop.wait()
            self._tell(_STOP)
            for listener in filter(None, (each for pair in self._listeners for each in pair)):
                listener.close()
            await keepers

    def _tell(self, news: object) -> None:
        for pipe in self._pipes:
            with suppress(OSError):
                pipe.send(news)

    async def _keep_one(self, listeners: Listeners, stop: asyncio.Event) -> None:
        while not stop.is_set():
            ours, theirs = _spawn.Pipe()
            process = _spawn.Process(
                target=_work, args=(self._options, self._current.policy, listeners, theirs)
            )
            process.start()
            theirs.close()
            self._pipes.add(ours)
            await readable(ours.fileno())
            with suppress(EOFError, OSError):
                self._started += ours.recv()
            await readable(process.sentinel)
            process.join()
            self._pipes.discard(ours)
            multiprocess.mark_process_dead(process.pid)  # type: ignore[no-untyped-call]
            if not stop.is_set():
                log("worker_died", pid=process.pid, exit=process.exitcode)
                await asyncio.sleep(RESTART_DELAY)


def _work(options: ServerOptions, policy: Policy, listeners: Listeners, parent: Connection) -> None:
    """A worker takes its orders from its parent alone, and drains when the parent is gone."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)

    async def main() -> None:
        current, stop = CurrentConfig(Config(policy)), asyncio.Event()
        proxy = Proxy(options, current, options.open_store(), listeners)
        serving = asyncio.create_task(proxy.run(stop))
        parent.send(1)
        with suppress(EOFError, OSError):
            while (news := await _next_news(parent)) != _STOP:
                if isinstance(news, Policy):
                    await _reload(current, news)
                    proxy.reloaded()
                proxy.drafts_changed()
        stop.set()
        await serving

    run_loop(main())


async def _next_news(parent: Connection) -> object:
    await readable(parent.fileno())
    return parent.recv()


async def _reload(current: CurrentConfig, policy: Policy) -> None:
    try:
        current.config = await asyncio.to_thread(Config, policy)
    except PolicyError as error:
        log("policy_rejected", problem=str(error))
