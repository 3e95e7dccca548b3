"""The figures that are read when Prometheus asks, not counted as they happen."""

import time
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from proxy_addons.runtime.store import Store
from proxy_addons.store.database import StoreUnavailable


class Gauges:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.policy_current = True

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "holdgate_policy_reload_ok", "0 after a reload was rejected.", self.policy_current
        )
        try:
            stats = self._store.drafts.stats()
        except StoreUnavailable:
            stats = None
        yield GaugeMetricFamily("holdgate_store_up", "Whether the store answers.", stats is not None)
        if stats:
            drafts = GaugeMetricFamily("holdgate_drafts", "Drafts that are not finished.", labels=["state"])
            for state, count in stats.counts.items():
                drafts.add_metric([state], count)
            yield drafts
            age = time.time() - stats.oldest_held if stats.oldest_held else 0
            yield GaugeMetricFamily(
                "holdgate_oldest_draft_age_seconds", "How long the oldest has been held.", age
            )
