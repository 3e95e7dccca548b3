"""What a person is told of a run: each draft as it appears, and at the end what became of its writes."""

import html
import os
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from proxy_addons.cli.inside import Proxy
from proxy_addons.model.text import printable, shorten

POLL_SECONDS = 1.5
MOST_LINES = 10

_HEADINGS = {
    "Sent": ("sent", "allowed", "granted", "observed"),
    "Not sent": ("refused", "denied", "expired", "failed"),
    "Approved, and not yet sent": ("approved", "sending"),
    "Outcome unknown": ("unknown",),
    "Still waiting": ("held",),
}


def announce_drafts(proxy: Proxy, desktop: Path | None, terminal: bool) -> None:
    """In a thread that ends with the process. `desktop` is notify-send."""

    def watch() -> None:
        told: set[str] = set()
        while True:
            time.sleep(POLL_SECONDS)
            with suppress(click.ClickException, OSError, subprocess.SubprocessError):
                held = {
                    it["draft"]: it for it in proxy.call("GET", "/run")["writes"] if it["state"] == "held"
                }
                if new := [write for draft, write in held.items() if draft not in told]:
                    told.update(held)
                    _announce(new, desktop, terminal)

    if desktop or terminal:
        threading.Thread(target=watch, daemon=True).start()


def _announce(writes: list[Any], desktop: Path | None, terminal: bool) -> None:
    more = f", and {len(writes) - 1} more" if len(writes) > 1 else ""
    text = f"Draft {writes[0]['draft']} waits for you: {printable(shorten(writes[0]['summary'], 200))}{more}"
    if terminal:
        # A notification and a bell. A printed line would tear a full-screen agent's display.
        with os.fdopen(os.open("/dev/tty", os.O_WRONLY), "w", errors="replace") as screen:
            screen.write(f"\x1b]9;Holdgate: {text}\x07\x07")
    if desktop:
        words: list[Path | str] = [desktop, "--app-name=Holdgate", "--", "Holdgate", html.escape(text, False)]
        subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)


def summary(report: dict[str, Any]) -> Iterator[str]:
    """Nothing for a run that only read."""
    writes = list({write["draft"] or n: write for n, write in enumerate(report["writes"])}.values())
    if writes:
        yield f"holdgate: The writes of {report['name']}"
    for heading, states in _HEADINGS.items():
        lines = Counter(_line(write) for write in writes if write["state"] in states)
        if lines:
            yield f"  {heading}: {lines.total():,}"
        shown = list(lines.items())[-MOST_LINES:] if "held" not in states else lines.items()
        if len(shown) < len(lines):
            yield "    ..."
        yield from (f"    {line}{f' ({times} times)' * (times > 1)}" for line, times in shown)
    if any(write["state"] == "held" for write in writes):
        yield "  Decide with `holdgate show ID`, then `holdgate approve ID` or `holdgate deny ID`."


def _line(write: dict[str, Any]) -> str:
    what = write["summary"] or f"{write['method']} {write['url']}"
    return printable("  ".join(filter(None, [write["draft"], shorten(what, 160), _remark(write)])))


def _remark(write: dict[str, Any]) -> str:
    if write["state"] == "refused":
        return f"[refused: {write['reason']}]"
    if write["state"] in _HEADINGS["Not sent"]:
        return f"[{write['state']}]"
    if (write["status"] or 0) >= 400:
        return f"[answered {write['status']}]"
    return "[the origin turned it down]" if write["outcome"] == "rejected" else ""
