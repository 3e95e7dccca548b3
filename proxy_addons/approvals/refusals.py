"""Recent refusals, and escalation when an agent keeps running into the same one."""

import time
from dataclasses import dataclass

import sqlalchemy as sa

from proxy_addons.model.records import Escalation, KeptRefusal
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Verdict
from proxy_addons.policy.approvals import Approvals
from proxy_addons.store import notices
from proxy_addons.store.audit import Audit
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load, new_id, starts_with
from proxy_addons.store.tables import escalations, refusals

KEPT = 10_000
MOST_OPEN = 20
"""Escalations for one agent. Past that the person already knows."""


@dataclass(frozen=True, slots=True)
class Refusal:
    agent: str
    method: str
    url: str
    verdict: Verdict
    write: bool
    suggestion: str | None = None


class Refusals:
    def __init__(self, database: Database, cipher: Cipher, audit: Audit) -> None:
        self._database, self._cipher, self._audit = database, cipher, audit

    def record(self, refusal: Refusal, settings: Approvals) -> bool:
        """Whether this step has been refused often enough to need a person."""
        verdict, now = refusal.verdict, time.time()
        facts = {
            "agent": refusal.agent,
            "method": printable(refusal.method),
            "url": printable(shorten(refusal.url, 500)),
            "reason": verdict.reason,
        }
        step = self._cipher.digest("step", f"{refusal.agent} {refusal.method} {refusal.url}")
        row = facts | {"step": step, "message": printable(shorten(verdict.message, 1000))}
        with self._database.writing() as connection:
            seq = connection.scalar(
                refusals.insert().returning(refusals.c.seq),
                row | {"at": now, "suggestion": refusal.suggestion},
            )
            connection.execute(refusals.delete().where(refusals.c.seq <= seq - KEPT))
            if refusal.write:
                self._audit.append(connection, verdict.outcome, rule=verdict.decided_by, **facts)
            return self._escalate(connection, row, now, settings)

    def recent(
        self, agent: str | None = None, limit: int = 50, before: int | None = None
    ) -> list[KeptRefusal]:
        query = refusals.select().order_by(refusals.c.seq.desc()).limit(limit)
        if agent is not None:
            query = query.filter_by(agent=agent)
        if before is not None:
            query = query.where(refusals.c.seq < before)
        with self._database.reading() as connection:
            return load(KeptRefusal, connection, query)

    def escalations(self, prefix: str | None = None) -> list[Escalation]:
        query = escalations.select().filter_by(dismissed_at=None).order_by(escalations.c.created_at.desc())
        if prefix is not None:
            query = query.where(starts_with(escalations.c.id, prefix))
        with self._database.reading() as connection:
            return load(Escalation, connection, query)

    def dismiss(self, escalation_id: str, approver: str) -> None:
        dismissing = escalations.update().filter_by(id=escalation_id, dismissed_at=None)
        with self._database.writing() as connection:
            if connection.execute(dismissing.values(dismissed_at=time.time())).rowcount:
                self._audit.append(connection, "dismissed", escalation=escalation_id, by=approver)

    def _escalate(
        self, connection: sa.Connection, row: dict[str, str], now: float, settings: Approvals
    ) -> bool:
        this = escalations.c.step == row["step"]
        earlier = connection.execute(escalations.select().where(this)).first()
        since = max(now - settings.escalation.within, (earlier and earlier.dismissed_at) or 0)
        recent = sa.select(refusals.c.seq).where(refusals.c.step == row["step"], refusals.c.at > since)
        if (
            times := len(connection.execute(recent.limit(settings.escalation.after)).all())
        ) < settings.escalation.after:
            return False
        if earlier and not earlier.dismissed_at:
            connection.execute(escalations.update().where(this).values(times=escalations.c.times + 1))
            return True
        still_open = sa.select(escalations.c.id).filter_by(agent=row["agent"], dismissed_at=None)
        if len(connection.execute(still_open).all()) < MOST_OPEN:
            name, summary = new_id(), f"{row['method']} {row['url']} ({row['reason']})"
            connection.execute(escalations.delete().where(this))
            connection.execute(escalations.insert(), row | {"id": name, "times": times, "created_at": now})
            self._audit.append(connection, "escalated", escalation=name, agent=row["agent"], summary=summary)
            notices.post(connection, "escalated", name, row["agent"], summary)
        return True
