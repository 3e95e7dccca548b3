"""The state folder: the CA, the keys and, by default, the database."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ADMIN_TOKEN, STORE_KEY = "admin-token", "store-key"
SHORTEST_KEY = 16


class StateError(Exception):
    """The gateway can't start. The message says why."""


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StateError(f"{path}: {error.strerror}. Choose another folder with --state.") from None

    def admin_token(self) -> str:
        return self._key("HOLDGATE_ADMIN_TOKEN", ADMIN_TOKEN)

    def store_key(self) -> str:
        return self._key("HOLDGATE_STORE_KEY", STORE_KEY)

    def secret_file(self, name: str, make: Callable[[], bytes]) -> Path:
        """Made once, whole and private, even when processes race."""
        path = self.path / name
        try:
            if not path.exists():
                with tempfile.NamedTemporaryFile(dir=self.path) as draft, suppress(FileExistsError):
                    draft.write(make())
                    draft.flush()
                    os.fsync(draft.fileno())
                    os.link(draft.name, path)
        except OSError as error:
            raise StateError(f"{path}: {error.strerror}. Choose another folder with --state.") from None
        return path

    def _key(self, variable: str, name: str) -> str:
        source: object = variable
        if not (key := os.environ.get(variable)):
            source = path = self.secret_file(name, lambda: secrets.token_urlsafe(32).encode())
            try:
                key = path.read_text("utf-8-sig", "replace")
            except OSError as error:
                raise StateError(f"{path}: {error.strerror}.") from None
        if len(key.strip()) < SHORTEST_KEY:
            raise StateError(f"{source} must hold at least {SHORTEST_KEY} characters.")
        return key.strip()
