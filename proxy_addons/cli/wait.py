"""`holdgate wait`"""

import json
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from proxy_addons.cli.inside import Proxy
from proxy_addons.cli.options import Misuse, admin_option, state_option
from proxy_addons.cli.output import json_option, say
from proxy_addons.cli.remote import Remote
from proxy_addons.model.lifecycle import Kind, State, pending_states
from proxy_addons.store.folder import ADMIN_TOKEN

TIMED_OUT = 124
_LONGEST_ASK, _POLL_SECONDS = 50, 0.5

_NEXT = {
    State.HELD: "It still waits for a person.",
    State.APPROVED: "Run the same command again to carry it out.",
    State.SENT: "Repeat the request to get its answer.",
    State.DENIED: "Do not try another way.",
    State.UNKNOWN: "It may or may not have taken effect. Ask the user.",
}


@click.command()
@click.argument("id")
@click.option("--timeout", help="Give up after this long, such as 90s or 10m. Default: never.")
@json_option
@admin_option
@state_option
def wait(id: str, timeout: str | None, as_json: bool, admin: tuple[str, int], state: Path) -> None:
    """Wait for a draft's outcome. Exits 0 if it went through, 1 if it did not, and 124 when time is up."""
    ask, deadline = _asker(id, admin, state), time.monotonic() + _seconds(timeout)
    while True:
        draft = ask(min(max(deadline - time.monotonic(), 0), _LONGEST_ASK))
        is_pending = draft["state"] in pending_states(Kind(draft["kind"]))
        if not is_pending or time.monotonic() >= deadline:
            break
    click.echo(json.dumps(draft, indent=2)) if as_json else say(_told(draft, is_pending))
    went_through = draft["state"] in (State.SENT, State.APPROVED) and draft["outcome"] != "rejected"
    sys.exit(TIMED_OUT if is_pending else not went_through)


def _asker(draft: str, admin: tuple[str, int], state: Path) -> Callable[[float], Any]:
    """An agent asks through its proxy, and an approver asks the admin API."""
    is_approver = os.environ.get("HOLDGATE_ADMIN_TOKEN") or os.access(state / ADMIN_TOKEN, os.R_OK)
    if (url := os.environ.get("http_proxy") or os.environ.get("HTTP_PROXY")) and not is_approver:
        proxy, path = Proxy.from_url(url), f"/holds/{quote(draft, safe='')}"
        return lambda seconds: proxy.call("GET", f"{path}?wait={seconds:.3f}", seconds + 30)
    remote = Remote(admin, state)
    found = remote.call("GET", "holds", draft)["draft"]

    def poll(seconds: float) -> Any:
        nonlocal found
        if found["state"] in pending_states(Kind(found["kind"])):
            time.sleep(min(seconds, _POLL_SECONDS))
            found = remote.call("GET", "holds", found["id"])["draft"]
        return found

    return poll


def _seconds(timeout: str | None) -> float:
    from proxy_addons.policy.values import parse_duration

    try:
        return math.inf if timeout is None else parse_duration(timeout)
    except ValueError as error:
        raise Misuse(f"--timeout: {error}") from None


def _told(draft: dict[str, Any], is_pending: bool) -> str:
    state = draft["state"]
    answer = f"The origin answered {draft['status']}: {draft['outcome']}." if draft["outcome"] else None
    advice = "It is on its way." if is_pending and state != State.HELD else _NEXT.get(state)
    parts = (f"Draft {draft['id']} ({draft['summary']}) is {state}.", answer, draft["note"], advice)
    return " ".join(filter(None, parts))
