"""Which drafts have a message in Slack, and how much of each draft's timeline its message shows."""

import time
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from proxy_addons.model.lifecycle import State
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load
from proxy_addons.store.tables import activity, drafts
from proxy_addons.store.tables import slack_messages as messages

LEASE = 30
"""No other replica takes a message meanwhile. It is also the pause after a failure."""
OPEN_PER_AGENT = 10
"""An agent's further drafts are posted as these are decided, so that it can't bury the others'."""
GIVE_UP_SECONDS = 86400


@dataclass(frozen=True, slots=True)
class Posting:
    draft: str
    channel: str | None
    ts: str | None
    """Slack's id for the message. None until it has been posted."""
    latest: int
    """The last entry in the draft's timeline."""


class SlackMessages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take_due(self) -> Posting | None:
        """A message that is out of date, or else a draft that has none yet."""
        if not (self._database.finds(_outdated()) or self._database.finds(_unposted())):
            return None
        with self._database.writing() as connection:
            if not load(Posting, connection, _outdated()) and (draft := connection.scalar(_unposted())):
                connection.execute(messages.insert(), {"draft": draft, "shown": -1, "due_at": 0})
            for posting in load(Posting, connection, _outdated()):
                connection.execute(
                    messages.update().filter_by(draft=posting.draft).values(due_at=time.time() + LEASE)
                )
                return posting
        return None

    def settle(self, posting: Posting, channel: str | None, ts: str | None) -> None:
        shown = {"channel": channel, "ts": ts, "shown": posting.latest, "due_at": 0}
        with self._database.writing() as connection:
            connection.execute(messages.update().filter_by(draft=posting.draft).values(shown))

    def put_off(self, posting: Posting, seconds: float) -> None:
        with self._database.writing() as connection:
            connection.execute(
                messages.update().filter_by(draft=posting.draft).values(due_at=time.time() + seconds)
            )

    def forget(self, connection: sa.Connection) -> None:
        ended = sa.exists().where(
            drafts.c.id == messages.c.draft, drafts.c.finished_at < time.time() - GIVE_UP_SECONDS
        )
        connection.execute(messages.delete().where(ended))


def _outdated() -> sa.Select[*tuple[Any, ...]]:
    newest = sa.select(sa.func.coalesce(sa.func.max(activity.c.seq), 0)).where(
        activity.c.draft == messages.c.draft
    )
    latest = newest.scalar_subquery()
    query = sa.select(messages, latest.label("latest"))
    return (
        query.where(messages.c.shown < latest, messages.c.due_at <= time.time()).order_by("due_at").limit(1)
    )


def _unposted() -> sa.Select[*tuple[Any, ...]]:
    posted = drafts.alias()
    crowding = sa.select(posted.c.agent).join_from(messages, posted, posted.c.id == messages.c.draft)
    crowding = crowding.where(posted.c.state == State.HELD).group_by(posted.c.agent)
    query = sa.select(drafts.c.id).where(
        drafts.c.state == State.HELD,
        ~sa.exists().where(messages.c.draft == drafts.c.id),
        drafts.c.agent.not_in(crowding.having(sa.func.count() >= OPEN_PER_AGENT)),
    )
    return query.order_by(drafts.c.seq).limit(1)
