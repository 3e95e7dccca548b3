"""The outbox for the webhook. A notice is written with the change that it announces."""

import json
import time
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from proxy_addons.store import settings
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load, new_id, timestamp
from proxy_addons.store.tables import notices

DELAYS = (1, 5, 30, 120, 600, 1800, 3600)
"""Before each further attempt."""
LEASE = 60
GAP = 1
"""Seconds between posts, from all replicas together. Slack allows one a second."""
FLOOD, GAP_AFTER_FLOOD = 5, 10
"""More notices than this, due at once, become one."""
MOST_LISTED = 100

_NOT_BEFORE = "next notice"


@dataclass(frozen=True, slots=True)
class Notice:
    id: str
    payload: str
    attempts: int


def post(connection: sa.Connection, event: str, subject: str, agent: str, summary: str) -> None:
    _insert(connection, {"event": event, "id": subject, "agent": agent, "summary": summary})


class Notices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take_next(self) -> Notice | None:
        """No other replica takes it until the lease runs out."""
        due = notices.select().where(notices.c.due_at <= time.time()).order_by("due_at")
        if not self._database.finds(due):
            return None
        with self._database.writing() as connection:
            if float(settings.get(connection, _NOT_BEFORE) or 0) > time.time():
                return None
            if not (waiting := load(Notice, connection, due.limit(10_000))):
                return None
            flood = len(waiting) > FLOOD
            notice = _fold(connection, waiting) if flood else waiting[0]
            connection.execute(notices.update().filter_by(id=notice.id).values(due_at=time.time() + LEASE))
            _pause(connection, GAP_AFTER_FLOOD if flood else GAP)
        return notice

    def settle(self, notice: Notice, delivered: bool) -> None:
        this = notices.c.id == notice.id
        with self._database.writing() as connection:
            _pause(connection, GAP)
            if delivered or notice.attempts >= len(DELAYS):
                connection.execute(notices.delete().where(this))
            else:
                again = {"attempts": notice.attempts + 1, "due_at": time.time() + DELAYS[notice.attempts]}
                connection.execute(notices.update().where(this).values(again))

    def put_off(self, notice: Notice, seconds: float) -> None:
        """The receiver has asked for a pause. It holds for every notice, and costs this one no attempt."""
        with self._database.writing() as connection:
            _pause(connection, max(seconds, GAP))
            connection.execute(notices.update().filter_by(id=notice.id).values(due_at=0))

    def drop_all(self) -> None:
        if self._database.finds(notices.select()):
            with self._database.writing() as connection:
                connection.execute(notices.delete())


def _insert(connection: sa.Connection, facts: dict[str, object]) -> Notice:
    notice = Notice(new_id(), json.dumps(facts | {"time": timestamp(time.time())}), 0)
    row = {"id": notice.id, "payload": notice.payload, "attempts": 0, "due_at": time.time()}
    connection.execute(notices.insert(), row)
    return notice


def _pause(connection: sa.Connection, seconds: float) -> None:
    until = max(time.time() + seconds, float(settings.get(connection, _NOT_BEFORE) or 0))
    settings.put(connection, _NOT_BEFORE, str(until))


def _fold(connection: sa.Connection, waiting: list[Notice]) -> Notice:
    counts: Counter[str] = Counter()
    listed: list[dict[str, str]] = []
    for facts in (json.loads(notice.payload) for notice in waiting):
        counts.update(facts.get("counts") or [facts["event"]])
        listed += facts.get("notices") or [facts]
    connection.execute(notices.delete().where(notices.c.id.in_([notice.id for notice in waiting])))
    agents = list(dict.fromkeys(facts["agent"] for facts in listed))
    folded = {
        "event": "several",
        "id": None,
        "agent": ", ".join(agents[:5]) + (" and others" if agents[5:] else ""),
        "summary": ", ".join(f"{count:,} {event}" for event, count in counts.most_common()),
    }
    return _insert(connection, {**folded, "counts": counts, "notices": listed[:MOST_LISTED]})
