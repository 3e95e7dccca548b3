"""The audit record. Each entry's hash covers the one before, under a key that the database does not hold."""

import json
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from proxy_addons.model.text import printable
from proxy_addons.store import settings
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database, StoreUnavailable
from proxy_addons.store.keyring import PROOF
from proxy_addons.store.rows import timestamp
from proxy_addons.store.tables import activity, audit

LATEST = 250_000_000_000
"""Near the last moment that a date can name."""

_PAGE = 5000
_INDEXING = activity.insert()
_SEARCHABLE = [column.name for column in activity.c if column.name not in ("seq", "at", "event")]
_LAST = (
    sa.select(audit.c.seq, audit.c.hash, settings.query(PROOF).scalar_subquery())
    .order_by(audit.c.seq.desc())
    .limit(1)
)
_ARCHIVED = "archived"


class Link(NamedTuple):
    """An entry, as the next one refers to it."""

    seq: int
    hash: str


class Row(NamedTuple):
    seq: int
    entry: str
    hash: str


START = Link(0, "")


@dataclass(frozen=True, slots=True)
class Verification:
    entries: int
    head: str | None
    problem: str | None
    archived: int
    """Earlier entries, which were not looked at."""


class Audit:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    def append(self, connection: sa.Connection, event: str, **facts: object) -> int:
        """In the same transaction as the change that it records. Gives the entry's number."""
        seq, previous, proof = connection.execute(_LAST).first() or (*START, self._cipher.proof)
        if proof != self._cipher.proof:
            raise StoreUnavailable("The store key has been rotated. Restart the gateway with the new one.")
        known = {name: value for name, value in facts.items() if value is not None}
        now = time.time()
        entry = json.dumps({"seq": seq + 1, "time": timestamp(now), "event": event} | known)
        digest = self._cipher.sign_entry(seq + 1, previous + entry)
        connection.execute(audit.insert(), {"seq": seq + 1, "entry": entry, "hash": digest})
        if "agent" in known:
            connection.execute(_INDEXING, {"seq": seq + 1, "at": now, "event": event} | _searchable(known))
        return int(seq) + 1

    def entries(self, after: int, limit: int) -> list[dict[str, Any]]:
        return [_parsed(row.entry) | {"seq": row.seq, "hash": row.hash} for row in self._page(after, limit)]

    def rows(self, after: int) -> Iterator[Row]:
        while page := self._page(after, _PAGE):
            yield from page
            after = page[-1].seq

    def start(self) -> Link:
        """The last entry that has been archived."""
        with self._database.reading() as connection:
            seq, _, digest = (settings.get(connection, _ARCHIVED) or "").partition(" ")
        return Link(int(seq), digest) if seq.isdecimal() else START

    def last_before(self, moment: float) -> int:
        with self._database.reading() as connection:
            last = connection.scalar(sa.select(sa.func.max(audit.c.seq))) or 0
        return bisect_left(
            range(last), timestamp(moment), key=lambda seq: str(self.entries(seq, 1)[0].get("time"))
        )

    def verify(self, known_head: str | None = None) -> Verification:
        start = self.start()
        return self.check(start, self.rows(start.seq), known_head)

    def check(self, start: Link, rows: Iterable[Row], known_head: str | None) -> Verification:
        """A head noted earlier shows whether entries have since been cut from the end.

        The chain may begin late only where one of its own entries says that the earlier ones were archived.
        """
        last, problem, vouched = start, None, start == START
        known_head = None if known_head == start.hash else known_head
        for row in rows:
            if row.seq != last.seq + 1 or row.hash != self._cipher.sign_entry(row.seq, last.hash + row.entry):
                problem = f"Entry {last.seq + 1} was changed or removed."
                break
            last = Link(row.seq, row.hash)
            known_head = None if known_head == row.hash else known_head
            vouched = vouched or (start.hash in row.entry and _parsed(row.entry).get("head") == start.hash)
        if not (problem or vouched):
            problem = f"Entries up to {start.seq} were removed, and not archived."
        if not problem and known_head:
            problem = "No entry has that hash: the record was cut short or replaced"
            problem += ", unless the entry is in an archive." if start.seq else "."
        return Verification(last.seq - start.seq, last.hash or None, problem, start.seq)

    def trim(self, start: Link, through: int, file: str) -> None:
        """Once the entries after `start` are safe in `file`. Other writers get a turn between batches."""
        with self._database.writing() as connection:
            if self.start() != start:
                raise StoreUnavailable(f"Another archive was made meanwhile. Delete {file}, and try again.")
            head = connection.scalar(sa.select(audit.c.hash).filter_by(seq=through))
            self.append(connection, _ARCHIVED, through=through, head=head, file=file)
            settings.put(connection, _ARCHIVED, f"{through} {head}")
        for end in (*range(start.seq, through, _PAGE), through):
            with self._database.writing() as connection, self._deletable(connection):
                for table in (audit, activity):
                    connection.execute(table.delete().where(table.c.seq <= end))

    @contextmanager
    def _deletable(self, connection: sa.Connection) -> Iterator[None]:
        """Lifts the append-only trigger inside one transaction, so that nobody else sees it lifted."""
        run = connection.exec_driver_sql
        if self._database.is_sqlite:
            restoring = run("SELECT sql FROM sqlite_master WHERE name = 'audit_no_delete'").scalar_one()
            run("DROP TRIGGER audit_no_delete")
        else:
            restoring = "ALTER TABLE audit ENABLE TRIGGER audit_append_only"
            run("ALTER TABLE audit DISABLE TRIGGER audit_append_only")
        yield
        run(restoring)

    def _page(self, after: int, limit: int) -> list[Row]:
        query = audit.select().where(audit.c.seq > after).order_by("seq").limit(limit)
        with self._database.reading() as connection:
            return [Row(*row) for row in connection.execute(query)]


def _searchable(facts: dict[str, object]) -> dict[str, object]:
    """An entry about an agent is copied to `activity`, where people can search it."""
    row = {name: facts.get("hold" if name == "draft" else name) for name in _SEARCHABLE}
    return {name: printable(value) if isinstance(value, str) else value for name, value in row.items()}


def _parsed(entry: str) -> dict[str, Any]:
    try:
        return dict(json.loads(entry))
    except (ValueError, TypeError):
        return {"damaged": entry}
