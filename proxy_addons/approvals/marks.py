"""An agent that has read a planted instruction is marked, and loses its free writes for a while."""

import json
import time
from dataclasses import astuple
from typing import Any

import sqlalchemy as sa

from proxy_addons.model.records import Evidence, Mark
from proxy_addons.model.text import printable, shorten
from proxy_addons.store.audit import Audit
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import drafts, marks

_EVIDENCE = sa.select(drafts.c.evidence).where(drafts.c.id == sa.bindparam("id"))


class Marks:
    def __init__(self, database: Database, cipher: Cipher, audit: Audit) -> None:
        self._database, self._cipher, self._audit = database, cipher, audit

    def set(self, agent: str, page: str, excerpt: str, seconds: float) -> None:
        now, page = time.time(), printable(shorten(page, 500))
        evidence = self.seal(Evidence(page, shorten(excerpt, 1000)))
        with self._database.writing() as connection:
            connection.execute(marks.delete().filter_by(agent=agent))
            row = {"agent": agent, "evidence": evidence, "created_at": now, "expires_at": now + seconds}
            connection.execute(marks.insert(), row)
            self._audit.append(connection, "marked", agent=agent, url=page)

    def clear(self, agent: str, approver: str) -> bool:
        with self._database.writing() as connection:
            if cleared := bool(self.on(connection, agent)):
                connection.execute(marks.delete().filter_by(agent=agent))
                self._audit.append(connection, "unmarked", agent=agent, by=approver)
        return cleared

    def on(self, connection: sa.Connection, agent: str) -> Mark | None:
        row = connection.execute(self._live().filter_by(agent=agent)).first()
        return self._mark(row) if row else None

    def since(self, agent: str, moment: float) -> bool:
        return self._database.finds(self._live().filter_by(agent=agent).where(marks.c.created_at >= moment))

    def live(self) -> list[Mark]:
        with self._database.reading() as connection:
            return [self._mark(row) for row in connection.execute(self._live().order_by("agent"))]

    def behind(self, draft_id: str) -> Evidence | None:
        """What the agent had read when it made this draft."""
        with self._database.reading() as connection:
            return self.behind_in(connection, draft_id)

    def behind_in(self, connection: sa.Connection, draft_id: str) -> Evidence | None:
        sealed = connection.scalar(_EVIDENCE, {"id": draft_id})
        return self.open(sealed) if sealed else None

    def seal(self, evidence: Evidence) -> bytes:
        return self._cipher.seal("evidence", json.dumps(astuple(evidence)).encode())

    def open(self, sealed: bytes) -> Evidence:
        return Evidence(*json.loads(self._cipher.open("evidence", sealed)))

    def _live(self) -> sa.Select[*tuple[Any, ...]]:
        return marks.select().where(marks.c.expires_at > time.time())

    def _mark(self, row: Any) -> Mark:
        return Mark(row.agent, self.open(row.evidence), row.created_at, row.expires_at)
