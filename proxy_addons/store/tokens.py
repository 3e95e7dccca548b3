"""What the gateway has minted, sealed, for all of its processes to share."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database, StoreUnavailable
from proxy_addons.store.presence import Presence
from proxy_addons.store.tables import tokens

POLL_SECONDS = 0.05


@dataclass
class Turn:
    found: bytes | None = None
    new: bytes | None = None
    """Stored when the turn ends."""


class _Row(NamedTuple):
    name: str
    holder: int
    sealed: bytes | None


class Tokens:
    def __init__(self, database: Database, cipher: Cipher, presence: Presence) -> None:
        self._database, self.cipher, self._presence = database, cipher, presence
        self._threads: dict[str, threading.Lock] = {}

    def all(self) -> dict[str, bytes]:
        with self._database.reading() as connection:
            rows = connection.execute(tokens.select().where(tokens.c.sealed.is_not(None))).all()
        return {row.name: self.cipher.open(f"tokens {row.name}", row.sealed) for row in rows}

    @contextmanager
    def turn(self, name: str, patience: float) -> Iterator[Turn]:
        """One caller at a time, across processes. Raises TimeoutError if the turn does not come.

        A turn ends with its process and never by the clock: a refresh token that is used twice is revoked.
        """
        deadline, lock = time.monotonic() + patience, self._threads.setdefault(name, threading.Lock())
        if not lock.acquire(timeout=patience):
            raise TimeoutError
        try:
            while not (taken := self._take(name)):
                if time.monotonic() > deadline:
                    raise TimeoutError
                time.sleep(POLL_SECONDS)
            turn = Turn()
            try:
                turn.found = taken.sealed and self.cipher.open(f"tokens {name}", taken.sealed)
                yield turn
            finally:
                self._end(taken, turn.new and self.cipher.seal(f"tokens {name}", turn.new))
        finally:
            lock.release()

    def _take(self, name: str) -> _Row | None:
        with self._database.writing() as connection:
            mine = self._presence.mine()
            row = connection.execute(tokens.select().filter_by(name=name)).first()
            if not row:
                connection.execute(tokens.insert(), {"name": name})
            elif row.holder not in (None, mine) and self._presence.is_alive(row.holder, connection):
                return None
            connection.execute(tokens.update().filter_by(name=name).values(holder=mine))
            return _Row(name, mine, row.sealed if row else None)

    def _end(self, taken: _Row, sealed: bytes | None) -> None:
        """Tries for as long as the store is down, since a rotated refresh token exists only here.

        A write whose reply was lost is repeated, and must not undo what a later turn has stored.
        """
        row = tokens.update().filter_by(name=taken.name)
        while True:
            with suppress(StoreUnavailable):
                with self._database.writing() as connection:
                    if sealed:
                        connection.execute(row.filter_by(sealed=taken.sealed).values(sealed=sealed))
                    connection.execute(row.filter_by(holder=taken.holder).values(holder=None))
                return
            time.sleep(1)
