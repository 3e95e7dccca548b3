"""Claiming an approved draft, reporting how it went, and collecting its answer."""

import time
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from proxy_addons.approvals.drafts import Drafts
from proxy_addons.model.lifecycle import Effect, Event, Kind, State
from proxy_addons.model.principal import agent_in
from proxy_addons.model.records import Draft
from proxy_addons.model.request import Response
from proxy_addons.model.text import printable, shorten
from proxy_addons.store.database import Database
from proxy_addons.store.presence import Presence
from proxy_addons.store.tables import drafts
from proxy_addons.store.vault import Vault

SHORTEST_POSTPONEMENT, LONGEST_POSTPONEMENT = 3, 300


class Route(NamedTuple):
    """An agent's drafts, those of all its runs, to one origin or to any."""

    agent: str
    origin: str = ""

    @classmethod
    def of(cls, draft: Draft) -> Self:
        return cls(agent_in(draft.agent), "/".join(draft.url.split("/")[:3]))

    def matches(self) -> sa.ColumnElement[bool]:
        mine = sa.func.substr(drafts.c.agent + "/", 1, len(self.agent) + 1) == f"{self.agent}/"
        if not self.origin:
            return mine
        return mine & (drafts.c.url + "/").startswith(f"{self.origin}/", autoescape=True)


class Sending:
    def __init__(self, database: Database, drafts: Drafts, vault: Vault, presence: Presence) -> None:
        self._database, self._drafts, self._vault, self._presence = database, drafts, vault, presence
        self._dropped: list[Draft] = []
        """Claims whose transaction failed. Nobody acts on them, though the database may have them."""

    def claim_next(self, busy: Collection[Route] = ()) -> Draft | None:
        """The oldest approved request that is on no `busy` route, now this process's to send."""
        self._fail_dropped()
        ready = sa.select(drafts.c.id).filter_by(state=State.APPROVED, kind=Kind.REQUEST)
        ready = ready.where(drafts.c.expires_at > time.time()).order_by(drafts.c.seq).limit(1)
        ready = ready.where(sa.func.coalesce(drafts.c.retry_at, 0) <= time.time())
        ready = ready.where(*(~route.matches() for route in busy))
        if not self._database.finds(ready):
            return None
        with self._database.writing() as connection:
            draft_id = connection.scalar(ready)
            return self.claim_in(connection, draft_id) if draft_id else None

    def claim_in(self, connection: sa.Connection, draft_id: str) -> Draft | None:
        mine = {"sender": self._presence.mine(), "sent_at": time.time(), "expires_at": None}
        if claim := self._drafts.move(connection, draft_id, Event.CLAIM, retry_at=None, note=None, **mine):
            self._database.on_failure(partial(self._dropped.append, claim))
        return claim

    def claim_for_agent(self, draft_id: str, seconds: float) -> Draft | None:
        """A claim by the agent's own process, which has `seconds` to report."""
        now = time.time()
        with self._database.writing() as connection:
            return self._drafts.move(connection, draft_id, Event.CLAIM, sent_at=now, expires_at=now + seconds)

    def finish(
        self,
        draft_id: str,
        status: int,
        answer: Response | None = None,
        collected: bool = False,
        rejection: str | None = None,
    ) -> None:
        """`rejection` is the origin's reason for turning the write down."""
        stored = self._vault.put(answer) if answer else None
        with self._database.writing() as connection:
            ending = _answered(status, rejection) | {"collectable": bool(stored) and not collected}
            if self._drafts.move(connection, draft_id, Event.FINISH, **ending) and stored:
                self._vault.attach(connection, stored, draft_id, "answer")

    def postpone(self, draft: Draft, cause: str, lasts: float) -> None:
        """Nothing went out. It is tried less and less often, for as long as its approval `lasts`."""
        now = time.time()
        approved_at = draft.decided_at or now
        wait = min(max((now - approved_at) / 2, SHORTEST_POSTPONEMENT), LONGEST_POSTPONEMENT)
        later = {"retry_at": now + wait, "expires_at": approved_at + lasts, "sender": None, "sent_at": None}
        with self._database.writing() as connection:
            self._drafts.move(
                connection, draft.id, Event.POSTPONE, note=printable(shorten(cause, 500)), **later
            )

    def hurry(self, draft_id: str) -> None:
        """Try a postponed draft at once."""
        with self._database.writing() as connection:
            connection.execute(drafts.update().filter_by(id=draft_id).values(retry_at=None))

    def fail(self, draft_id: str, cause: str) -> None:
        self._end(draft_id, Event.FAIL, cause)

    def lose(self, draft_id: str, cause: str) -> None:
        self._end(draft_id, Event.LOSE, cause)

    def miss(self, draft_id: str, status: int, rejection: str | None = None) -> None:
        """The retry that sent the draft did not stay for the answer."""
        with self._database.writing() as connection:
            self._drafts.move(
                connection, draft_id, Event.FINISH, collectable=True, **_answered(status, rejection)
            )

    def start_collecting(self, draft_id: str) -> bool:
        """True for one caller at a time. If its process dies, the answer waits for the next."""
        waiting = sa.select(drafts.c.collector).filter_by(id=draft_id, collectable=True)
        with self._database.writing() as connection:
            row = connection.execute(waiting).first()
            if not row or (row.collector is not None and self._presence.is_alive(row.collector, connection)):
                return False
            connection.execute(drafts.update().filter_by(id=draft_id).values(collector=self._presence.mine()))
            return True

    def end_collecting(self, draft_id: str, delivered: bool) -> None:
        """An answer counts as collected only once the client has been given all of it."""
        changes = {"collector": None} | ({"collectable": False} if delivered else {})
        with self._database.writing() as connection:
            connection.execute(drafts.update().filter_by(id=draft_id).values(changes))

    def lose_abandoned(self) -> None:
        """A send whose process has died, or whose claim was never reported, may or may not have happened."""
        sending = sa.select(drafts.c.id, drafts.c.sender, drafts.c.expires_at).filter_by(state=State.SENDING)
        if not self._database.finds(sending):
            return
        with self._database.writing() as connection:
            for draft_id, sender, deadline in connection.execute(sending).all():
                if (
                    deadline < time.time()
                    if sender is None
                    else not self._presence.is_alive(sender, connection)
                ):
                    cause = (
                        "The agent never reported."
                        if sender is None
                        else "The gateway stopped while sending."
                    )
                    self._drafts.move(connection, draft_id, Event.LOSE, note=cause)

    def _fail_dropped(self) -> None:
        """`sent_at` tells a dropped claim from a later one on the same draft."""
        for claim in list(self._dropped):
            with self._database.writing() as connection:
                if connection.scalar(sa.select(drafts.c.sent_at).filter_by(id=claim.id)) == claim.sent_at:
                    self._drafts.move(connection, claim.id, Event.FAIL, note="The database failed.")
            self._dropped.remove(claim)

    def _end(self, draft_id: str, event: Event, cause: str) -> None:
        with self._database.writing() as connection:
            self._drafts.move(connection, draft_id, event, note=printable(shorten(cause, 500)))


def _answered(status: int, rejection: str | None) -> dict[str, Any]:
    ending: dict[str, Any] = {"status": status, "sent_at": time.time()}
    if rejection or status >= 400:
        ending |= {"outcome": Effect.REJECTED, "note": printable(shorten(rejection or str(status), 300))}
    return ending
