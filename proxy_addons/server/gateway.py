"""The main process: the admin server, housekeeping, signals, and one proxy or several workers."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from prometheus_client import generate_latest

from proxy_addons.admin import Backend, Installation, SlackCourier, create_app
from proxy_addons.decision.network import loopback_ports
from proxy_addons.notify.webhook import Notifier
from proxy_addons.policy import Policy, PolicyError, load_policy
from proxy_addons.policy.network import join_endpoint
from proxy_addons.runtime.config import Config, CurrentConfig, secret_sources
from proxy_addons.server.admin_port import AdminPort
from proxy_addons.server.gauges import Gauges
from proxy_addons.server.options import ServerOptions, bind
from proxy_addons.server.proxy import Listeners, Proxy
from proxy_addons.server.tasks import keep_running
from proxy_addons.server.workers import Workers
from proxy_addons.store.database import StoreUnavailable
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import flush_log, log

SWEEP_SECONDS = 1


class Gateway:
    def __init__(self, options: ServerOptions, policy: Policy) -> None:
        """Does all that can fail at start-up. Raises PolicyError, StateError or StoreUnavailable."""
        self._current = CurrentConfig(Config(policy))
        self._certificate = options.open_tls()
        proxies = bind(options.listen, "--listen", options.workers)
        transparent = (
            bind(options.transparent, "--transparent", options.workers) if options.transparent else []
        )
        self._listeners = [Listeners(*pair) for pair in zip_longest(proxies, transparent)]
        [self._admin_socket] = bind(options.admin, "--admin")
        self.options = replace(options, listen=_bound(proxies[0]), admin=_bound(self._admin_socket))
        self._store = options.take_state()
        self._store.sweep(policy.approvals)
        authority = options.open_authority()
        self.ca = authority.pem
        self._gauges = Gauges(
            self._current, self._store, options.state, authority.certificate.not_valid_after_utc
        )
        self._stop = asyncio.Event()
        self._reload = asyncio.Event()

    async def run(self, announce: Callable[[], None]) -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, self._reload.set)
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self._on_stop_signal)
        self._proxy: Proxy | Workers
        if self.options.workers == 1:
            self._proxy = Proxy(self.options, self._current, self._store, self._listeners[0])
        else:
            self._proxy = Workers(self.options, self._current, self._listeners)
        backend = self._backend(loop)
        admin = AdminPort(create_app(backend), self._admin_socket, self._certificate)
        slack = SlackCourier(backend, self._console_url)
        notifier = Notifier(self._store.notices, lambda: self._current.config.webhook, self._console_url)
        chores = [keep_running(job) for job in (self._sweep, self._reload_on_signal, notifier.run, slack.run)]
        serving = asyncio.create_task(admin.run_until_told())
        announce()
        await self._proxy.run(self._stop)
        admin.should_exit = True
        await serving
        for chore in chores:
            chore.cancel()
        await asyncio.to_thread(self._store.close)
        log("stopped")

    def _console_url(self) -> str:
        return self._current.policy.approvals.console_url or self.options.url(self.options.admin)

    def _backend(self, loop: asyncio.AbstractEventLoop) -> Backend:
        counters = self._proxy.registry if isinstance(self._proxy, Workers) else metrics.REGISTRY

        def changed() -> None:
            loop.call_soon_threadsafe(self._proxy.drafts_changed)

        return Backend(
            store=self._store,
            config=lambda: self._current.config,
            describe=self._describe,
            metrics=lambda: generate_latest(counters) + generate_latest(self._gauges),
            ready=lambda: self._proxy.ready and not self._stop.is_set(),
            changed=changed,
        )

    def _describe(self) -> Installation:
        policy, options = self._current.policy, self.options
        variables, files = secret_sources(policy)
        return Installation(
            listen=join_endpoint(options.listen),
            state=str(options.state),
            policy=str(options.policy_path.absolute()) if options.policy_path else None,
            addon_files=[str(path) for path in self._current.config.scripts.files],
            secret_variables=variables,
            secret_files=[str(path) for path in files],
            loopback_ports=sorted(loopback_ports(policy.network) - options.own_ports),
            run_token=self._store.runs.starter,
        )

    def _on_stop_signal(self) -> None:
        """The first signal drains, and the second does not wait."""
        if self._stop.is_set():
            flush_log(0.1)
            os._exit(1)
        log("draining")
        self._stop.set()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            with suppress(StoreUnavailable):
                await asyncio.to_thread(self._store.sweep, self._current.policy.approvals)

    async def _reload_on_signal(self) -> None:
        while await self._reload.wait():
            self._reload.clear()
            try:
                self._current.config = await asyncio.to_thread(
                    lambda: Config(load_policy(self.options.policy_path))
                )
            except PolicyError as error:
                self._gauges.policy_current = False
                log("policy_rejected", problem=str(error))
            else:
                self._gauges.policy_current = True
                self._proxy.reloaded()
                log("policy_reloaded", observing=self._current.policy.observed or None)


def _bound(listener: socket.socket) -> tuple[str, int]:
    host, port, *_ = listener.getsockname()
    return host, port
