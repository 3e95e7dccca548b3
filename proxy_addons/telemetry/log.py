"""The log: one JSON object a line, on standard output."""

import json
import sys
import traceback
from datetime import UTC, datetime
from functools import cache

from proxy_addons.model.verdict import Reason, Stop, Verdict, fail
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.outlet import Outlet


def log(event: str, **fields: object) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    line = json.dumps({"time": now, "event": event} | {k: v for k, v in fields.items() if v is not None})
    _outlet().put(line.encode() + b"\n")


def flush_log(patience: float) -> None:
    _outlet().flush(patience)


@cache
def _outlet() -> Outlet:
    return Outlet(1, metrics.LOG_DROPPED.inc)


def log_bug(where: str, error: BaseException | None = None) -> None:
    """Log an exception, by default the one being handled, without its message, which may quote a secret."""
    error = error or sys.exception()
    frames = traceback.extract_tb(error.__traceback__) if error else []
    trace = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    log("bug", where=where, error=type(error).__name__, trace=trace)


def error_verdict(error: Exception) -> Verdict:
    """The verdict that the exception being handled carries. Any other exception is a bug, and is logged."""
    if isinstance(error, Stop):
        return error.verdict
    log_bug("request")
    return fail(Reason.GATEWAY_ERROR, f"The gateway hit a bug ({type(error).__name__}). Tell the user.")
