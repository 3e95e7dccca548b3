"""Runs: each is one session of an agent, with its own name, login and keys."""

import json
import re
import secrets
import time
from dataclasses import astuple

import sqlalchemy as sa

from proxy_addons.model.lifecycle import UNFINISHED, State
from proxy_addons.model.principal import Principal
from proxy_addons.policy.runs import Run, RunPlan
from proxy_addons.store.audit import Audit
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import drafts, grants, runs

MOST_BRANCHES = 1000


def is_running(connection: sa.Connection, name: str) -> bool:
    return (connection.scalar(sa.select(runs.c.expires_at).filter_by(name=name)) or 0) > time.time()


class Runs:
    def __init__(self, database: Database, cipher: Cipher, audit: Audit, admin_token: str) -> None:
        self._database, self._cipher, self._audit = database, cipher, audit
        self.starter = cipher.digest("starter", admin_token)
        """The token with which approvers start runs. It can do nothing else."""

    def open(self, agent: str, plan: RunPlan) -> tuple[Principal, str]:
        """With the run's password, which can't be read again."""
        words = (re.sub(r"[^A-Za-z0-9_.]+", "-", label).strip("-.")[:24] for label in plan.labels)
        principal = Principal(agent, "-".join(filter(None, [*words, secrets.token_hex(4)])), plan.owner)
        password, name = secrets.token_urlsafe(32), principal.name
        stored = json.dumps([astuple(principal), plan.model_dump()]).encode()
        row = {
            "name": name,
            "password": self._cipher.digest("run", password),
            "sealed": self._cipher.seal(f"runs {name}", stored),
            "branches": "[]",
            "expires_at": time.time() + plan.lasts,
        }
        with self._database.writing() as connection:
            connection.execute(runs.insert(), row)
            facts = {"owner": plan.owner, "repository": plan.repository, "preset": plan.preset}
            self._audit.append(connection, "run_started", agent=name, **facts)
        return principal, password

    def by_password(self, password: str) -> Run | None:
        """Only while the run lasts."""
        is_its = runs.c.password == self._cipher.digest("run", password)
        with self._database.reading() as connection:
            return self._one(connection, is_its & (runs.c.expires_at > time.time()))

    def named(self, name: str) -> Run | None:
        """Also after its end, for as long as a draft may need its keys."""
        with self._database.reading() as connection:
            return self._one(connection, runs.c.name == name)

    def add_branches(self, name: str, refs: list[str]) -> None:
        with self._database.writing() as connection:
            known = json.loads(connection.scalar(sa.select(runs.c.branches).filter_by(name=name)) or "[]")
            latest = list(dict.fromkeys(known + refs))[-MOST_BRANCHES:]
            connection.execute(runs.update().filter_by(name=name).values(branches=json.dumps(latest)))

    def end(self, name: str) -> None:
        """Its grants end with it, and no approved draft waits for its retry any longer."""
        now = time.time()
        live = (grants.c.agent == name) & (grants.c.expires_at > now)
        approved = drafts.update().filter_by(agent=name, state=State.APPROVED)
        with self._database.writing() as connection:
            connection.execute(runs.update().filter_by(name=name).values(expires_at=0))
            connection.execute(grants.update().where(live).values(expires_at=now))
            connection.execute(approved.values(retry_at=None))
            self.forget(connection)

    def forget(self, connection: sa.Connection) -> None:
        waiting = sa.select(drafts.c.agent).where(drafts.c.state.in_(UNFINISHED))
        connection.execute(runs.delete().where(runs.c.expires_at < time.time(), runs.c.name.not_in(waiting)))

    def _one(self, connection: sa.Connection, which: sa.ColumnElement[bool]) -> Run | None:
        if not (row := connection.execute(runs.select().where(which)).first()):
            return None
        principal, plan = json.loads(self._cipher.open(f"runs {row.name}", row.sealed))
        branches = tuple(json.loads(row.branches))
        return Run(Principal(*principal), RunPlan.model_validate(plan), branches)
