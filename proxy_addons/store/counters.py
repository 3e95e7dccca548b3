"""Counts that replicas share, for rate limits."""

import time
from collections.abc import Mapping

import sqlalchemy as sa

from proxy_addons.policy.rules import Rule
from proxy_addons.store.database import Database
from proxy_addons.store.tables import counters, passes


class Counters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, deltas: Mapping[str, int], expires_at: float) -> dict[str, int]:
        """The totals afterwards."""
        if changes := {name: delta for name, delta in deltas.items() if delta}:
            with self._database.writing() as connection:
                for name, delta in changes.items():
                    adding = counters.update().filter_by(name=name).values(value=counters.c.value + delta)
                    if not connection.execute(adding).rowcount:
                        connection.execute(
                            counters.insert(), {"name": name, "value": delta, "expires_at": expires_at}
                        )
        with self._database.reading() as connection:
            rows = connection.execute(counters.select().where(counters.c.name.in_(deltas)))
            return {row.name: row.value for row in rows}


def count_passes(connection: sa.Connection, agent: str, rule: str) -> int:
    """Exact, over a sliding window: no hour ever holds more than "5/hour" writes."""
    recent = sa.select(sa.func.count()).where(
        passes.c.agent == agent, passes.c.rule == rule, passes.c.expires_at > time.time()
    )
    return connection.scalar(recent) or 0


def take_pass(connection: sa.Connection, agent: str, rule: Rule) -> None:
    assert rule.rate
    row = {"agent": agent, "rule": rule.name, "expires_at": time.time() + rule.rate.seconds}
    connection.execute(passes.insert(), row)
