"""The counters that the proxy keeps. No label holds text that an agent chooses."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics

from proxy_addons.model.verdict import Outcome, Reason, Verdict

disable_created_metrics()  # type: ignore[no-untyped-call]

REGISTRY = CollectorRegistry()

_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600)

REQUESTS = Counter(
    "holdgate_requests_total", "Requests from agents.", ["verdict", "reason"], registry=REGISTRY
)
REQUEST_SECONDS = Histogram(
    "holdgate_request_duration_seconds",
    "From a request's head to the end of its answer.",
    ["verdict"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
_BYTES = Counter("holdgate_body_bytes_total", "Bytes of bodies.", ["direction"], registry=REGISTRY)
BYTES_OUT, BYTES_IN = _BYTES.labels("to_origin"), _BYTES.labels("to_agent")
CONNECTIONS = Gauge(
    "holdgate_connections", "Open connections from agents.", multiprocess_mode="livesum", registry=REGISTRY
)
OVER_BUDGET = Counter(
    "holdgate_over_budget_total", "Requests and connections past a budget.", ["budget"], registry=REGISTRY
)
LOG_DROPPED = Counter(
    "holdgate_log_dropped_total", "Lines that the log's reader did not take.", registry=REGISTRY
)
DNS_LOOKUPS = Counter("holdgate_dns_lookups_total", "Names resolved.", ["result"], registry=REGISTRY)
DNS_CACHED = DNS_LOOKUPS.labels("cached")
DNS_SECONDS = Histogram(
    "holdgate_dns_duration_seconds", "Lookups that missed the cache.", buckets=_SECONDS[:7], registry=REGISTRY
)
SENDS = Counter(
    "holdgate_draft_sends_total", "Approved drafts, by how sending ended.", ["state"], registry=REGISTRY
)
OUTCOMES = Counter(
    "holdgate_draft_outcomes_total",
    "Sent drafts, by what the origin made of them.",
    ["outcome"],
    registry=REGISTRY,
)
UNSCANNED = Counter(
    "holdgate_unscanned_responses_total",
    "Responses that the tripwire did not read whole.",
    ["why"],
    registry=REGISTRY,
)
FLAGS = Counter("holdgate_tripwire_hits_total", "Responses that tripped the wire.", registry=REGISTRY)


def count_request(verdict: Verdict, seconds: float) -> None:
    count, duration = _series(verdict.outcome, verdict.reason)
    count.inc()
    duration.observe(seconds)


@cache
def _series(outcome: Outcome, reason: Reason) -> tuple[Counter, Histogram]:
    return REQUESTS.labels(outcome, reason), REQUEST_SECONDS.labels(outcome)
