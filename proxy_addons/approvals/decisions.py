"""What a person can do with a draft."""

import time
from dataclasses import dataclass

import sqlalchemy as sa

from proxy_addons.approvals.drafts import Drafts
from proxy_addons.approvals.grants import Grants
from proxy_addons.decision.grants import is_grantable
from proxy_addons.model.lifecycle import Event, Kind, State
from proxy_addons.model.records import Draft, Grant
from proxy_addons.model.text import printable, shorten
from proxy_addons.policy.approvals import Approvals
from proxy_addons.store.database import Database
from proxy_addons.store.tables import drafts

LONGEST_GRANT = 30 * 86400
MOST_USES = 10_000


class Conflict(Exception):
    """The decision can't be made. The message tells the person why."""


@dataclass(frozen=True, slots=True)
class Terms:
    """Of a grant. It is always bounded in both."""

    seconds: float = 3600
    uses: int = 10

    @classmethod
    def given(cls, seconds: float | None, uses: int | None) -> "Terms | None":
        if seconds is None and uses is None:
            return None
        default = cls()
        terms = cls(default.seconds if seconds is None else seconds, default.uses if uses is None else uses)
        if not (0 < terms.seconds <= LONGEST_GRANT and 0 < terms.uses <= MOST_USES):
            raise Conflict(f"A grant lasts up to 30 days and has 1 to {MOST_USES:,} uses.")
        return terms


class Decisions:
    def __init__(self, database: Database, drafts: Drafts, grants: Grants) -> None:
        self._database, self._drafts, self._grants = database, drafts, grants

    def approve(
        self, draft_id: str, approver: str, settings: Approvals, terms: Terms | None = None
    ) -> tuple[Draft, Grant | None]:
        with self._database.writing() as connection:
            retry = connection.scalar(sa.select(drafts.c.kind).filter_by(id=draft_id)) == Kind.RETRY
            until = time.time() + (settings.retry if retry else settings.expire)
            draft = self._move(connection, draft_id, Event.APPROVE, decided_by=approver, expires_at=until)
            if retry:
                self._grants.open(connection, draft, approver, settings.retry, 1, for_retry=True)
            if not terms:
                return draft, None
            if not is_grantable(draft):
                problem = (
                    "This draft does not state its amount or recipients, so a grant would have no bound."
                )
                raise Conflict(f"{problem} Approve it without one.")
            return draft, self._grants.open(
                connection, draft, approver, terms.seconds, terms.uses, for_retry=False
            )

    def deny(self, draft_id: str, approver: str, reason: str | None = None) -> Draft:
        note = printable(shorten(reason.strip(), 500)) if reason else None
        with self._database.writing() as connection:
            return self._move(connection, draft_id, Event.DENY, decided_by=approver, note=note)

    def resolve(self, draft_id: str, approver: str, *, sent: bool) -> Draft:
        event, note = (
            (Event.CONFIRM, "It took effect.") if sent else (Event.DISCARD, "It did not take effect.")
        )
        with self._database.writing() as connection:
            return self._move(connection, draft_id, event, decided_by=approver, note=note)

    def _move(self, connection: sa.Connection, draft_id: str, event: Event, **changes: object) -> Draft:
        if draft := self._drafts.move(connection, draft_id, event, **changes):
            return draft
        state = connection.scalar(sa.select(drafts.c.state).filter_by(id=draft_id))
        needed = State.HELD if event in (Event.APPROVE, Event.DENY) else State.UNKNOWN
        raise Conflict(f"Draft {draft_id} is {State.EXPIRED if state == needed else state}, not {needed}.")
