"""Finds the gateway, or starts one that lasts while a sandbox holds its shared lock or a draft waits."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.gateway import GatewayInfo
from proxy_addons.store.folder import StateFolder

_LOG, _IN_USE, _STARTING = "gateway.log", "sandboxes.lock", "starting.lock"
_START_PATIENCE = 120
_STEP_SECONDS, _LINGER_SECONDS = 1, 5
"""It stays a little after the last decision, for those who ask how it went."""

type Find = Callable[[], GatewayInfo | None]


@contextmanager
def shared_gateway(options: Sequence[str], state: Path, find: Find) -> Iterator[tuple[GatewayInfo, bool]]:
    """The gateway, and whether it had to be started, with `options`."""
    folder = StateFolder(state)
    with ExitStack() as in_use:
        with _locked(state / _STARTING, fcntl.LOCK_EX):
            in_use.enter_context(_locked(state / _IN_USE, fcntl.LOCK_SH))
            running = find()
            gateway = running or _start(options, folder, find)
        yield gateway, not running


def wait_until_unneeded(state: Path, has_drafts: Callable[[], bool]) -> None:
    """A gateway that stays only for drafts makes way for the next, which reads the policy afresh."""
    # Never released, so that the next sandbox waits for this gateway to be gone.
    fcntl.flock(os.open(state / _IN_USE, os.O_RDONLY), fcntl.LOCK_EX)
    with suppress(BlockingIOError):
        needed_until = 0.0
        while (is_needed := has_drafts()) or time.monotonic() < needed_until:
            needed_until = time.monotonic() + _LINGER_SECONDS if is_needed else needed_until
            with _locked(state / _STARTING, fcntl.LOCK_SH | fcntl.LOCK_NB):
                pass
            time.sleep(_STEP_SECONDS)


@contextmanager
def _locked(path: Path, kind: int) -> Iterator[None]:
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)) as file:
        fcntl.flock(file, kind)
        yield


def _start(options: Sequence[str], folder: StateFolder, find: Find) -> GatewayInfo:
    folder.admin_token()  # The gateway listens before it makes the token that `find` needs.
    log = folder.path / _LOG
    # -P, because the working folder's files are the command's, and must not be imported.
    python = [sys.executable, "-P", "-m", "proxy_addons.cli.serve_while_used"]
    with log.open("ab") as output:
        start = output.tell()
        process = subprocess.Popen(
            [*python, "--state", folder.path, *options],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    deadline = time.monotonic() + _START_PATIENCE
    while not (gateway := find()):
        if time.monotonic() > deadline:
            process.kill()
        if process.poll() is not None:
            said = log.read_bytes()[start:].decode(errors="replace").strip().removeprefix("Error: ")
            raise CannotSeal(f"The gateway did not start. {said}")
        time.sleep(0.05)
    return gateway
