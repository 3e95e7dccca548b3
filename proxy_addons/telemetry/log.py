"""The log: one JSON object a line, on standard output."""

import json
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime

from proxy_addons.model.verdict import Reason, Stop, Verdict, fail


def log(event: str, **fields: object) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    line = json.dumps({"time": now, "event": event} | {k: v for k, v in fields.items() if v is not None})
    with suppress(OSError):  # a full disk under the log must not stop reads
        sys.stdout.write(line + "\n")
        sys.stdout.flush()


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
