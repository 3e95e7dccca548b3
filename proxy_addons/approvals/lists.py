"""The lists of drafts, grants and refusals that people search. Each is newest first, and pages by `seq`."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from proxy_addons.approvals.filters import Column, Filter
from proxy_addons.model.lifecycle import Effect, State
from proxy_addons.model.records import Draft, Grant, KeptRefusal
from proxy_addons.store.database import Database
from proxy_addons.store.rows import build, load
from proxy_addons.store.tables import activity, drafts, grants, refusals

type Query = sa.Select[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Decided:
    seq: int
    at: float
    draft: Draft


@dataclass(frozen=True, slots=True)
class GrantGiven:
    seq: int
    grant: Grant
    state: str
    """`live`, `spent`, `expired` or `revoked`."""
    used: int
    revoked_by: str | None


class Lists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def drafts(
        self, states: Collection[State], wanted: Filter, limit: int, before: int | None = None
    ) -> list[Draft]:
        """Each state is read on its own, straight from the index."""
        query = _page(
            drafts.select().where(_of_drafts(wanted, drafts.c.created_at)), drafts.c.seq, limit, before
        )
        with self._database.reading() as connection:
            found = [
                it for state in set(states) for it in load(Draft, connection, query.filter_by(state=state))
            ]
        return sorted(found, key=lambda draft: -draft.seq)[:limit]

    def waiting(self, limit: int) -> dict[str, int]:
        """How many held drafts each agent has. The fewest come first, since those are easily missed."""
        count = sa.func.count()
        query = sa.select(drafts.c.agent, count).filter_by(state=State.HELD).group_by(drafts.c.agent)
        with self._database.reading() as connection:
            return dict(connection.execute(query.order_by(count, drafts.c.agent).limit(limit)).all())

    def decided(self, wanted: Filter, limit: int, before: int | None = None) -> list[Decided]:
        """In the order of the decisions. A draft that nobody decided is listed as it expired."""
        lapsed = (activity.c.event == State.EXPIRED) & drafts.c.decided_by.is_(None)
        query = sa.select(drafts, activity.c.seq.label("entry"), activity.c.at)
        query = query.join_from(activity, drafts, drafts.c.id == activity.c.draft).where(
            activity.c.event.in_((State.APPROVED, State.DENIED)) | lapsed, _of_drafts(wanted, activity.c.at)
        )
        return [
            Decided(row["entry"], row["at"], build(Draft, row))
            for row in self._rows(_page(query, activity.c.seq, limit, before))
        ]

    def mishaps(self, seconds: float, limit: int) -> list[Draft]:
        """Approved drafts that lately failed or were turned down, and that nobody has taken note of."""
        noticed = sa.exists().where(
            activity.c.draft == drafts.c.id,
            activity.c.event.in_(("dismissed", State.FAILED)),
            activity.c.by.is_not(None),
        )
        wrong = (drafts.c.state == State.FAILED) | (drafts.c.outcome == Effect.REJECTED)
        query = drafts.select().filter_by(erased=False).where(drafts.c.finished_at > time.time() - seconds)
        query = query.where(wrong, ~noticed).order_by(drafts.c.finished_at.desc())
        with self._database.reading() as connection:
            return load(Draft, connection, query.limit(limit))

    def grants(self, wanted: Filter, limit: int, before: int | None = None) -> list[GrantGiven]:
        """Those that people gave, whether or not they have ended."""
        row, events = grants.c, activity.alias()
        own = events.c.grant == row.id
        used = sa.select(sa.func.count()).where(own, events.c.method.is_not(None)).scalar_subquery()
        revoker = (
            sa.select(sa.func.max(events.c.by)).where(own, events.c.event == "revoked").scalar_subquery()
        )
        state = sa.case(
            (revoker.is_not(None), "revoked"),
            (row.uses_left <= 0, "spent"),
            (row.expires_at <= time.time(), "expired"),
            else_="live",
        )
        searched = (row.id, row.rule, row.operation, row.target, row.approver)
        query = (
            sa.select(
                grants, activity.c.seq, state.label("state"), used.label("used"), revoker.label("revoker")
            )
            .join_from(grants, activity, (activity.c.grant == row.id) & (activity.c.event == "granted"))
            .join(drafts, drafts.c.id == row.draft)
            .where(wanted.on(*searched, agent=row.agent, url=drafts.c.url, at=row.created_at, state=state))
        )
        return [
            GrantGiven(it["seq"], build(Grant, it), it["state"], it["used"], it["revoker"])
            for it in self._rows(_page(query, activity.c.seq, limit, before))
        ]

    def refusals(self, wanted: Filter, limit: int, before: int | None = None) -> list[KeptRefusal]:
        """A refusal's state is its reason."""
        row = refusals.c
        query = refusals.select().where(
            wanted.on(
                row.method, row.message, row.reason, agent=row.agent, url=row.url, at=row.at, state=row.reason
            )
        )
        with self._database.reading() as connection:
            return load(KeptRefusal, connection, _page(query, row.seq, limit, before))

    def reasons(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(sa.select(refusals.c.reason).distinct()))

    def _rows(self, query: Query) -> list[sa.RowMapping]:
        with self._database.reading() as connection:
            return list(connection.execute(query).mappings())


def _of_drafts(wanted: Filter, at: Column) -> sa.ColumnElement[bool]:
    row = drafts.c
    searched = (row.id, row.summary, row.rule, row.operation, row.decided_by, row.note)
    return wanted.on(*searched, agent=row.agent, url=row.url, at=at, state=row.state)


def _page(query: Query, seq: Column, limit: int, before: int | None) -> Query:
    return (query if before is None else query.where(seq < before)).order_by(seq.desc()).limit(limit)
