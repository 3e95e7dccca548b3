"""Notices when the mount that protects a path is gone. Linux drops it if that is replaced from outside."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from proxy_addons.sandbox.errors import CannotSeal


class Guards:
    def __init__(self, paths: Iterable[Path], cleanup: ExitStack) -> None:
        self._held = {path: os.open(path, os.O_PATH) for path in paths}
        for descriptor in self._held.values():
            cleanup.callback(os.close, descriptor)

    def check(self) -> None:
        for path, descriptor in self._held.items():
            if not _is_at(path, descriptor):
                raise CannotSeal(
                    f"{path} was replaced from outside, which ends its protection, so the command was "
                    "stopped. Check that file before the gateway reads it again."
                )


def _is_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False
