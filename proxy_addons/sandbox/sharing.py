"""Finds the gateway, or starts one that lasts while any sandbox holds its shared lock."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.gateway import GatewayInfo
from proxy_addons.store.folder import StateFolder

_LOG, _IN_USE, _STARTING = "gateway.log", "sandboxes.lock", "starting.lock"

type Find = Callable[[], GatewayInfo | None]


@contextmanager
def shared_gateway(options: Sequence[str], state: Path, find: Find) -> Iterator[tuple[GatewayInfo, bool]]:
    """The gateway, and whether it had to be started, with `options`."""
    folder = StateFolder(state)
    with _locked(state / _IN_USE, fcntl.LOCK_SH):
        with _locked(state / _STARTING, fcntl.LOCK_EX):
            running = find()
            gateway = running or _start(options, folder, find)
        yield gateway, not running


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
            [*python, folder.path / _IN_USE, "--state", folder.path, *options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    while not (gateway := find()):
        if process.poll() is not None:
            said = log.read_bytes()[start:].decode(errors="replace").strip().removeprefix("Error: ")
            raise CannotSeal(f"The gateway did not start. {said}")
        time.sleep(0.05)
    return gateway
