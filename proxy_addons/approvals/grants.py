"""Grants: one agent may repeat one operation on one target, a few times, for a while, and for no more."""

import time
from decimal import Decimal

import sqlalchemy as sa

from proxy_addons.approvals.records import Draft, Grant
from proxy_addons.model.verdict import Operation
from proxy_addons.store.audit import Audit
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load, new_id, starts_with
from proxy_addons.store.tables import grants

STEPS_PER_USE = 10_000
"""As many parts as S3 allows an upload."""


def _live() -> sa.Select[*tuple[object, ...]]:
    return grants.select().where(grants.c.expires_at > time.time(), grants.c.uses_left > 0)


class Grants:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def open(
        self,
        connection: sa.Connection,
        draft: Draft,
        approver: str,
        seconds: float,
        uses: int,
        *,
        for_retry: bool,
    ) -> Grant:
        scope = {
            name: getattr(draft, name)
            for name in ("agent", "rule", "operation", "target", "amount", "recipients")
        }
        now = time.time()
        opening = grants.insert().values(
            **scope,
            id=new_id(),
            draft=draft.id,
            approver=approver,
            for_retry=for_retry,
            uses_left=uses,
            steps_left=uses * STEPS_PER_USE,
            created_at=now,
            expires_at=now + seconds,
        )
        [grant] = load(Grant, connection, opening.returning(grants))
        self._audit.append(
            connection,
            "granted",
            grant=grant.id,
            hold=draft.id,
            by=approver,
            seconds=seconds,
            uses=uses,
            **scope,
        )
        return grant

    def find(
        self, connection: sa.Connection, agent: str, rule: str | None, operation: Operation
    ) -> list[Grant]:
        """Those that cover the operation. Grants for a retry come first, then the soonest to end."""
        query = _live().filter_by(agent=agent, rule=rule, operation=operation.name, target=operation.target)
        return [
            grant
            for grant in load(
                Grant, connection, query.order_by(grants.c.for_retry.desc(), grants.c.expires_at)
            )
            if _within(operation.amount, grant.amount, grant.for_retry)
            and _within(operation.recipients, grant.recipients, grant.for_retry)
            and (grant.steps_left or not operation.step)
        ]

    def use(self, connection: sa.Connection, grant: Grant, operation: Operation) -> None:
        column = grants.c.steps_left if operation.step else grants.c.uses_left
        connection.execute(grants.update().filter_by(id=grant.id).values({column: column - 1}))

    def live(self, prefix: str | None = None) -> list[Grant]:
        query = _live() if prefix is None else _live().where(starts_with(grants.c.id, prefix))
        with self._database.reading() as connection:
            return load(Grant, connection, query.order_by(grants.c.created_at.desc()))

    def revoke(self, grant_id: str, approver: str) -> None:
        with self._database.writing() as connection:
            if connection.execute(grants.delete().filter_by(id=grant_id)).rowcount:
                self._audit.append(connection, "revoked", grant=grant_id, by=approver)


def _within(asked: Decimal | None, approved: str | None, for_retry: bool) -> bool:
    """An unknown measure is within nothing, except the approval of that same unknown for a retry."""
    if asked is None or approved is None:
        return asked is None and approved is None
    return asked <= Decimal(approved) and (asked.is_finite() or for_retry)
