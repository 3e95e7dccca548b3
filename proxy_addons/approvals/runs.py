"""Runs: each is one session of an agent, with its own name, login and keys."""

import json
import re
import secrets
import time
from dataclasses import astuple

import sqlalchemy as sa

from proxy_addons.model.lifecycle import UNFINISHED
from proxy_addons.model.principal import Principal
from proxy_addons.policy.runs import Run, RunPlan
from proxy_addons.store.audit import Audit
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import drafts, runs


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
            "preset": plan.preset,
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

    def end(self, name: str) -> None:
        with self._database.writing() as connection:
            connection.execute(runs.update().filter_by(name=name).values(expires_at=0))
            self.forget(connection)

    def forget(self, connection: sa.Connection) -> None:
        waiting = sa.select(drafts.c.agent).where(drafts.c.state.in_(UNFINISHED))
        connection.execute(runs.delete().where(runs.c.expires_at < time.time(), runs.c.name.not_in(waiting)))

    def _one(self, connection: sa.Connection, which: sa.ColumnElement[bool]) -> Run | None:
        if not (row := connection.execute(runs.select().where(which)).first()):
            return None
        principal, plan = json.loads(self._cipher.open(f"runs {row.name}", row.sealed))
        branches = tuple(json.loads(row.branches))
        return Run(Principal(*principal), RunPlan.model_validate(plan), row.preset, branches)
