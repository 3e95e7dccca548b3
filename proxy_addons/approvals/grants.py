"""Grants: one agent may repeat one operation on one target, a few times, for a while, and for no more."""

import time

import sqlalchemy as sa

from proxy_addons.decision.grants import PRESET, is_step_of
from proxy_addons.model.records import Draft, Grant
from proxy_addons.model.text import span
from proxy_addons.model.verdict import Operation
from proxy_addons.store.audit import Audit
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load, new_id, starts_with
from proxy_addons.store.tables import grants, votes

STEPS_PER_USE = 10_000
"""As many parts as S3 allows an upload."""


def grant_terms(uses: int, seconds: float) -> str:
    return f"{uses:,} use{'s' * (uses != 1)} within {span(seconds)}"


def _live() -> sa.Select[*tuple[object, ...]]:
    return grants.select().where(grants.c.expires_at > time.time(), grants.c.uses_left > 0)


_CANDIDATES = (
    grants.select()
    .where(grants.c.agent == sa.bindparam("agent"), grants.c.expires_at > sa.bindparam("now"))
    .where(grants.c.uses_left > 0)
    .where(
        grants.c.operation.in_([sa.bindparam("operation"), PRESET]) | (grants.c.draft == sa.bindparam("twin"))
    )
    .order_by(grants.c.for_retry.desc(), grants.c.expires_at)
)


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
        preset: bool = False,
    ) -> Grant:
        scope = {
            name: getattr(draft, name)
            for name in ("agent", "rule", "operation", "target", "scope", "amount", "recipients")
        } | ({"operation": PRESET, "target": draft.routine_in} if preset else {})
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
            note="the agent's retry" if for_retry else grant_terms(uses, seconds),
            **scope,
        )
        return grant

    def find(
        self, connection: sa.Connection, agent: str, operation: Operation, twin: Draft | None
    ) -> list[Grant]:
        """Those that might cover a write. Grants for a retry come first, then the soonest to end."""
        wanted = {"agent": agent, "now": time.time(), "operation": operation.name, "twin": twin and twin.id}
        return load(Grant, connection, _CANDIDATES, wanted)

    def use(self, connection: sa.Connection, grant: Grant, operation: Operation) -> None:
        column = grants.c.steps_left if is_step_of(grant, operation) else grants.c.uses_left
        connection.execute(grants.update().filter_by(id=grant.id).values({column: column - 1}))

    def live(self, prefix: str | None = None) -> list[Grant]:
        query = _live() if prefix is None else _live().where(starts_with(grants.c.id, prefix))
        with self._database.reading() as connection:
            return load(Grant, connection, query.order_by(grants.c.created_at.desc()))

    def revoke(self, grant_id: str, approver: str) -> None:
        with self._database.writing() as connection:
            self._end(connection, grants.c.id == grant_id, approver)

    def end_for(self, connection: sa.Connection, approver: str, by: str) -> None:
        """An approver's grants end with them, and so do those that needed their agreement."""
        agreed_to = sa.select(votes.c.draft).filter_by(approver=approver)
        self._end(connection, (grants.c.approver == approver) | grants.c.draft.in_(agreed_to), by)

    def _end(self, connection: sa.Connection, which: sa.ColumnElement[bool], by: str) -> None:
        """The row stays, for the record. With no uses it has ended whatever a replica's clock says."""
        for grant in load(Grant, connection, _live().where(which)):
            ended = {"expires_at": time.time(), "uses_left": 0}
            connection.execute(grants.update().filter_by(id=grant.id).values(ended))
            self._audit.append(
                connection, "revoked", grant=grant.id, hold=grant.draft, agent=grant.agent, by=by
            )
