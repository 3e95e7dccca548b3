"""The outbox for the webhook. A notice is written with the change that it announces."""

import json
import time
from dataclasses import dataclass

import sqlalchemy as sa

from proxy_addons.store.database import Database
from proxy_addons.store.rows import load, new_id, timestamp
from proxy_addons.store.tables import notices

DELAYS = (1, 5, 30, 120, 600, 1800, 3600)
"""Before each further attempt."""
LEASE = 60
AT_ONCE = 10


@dataclass(frozen=True, slots=True)
class Notice:
    id: str
    payload: str
    attempts: int


def post(connection: sa.Connection, event: str, subject: str, agent: str, summary: str) -> None:
    now = time.time()
    payload = {"event": event, "id": subject, "agent": agent, "summary": summary, "time": timestamp(now)}
    row = {"id": new_id(), "payload": json.dumps(payload), "attempts": 0, "due_at": now}
    connection.execute(notices.insert(), row)


class Notices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take_due(self) -> list[Notice]:
        """No other replica takes these until the lease runs out."""
        due = notices.select().where(notices.c.due_at <= time.time()).order_by("due_at").limit(AT_ONCE)
        if not self._database.finds(due):
            return []
        with self._database.writing() as connection:
            taken = load(Notice, connection, due)
            leasing = notices.update().where(notices.c.id.in_([notice.id for notice in taken]))
            connection.execute(leasing.values(due_at=time.time() + LEASE))
        return taken

    def settle(self, notice: Notice, delivered: bool) -> None:
        this = notices.c.id == notice.id
        with self._database.writing() as connection:
            if delivered or notice.attempts >= len(DELAYS):
                connection.execute(notices.delete().where(this))
            else:
                again = {"attempts": notice.attempts + 1, "due_at": time.time() + DELAYS[notice.attempts]}
                connection.execute(notices.update().where(this).values(again))

    def drop_all(self) -> None:
        if self._database.finds(notices.select()):
            with self._database.writing() as connection:
                connection.execute(notices.delete())
