"""The figures that are read when Prometheus asks, not counted as they happen."""

import shutil
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from prometheus_client.core import GaugeMetricFamily, Metric

from proxy_addons.approvals.drafts import Stats
from proxy_addons.runtime.config import CurrentConfig
from proxy_addons.runtime.store import Store
from proxy_addons.store import settings
from proxy_addons.store.database import StoreUnavailable

PROBE_PATIENCE = 3


class Gauges:
    def __init__(self, current: CurrentConfig, store: Store, state: Path, ca_expires: datetime) -> None:
        self._current, self._store, self._state, self._ca_expires = current, store, state, ca_expires
        self._prober = ThreadPoolExecutor(1, "probe")
        self._probe: Future[Stats] | None = None
        self.policy_current = True

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "holdgate_policy_reload_ok", "0 after a reload was rejected.", self.policy_current
        )
        yield GaugeMetricFamily(
            "holdgate_ca_expiry_timestamp_seconds", "When the CA expires.", self._ca_expires.timestamp()
        )
        yield GaugeMetricFamily(
            "holdgate_state_free_bytes",
            "Room on the state folder's disk.",
            shutil.disk_usage(self._state).free,
        )
        observing = bool(self._current.policy.observed)
        yield GaugeMetricFamily("holdgate_observing", "1 while some writes pass without a rule.", observing)
        stats = self._probed()
        yield GaugeMetricFamily("holdgate_store_up", "Whether the store takes a write.", stats is not None)
        if stats:
            drafts = GaugeMetricFamily("holdgate_drafts", "Drafts that are not finished.", labels=["state"])
            for state, count in stats.counts.items():
                drafts.add_metric([state], count)
            yield drafts
            age = time.time() - stats.oldest_held if stats.oldest_held else 0
            yield GaugeMetricFamily(
                "holdgate_oldest_draft_age_seconds", "How long the oldest has been held.", age
            )

    def _probed(self) -> Stats | None:
        """On a thread of its own, so that a store that hangs does not make the scrape time out."""
        if not self._probe or self._probe.done():
            self._probe = self._prober.submit(self._write_and_read)
        try:
            return self._probe.result(PROBE_PATIENCE)
        except (StoreUnavailable, TimeoutError):
            return None

    def _write_and_read(self) -> Stats:
        self._store.database.check_room(0)
        with self._store.database.writing() as connection:
            settings.put(connection, "probed at", str(time.time()))
        return self._store.drafts.stats()
