"""The audit record. Each entry's hash covers the one before, under a key that the database does not hold."""

import json
import time
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from proxy_addons.model.text import printable
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.rows import timestamp
from proxy_addons.store.tables import activity, audit

_PAGE = 5000
_INDEXING = activity.insert()
_SEARCHABLE = [column.name for column in activity.c if column.name not in ("seq", "at", "event")]
_LAST = sa.select(audit.c.seq, audit.c.hash).order_by(audit.c.seq.desc()).limit(1)


@dataclass(frozen=True, slots=True)
class Verification:
    entries: int
    head: str | None
    problem: str | None


class Audit:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    def append(self, connection: sa.Connection, event: str, **facts: object) -> int:
        """In the same transaction as the change that it records. Gives the entry's number."""
        seq, previous = connection.execute(_LAST).first() or (0, "")
        known = {name: value for name, value in facts.items() if value is not None}
        now = time.time()
        entry = json.dumps({"seq": seq + 1, "time": timestamp(now), "event": event} | known)
        connection.execute(
            audit.insert(), {"seq": seq + 1, "entry": entry, "hash": self._hash(previous, entry)}
        )
        if "agent" in known:
            connection.execute(_INDEXING, {"seq": seq + 1, "at": now, "event": event} | _searchable(known))
        return int(seq) + 1

    def entries(self, after: int, limit: int) -> list[dict[str, Any]]:
        return [
            _parsed(entry) | {"seq": seq, "hash": digest} for seq, entry, digest in self._rows(after, limit)
        ]

    def verify(self, known_head: str | None = None) -> Verification:
        """A head noted earlier shows whether entries have since been cut from the end."""
        count, previous = 0, ""
        while rows := self._rows(count, _PAGE):
            for seq, entry, digest in rows:
                if seq != count + 1 or digest != self._hash(previous, entry):
                    return Verification(count, previous or None, f"Entry {count + 1} was changed or removed.")
                count, previous = seq, digest
                known_head = None if known_head == digest else known_head
        problem = "No entry has that hash: the record was cut short or replaced." if known_head else None
        return Verification(count, previous or None, problem)

    def _rows(self, after: int, limit: int) -> list[Any]:
        with self._database.reading() as connection:
            return list(
                connection.execute(audit.select().where(audit.c.seq > after).order_by("seq").limit(limit))
            )

    def _hash(self, previous: str, entry: str) -> str:
        return self._cipher.digest("audit", previous + entry)


def _searchable(facts: dict[str, object]) -> dict[str, object]:
    """An entry about an agent is copied to `activity`, where people can search it."""
    row = {name: facts.get("hold" if name == "draft" else name) for name in _SEARCHABLE}
    return {name: printable(value) if isinstance(value, str) else value for name, value in row.items()}


def _parsed(entry: str) -> dict[str, Any]:
    try:
        return dict(json.loads(entry))
    except (ValueError, TypeError):
        return {"damaged": entry}
