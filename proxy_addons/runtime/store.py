"""All that the gateway keeps. Its methods block, are safe on any thread, and raise StoreUnavailable."""

import time
from typing import Self

import sqlalchemy as sa

from proxy_addons.approvals.activity import Activity
from proxy_addons.approvals.admission import Admission, settle
from proxy_addons.approvals.approvers import Approvers
from proxy_addons.approvals.decisions import Decisions
from proxy_addons.approvals.drafts import Drafts
from proxy_addons.approvals.grants import Grants
from proxy_addons.approvals.lists import Lists
from proxy_addons.approvals.marks import Marks
from proxy_addons.approvals.refusals import Refusals
from proxy_addons.approvals.runs import Runs
from proxy_addons.approvals.sending import Sending
from proxy_addons.approvals.sightings import Sightings
from proxy_addons.approvals.twins import Twins
from proxy_addons.approvals.writes import Write
from proxy_addons.model.lifecycle import MOVES, Event
from proxy_addons.policy.approvals import Approvals
from proxy_addons.store import keyring, tables
from proxy_addons.store.audit import Audit
from proxy_addons.store.counters import Counters
from proxy_addons.store.database import Database
from proxy_addons.store.folder import DATABASE, StateFolder
from proxy_addons.store.git_servers import GitServers
from proxy_addons.store.notices import Notices
from proxy_addons.store.presence import presence_in
from proxy_addons.store.slack_messages import SlackMessages
from proxy_addons.store.tables import drafts
from proxy_addons.store.tokens import Tokens
from proxy_addons.store.vault import Vault

SWEPT_AT_ONCE = 500
TIDY_SECONDS = 60

_EXPIRING = (tables.marks, tables.sightings, tables.counters, tables.passes, tables.sessions)


class Store:
    def __init__(self, database: Database, key: str, admin_token: str) -> None:
        database.migrate()
        self.database, self.cipher = database, keyring.unlock(database, key)
        self._presence = presence_in(database)
        self._tidied = 0.0
        self.audit = Audit(database, self.cipher)
        self.vault = Vault(database, self.cipher)
        self.drafts = Drafts(database, self.audit)
        self.twins = Twins(database, self.cipher, self.drafts, self.vault)
        self.twins.index_older()
        self.grants = Grants(database, self.audit)
        self.sending = Sending(database, self.drafts, self.vault, self._presence)
        self.tokens = Tokens(database, self.cipher, self._presence)
        self.marks = Marks(database, self.cipher, self.audit)
        self.sightings = Sightings(database, self.cipher, self.marks)
        self.refusals = Refusals(database, self.cipher, self.audit)
        self.approvers = Approvers(database, self.cipher, self.audit, self.grants, admin_token)
        self.runs = Runs(database, self.cipher, self.audit, admin_token)
        self.decisions = Decisions(database, self.audit, self.drafts, self.grants, self.approvers)
        self.activity = Activity(database)
        self.lists = Lists(database)
        self.git_servers = GitServers(database, self.cipher)
        self.counters = Counters(database)
        self.slack_messages = SlackMessages(database)
        self.notices = Notices(database)

    @classmethod
    def open(cls, state: StateFolder, url: str | None = None) -> Self:
        if not url and state.keeps(DATABASE):
            state.secret_file(DATABASE, bytes)
        return cls(Database(url or state.database_url()), state.store_key(), state.admin_token())

    def close(self) -> None:
        self._presence.close()
        self.database.close()

    def admit(self, write: Write, settings: Approvals) -> Admission:
        return settle(self, write, settings)

    def pulse(self) -> str:
        """Changes whenever there is something new to show."""
        latest = (
            sa.select(sa.func.max(table.c.seq)).scalar_subquery() for table in (tables.audit, tables.refusals)
        )
        with self.database.reading() as connection:
            return "-".join(map(str, connection.execute(sa.select(*latest)).one()))

    def sweep(self, settings: Approvals) -> None:
        """Do what the passing of time calls for."""
        self.sending.lose_abandoned()
        self._expire()
        self._erase(settings)
        if time.time() > self._tidied + TIDY_SECONDS:
            self._tidy(settings)

    def _expire(self) -> None:
        due = drafts.c.state.in_(MOVES[Event.EXPIRE][0]) & (drafts.c.expires_at <= time.time())
        overdue = sa.select(drafts.c.id).where(due).limit(SWEPT_AT_ONCE)
        if self.database.finds(overdue):
            with self.database.writing() as connection:
                for draft_id in connection.scalars(overdue).all():
                    self.drafts.move(connection, draft_id, Event.EXPIRE)

    def _erase(self, settings: Approvals) -> None:
        due = drafts.c.finished_at <= time.time() - settings.retention
        old = sa.select(drafts.c.id).filter_by(erased=False).where(due).limit(SWEPT_AT_ONCE)
        if self.database.finds(old):
            with self.database.writing() as connection:
                ids = connection.scalars(old).all()
                self.vault.erase_drafts(connection, ids)
                erasing = drafts.update().where(drafts.c.id.in_(ids))
                connection.execute(erasing.values(erased=True, evidence=None, collectable=False))

    def _tidy(self, settings: Approvals) -> None:
        now = self._tidied = time.time()
        long_ago = now - max(settings.retention, settings.escalation.within)
        with self.database.writing() as connection:
            for table in _EXPIRING:
                connection.execute(table.delete().where(table.c.expires_at < now))
            connection.execute(tables.refusals.delete().where(tables.refusals.c.at < long_ago))
            connection.execute(
                tables.escalations.delete().where(tables.escalations.c.dismissed_at < long_ago)
            )
            self.vault.erase_unattached(connection)
            connection.execute(
                tables.grants.delete().where(tables.grants.c.expires_at < now - settings.activity)
            )
            self.slack_messages.forget(connection)
            self.runs.forget(connection)
            self.activity.forget(connection, now - settings.activity)
