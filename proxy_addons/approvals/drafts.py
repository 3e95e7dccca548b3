"""Reading drafts, and the one function that changes their state."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import batched

import sqlalchemy as sa

from proxy_addons.model.lifecycle import MOVES, UNFINISHED, Effect, Event, State
from proxy_addons.model.records import Draft
from proxy_addons.store import notices
from proxy_addons.store.audit import Audit
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load, starts_with
from proxy_addons.store.tables import drafts
from proxy_addons.telemetry import metrics


@dataclass(frozen=True, slots=True)
class Stats:
    counts: dict[State, int]
    oldest_held: float | None


@dataclass(frozen=True, slots=True)
class Crowd:
    """One agent's held drafts of one kind."""

    agent: str
    name: str
    drafts: int
    amount: float | None
    newest: int


class Drafts:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def move(
        self,
        connection: sa.Connection,
        draft_id: str,
        event: Event,
        *,
        by: object = None,
        **changes: object,
    ) -> Draft | None:
        """The changed draft, or None if the event does not apply to it now."""
        sources, state = MOVES[event]
        now = time.time()
        changes |= {"state": state, "finished_at": None if state in UNFINISHED else now}
        if event in (Event.APPROVE, Event.DENY):
            changes["decided_at"] = now
        if state is State.SENT:
            changes.setdefault("outcome", Effect.SUCCEEDED)
        moving = drafts.update().where(drafts.c.id == draft_id, drafts.c.state.in_(sources))
        if event in (Event.APPROVE, Event.CLAIM):
            moving = moving.where(drafts.c.expires_at > now)
        for draft in load(Draft, connection, moving.values(changes).returning(drafts)):
            self._audit.append(
                connection,
                state,
                hold=draft.id,
                agent=draft.agent,
                summary=draft.summary,
                by=by or changes.get("decided_by"),
                note=changes.get("note"),
                status=changes.get("status"),
                outcome=changes.get("outcome"),
            )
            if state is State.SENT:
                metrics.OUTCOMES.labels(draft.outcome).inc()
            if state is State.UNKNOWN or changes.get("outcome") is Effect.REJECTED:
                notices.post(connection, draft.outcome or state, draft.id, draft.agent, draft.summary)
            return draft
        return None

    def replace_older(self, connection: sa.Connection, agent: str, slot: str, newer: str | None) -> None:
        """The agent has changed its mind, and a person who approved the older write would undo that."""
        older = sa.select(drafts.c.id).filter_by(state=State.HELD, agent=agent, slot=slot)
        note = f"Draft {newer} replaced it." if newer else "A newer write, which was allowed, replaced it."
        for draft_id in set(connection.scalars(older)) - {newer}:
            self.move(connection, draft_id, Event.REPLACE, note=note)

    def get(self, draft_id: str) -> Draft | None:
        return next(iter(self._select(drafts.select().where(drafts.c.id == draft_id))), None)

    def starting_with(self, prefix: str) -> list[Draft]:
        """At most two, which is enough to tell whether the prefix names one."""
        return self._select(drafts.select().where(starts_with(drafts.c.id, prefix)).limit(2))

    def page(
        self, states: Collection[State], limit: int, before: int | None = None, agent: str | None = None
    ) -> list[Draft]:
        """Newest first. Each state is read on its own, straight from the index."""
        query = drafts.select().order_by(drafts.c.seq.desc()).limit(limit)
        if before is not None:
            query = query.where(drafts.c.seq < before)
        if agent is not None:
            query = query.where(drafts.c.agent == agent)
        with self._database.reading() as connection:
            found = [
                d for state in set(states) for d in load(Draft, connection, query.filter_by(state=state))
            ]
        return sorted(found, key=lambda draft: -draft.seq)[:limit]

    def states(self, ids: Sequence[str]) -> dict[str, State]:
        with self._database.reading() as connection:
            return {
                draft_id: State(state)
                for batch in batched(ids, 5000)
                for draft_id, state in connection.execute(
                    sa.select(drafts.c.id, drafts.c.state).where(drafts.c.id.in_(batch))
                )
            }

    def stats(self) -> Stats:
        counting = sa.select(drafts.c.state, sa.func.count()).where(drafts.c.state.in_(UNFINISHED))
        oldest = sa.select(drafts.c.created_at).filter_by(state=State.HELD).order_by(drafts.c.seq).limit(1)
        with self._database.reading() as connection:
            counts = dict(connection.execute(counting.group_by(drafts.c.state)).tuples().all())
            return Stats({state: counts.get(state, 0) for state in UNFINISHED}, connection.scalar(oldest))

    def crowds(self, least: int, among: int) -> list[Crowd]:
        """Among the newest held drafts."""
        name = sa.func.coalesce(drafts.c.rule, drafts.c.operation).label("name")
        amount = sa.cast(sa.func.nullif(drafts.c.amount, "Infinity"), sa.Double).label("amount")
        held = sa.select(drafts.c.seq, drafts.c.agent, name, amount).where(drafts.c.state == State.HELD)
        newest = held.order_by(drafts.c.seq.desc()).limit(among).subquery()
        count = sa.func.count().label("drafts")
        totals = (
            count,
            sa.func.sum(newest.c.amount).label("amount"),
            sa.func.max(newest.c.seq).label("newest"),
        )
        query = sa.select(newest.c.agent, newest.c.name, *totals)
        query = query.group_by(newest.c.agent, newest.c.name).having(count >= least).order_by(count.desc())
        with self._database.reading() as connection:
            return load(Crowd, connection, query.limit(10))

    def _select(self, query: sa.Executable) -> list[Draft]:
        with self._database.reading() as connection:
            return load(Draft, connection, query)
