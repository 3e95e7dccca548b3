"""The state folder: the CA, the keys and, by default, the database."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from proxy_addons.store.files import StateError as StateError

CA, DATABASE, STORE_KEY, ADMIN_TOKEN = "ca-key.pem", "holdgate.db", "store-key", "admin-token"
VARIABLES = {
    CA: "HOLDGATE_CA_FILE",
    STORE_KEY: "HOLDGATE_STORE_KEY",
    ADMIN_TOKEN: "HOLDGATE_ADMIN_TOKEN",
    DATABASE: "HOLDGATE_DATABASE_URL",
}
"""Each file, and the variable that takes its place."""
SHORTEST_KEY = 16

_USED = "used"
"""An empty file, made once a gateway has started here. A running gateway holds a lock on it."""
_WITNESSES = {CA: (_USED, STORE_KEY), STORE_KEY: (_USED, DATABASE), DATABASE: (_USED, STORE_KEY, CA)}
"""What can't be made again, and the files whose presence shows that it was there."""
_START_ANEW = "To start with nothing, move the folder aside."


def new_key() -> bytes:
    return secrets.token_urlsafe(32).encode()


def checked_key(key: str, source: object) -> str:
    if len(key.strip()) < SHORTEST_KEY:
        raise StateError(f"{source} must hold at least {SHORTEST_KEY} characters.")
    return key.strip()


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _explained(path):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def keeps(self, name: str) -> bool:
        return not os.environ.get(VARIABLES[name])

    def admin_token(self) -> str:
        return self._key(ADMIN_TOKEN)

    def store_key(self) -> str:
        return self._key(STORE_KEY)

    def ca_file(self) -> Path:
        return Path(os.environ.get(VARIABLES[CA]) or self.path / CA)

    def database_url(self) -> str:
        from sqlalchemy import URL  # slow to import, and most commands need only the token

        in_folder = URL.create("sqlite", database=str(self.path / DATABASE))
        return os.environ.get(VARIABLES[DATABASE]) or in_folder.render_as_string()

    def require(self, *names: str) -> None:
        for name in filter(self.keeps, names):
            if not (self.path / name).exists():
                raise StateError(f"{self.path / name} is missing. Give --state, or set {VARIABLES[name]}.")

    def prepare(self, make_ca: Callable[[], bytes]) -> None:
        """Make the files of a first start. One that has gone missing since is never made anew."""
        with _explained(self.path), _locked(self.path, fcntl.LOCK_EX):
            for name, witnesses in _WITNESSES.items():
                was_there = any((self.path / witness).exists() for witness in witnesses)
                if was_there and self.keeps(name) and not (self.path / name).exists():
                    other = "`holdgate renew-ca --new-key` makes another." if name == CA else _START_ANEW
                    raise StateError(
                        f"{self.path / name} is missing, though the folder has been used."
                        f" Put it back, or set {VARIABLES[name]}. {other}"
                    )
            for name, make in {CA: make_ca, STORE_KEY: new_key, DATABASE: bytes}.items():
                if self.keeps(name):
                    self.secret_file(name, make)

    def refuse_if_used(self) -> None:
        """For a database that turns out to be empty."""
        if (self.path / _USED).exists():
            advice = f"Check {VARIABLES[DATABASE]}, or restore a backup. {_START_ANEW}"
            raise StateError(f"The database is empty, though {self.path} has been used. {advice}")

    def occupy(self) -> None:
        """For as long as this process lives."""
        with _explained(self.path):
            fcntl.flock(os.open(self.secret_file(_USED, bytes), os.O_RDONLY), fcntl.LOCK_SH)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No gateway is running here, and none starts."""
        with _explained(self.path), _locked(self.path, fcntl.LOCK_EX):
            try:
                with suppress(FileNotFoundError), _locked(self.path / _USED, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    pass
            except BlockingIOError:
                raise StateError(f"A gateway is running on {self.path}. Stop it first.") from None
            yield

    def secret_file(self, name: str, make: Callable[[], bytes]) -> Path:
        """Made once, whole and private, even when processes race."""
        path = self.path / name
        with _explained(path):
            if not path.exists():
                with tempfile.NamedTemporaryFile(dir=self.path) as draft, suppress(FileExistsError):
                    draft.write(make())
                    draft.flush()
                    os.fsync(draft.fileno())
                    os.link(draft.name, path)
        return path

    def _key(self, name: str) -> str:
        if key := os.environ.get(VARIABLES[name]):
            return checked_key(key, VARIABLES[name])
        path = self.secret_file(name, new_key)
        with _explained(path):
            return checked_key(path.read_text("utf-8-sig", "replace"), path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}. Choose another folder with --state.") from None


@contextmanager
def _locked(path: Path, kind: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, kind)
        yield
    finally:
        os.close(descriptor)
