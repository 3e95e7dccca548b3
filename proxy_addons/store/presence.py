"""Which senders are alive. Each holds a lock that the system takes back when its process dies."""

import fcntl
import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol

import sqlalchemy as sa

from proxy_addons.store.database import Database, StoreUnavailable


class Presence(Protocol):
    def mine(self) -> int:
        """This process's number, with its lock held."""

    def is_alive(self, sender: int, connection: sa.Connection) -> bool: ...

    def close(self) -> None: ...


def presence_in(database: Database) -> Presence:
    return (
        _FileLocks(Path(f"{database.url.database}-senders"))
        if database.is_sqlite
        else _AdvisoryLocks(database)
    )


class _FileLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._number = secrets.randbits(62)
        self._file: IO[bytes] | None = None

    def mine(self) -> int:
        """Called only inside a write transaction, so threads don't race here."""
        if not self._file:
            try:
                self._folder.mkdir(exist_ok=True)
                for path in self._folder.iterdir():
                    if not _is_locked(path):
                        path.unlink()
                self._file = (self._folder / str(self._number)).open("wb")
                fcntl.flock(self._file, fcntl.LOCK_EX)
            except OSError as error:
                raise StoreUnavailable(f"{self._folder}: {error.strerror}.") from None
        return self._number

    def is_alive(self, sender: int, connection: sa.Connection) -> bool:
        return _is_locked(self._folder / str(sender))

    def close(self) -> None:
        if self._file:
            self._file.close()


def _is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


class _AdvisoryLocks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._number = secrets.randbits(62)
        self._connection: sa.Connection | None = None
        self._turn = threading.Lock()

    def mine(self) -> int:
        with self._turn:
            if self._connection:
                with suppress(sa.exc.SQLAlchemyError):
                    self._connection.execute(sa.select(1))
                    return self._number
            self.close()
            self._number = secrets.randbits(62)
            connection = self._database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            connection.execute(sa.select(sa.func.pg_advisory_lock(self._number)))
            self._connection = connection
            return self._number

    def is_alive(self, sender: int, connection: sa.Connection) -> bool:
        return not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock_shared(sender)))

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.invalidate()
            connection.close()
