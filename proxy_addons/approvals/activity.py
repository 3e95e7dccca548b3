"""What agents did, and what people did about it: the audit record in a form that can be searched."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from proxy_addons.approvals.filters import Filter
from proxy_addons.model.verdict import Outcome, Reason
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load
from proxy_addons.store.tables import activity, drafts, reads

HOUR = 3600
OF_AGENTS = ("marked", "unmarked", "escalated", "revoked")
"""Events that are no request, and belong in an agent's story all the same."""

_drafted = (activity.c.event == Outcome.HELD) & (drafts.c.id == activity.c.draft)
_state = sa.case(
    (drafts.c.state.is_not(None), drafts.c.state),
    (activity.c.reason == Reason.GRANT, "granted"),
    (activity.c.reason == "observed", "observed"),
    else_=activity.c.event,
)
_ENTRIES = sa.select(
    *(column for column in activity.c if column.name not in ("status", "by")),
    _state.label("state"),
    drafts.c.outcome,
    sa.func.coalesce(drafts.c.status, activity.c.status).label("status"),
    sa.func.coalesce(drafts.c.decided_by, activity.c.by).label("by"),
).outerjoin_from(activity, drafts, _drafted)


@dataclass(frozen=True, slots=True)
class Entry:
    seq: int
    """That of its entry in the audit record."""
    at: float
    event: str
    state: str
    """For a write that was held, the state of its draft today."""
    agent: str
    method: str | None
    url: str | None
    reason: str | None
    rule: str | None
    summary: str | None
    status: int | None
    outcome: str | None
    """Of a draft that was sent: `succeeded` or `rejected`."""
    draft: str | None
    grant: str | None
    by: str | None
    note: str | None


@dataclass(frozen=True, slots=True)
class HostRead:
    host: str
    reads: int
    last_at: float


class Activity:
    def __init__(self, database: Database) -> None:
        self._database = database

    def requests(self, wanted: Filter, limit: int, before: int | None = None) -> list[Entry]:
        """Every write, whatever became of it. Newest first."""
        return self._newest(activity.c.method.is_not(None), wanted, limit, before)

    def of_agents(self, wanted: Filter, limit: int, before: int | None = None) -> list[Entry]:
        """The writes, with the marks and revocations between them."""
        belongs = activity.c.method.is_not(None) | activity.c.event.in_(OF_AGENTS)
        return self._newest(belongs, wanted, limit, before)

    def timeline(self, draft: str, limit: int = 200) -> list[Entry]:
        """Oldest first, with the writes that the draft's grant let through."""
        given = sa.select(activity.c.grant).filter_by(draft=draft, event="granted").correlate(None)
        query = _ENTRIES.where((activity.c.draft == draft) | activity.c.grant.in_(given))
        with self._database.reading() as connection:
            return load(Entry, connection, query.order_by(activity.c.seq).limit(limit))

    def hosts_read(self, wanted: Filter, limit: int) -> list[HostRead]:
        """The most read first. Reads are counted by the hour."""
        total = sa.cast(sa.func.sum(reads.c.reads), sa.BigInteger).label("reads")
        query = sa.select(reads.c.host, total, sa.func.max(reads.c.last_at).label("last_at"))
        query = query.where(wanted.on(agent=reads.c.agent, url=reads.c.host, at=reads.c.last_at))
        with self._database.reading() as connection:
            return load(
                HostRead, connection, query.group_by("host").order_by(total.desc(), "host").limit(limit)
            )

    def agents(self, limit: int) -> list[str]:
        """The agents and runs of the last while, the latest first."""
        wrote = sa.select(activity.c.agent, activity.c.at).order_by(activity.c.seq.desc()).limit(5000)
        read = sa.select(reads.c.agent, reads.c.last_at).order_by(reads.c.hour.desc()).limit(5000)
        both = sa.union_all(wrote.subquery().select(), read.subquery().select()).subquery()
        query = sa.select(both.c.agent).group_by(both.c.agent)
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(sa.func.max(both.c.at).desc()).limit(limit)))

    def add(self, counts: Mapping[tuple[str, str], int], statuses: Mapping[int, int]) -> None:
        """Reads by agent and host, and the answers to writes by their entry's number."""
        now = time.time()
        with self._database.writing() as connection:
            for (agent, host), count in counts.items():
                key = {"hour": int(now // HOUR), "agent": agent, "host": host}
                adding = reads.update().filter_by(**key).values(reads=reads.c.reads + count, last_at=now)
                if not connection.execute(adding).rowcount:
                    connection.execute(reads.insert(), key | {"reads": count, "last_at": now})
            if statuses:
                answering = activity.update().where(activity.c.seq == sa.bindparam("entry"))
                connection.execute(answering, [{"entry": n, "status": it} for n, it in statuses.items()])

    def forget(self, connection: sa.Connection, before: float) -> None:
        """Drafts keep their timelines, and the audit record keeps everything."""
        connection.execute(reads.delete().where(reads.c.hour < before // HOUR))
        old = sa.select(activity.c.seq).where(activity.c.draft.is_(None), activity.c.at < before)
        connection.execute(activity.delete().where(activity.c.seq.in_(old.limit(20_000).correlate(None))))

    def _newest(
        self, kind: sa.ColumnElement[bool], wanted: Filter, limit: int, before: int | None
    ) -> list[Entry]:
        row = activity.c
        searched = (row.summary, row.rule, row.reason, row.method, row.draft, row.grant, row.by)
        query = _ENTRIES.where(
            kind,
            wanted.on(*searched, drafts.c.decided_by, agent=row.agent, url=row.url, at=row.at, state=_state),
        )
        if before is not None:
            query = query.where(row.seq < before)
        with self._database.reading() as connection:
            return load(Entry, connection, query.order_by(row.seq.desc()).limit(limit))
