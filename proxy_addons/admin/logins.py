"""Sign-in links and the console's sessions. Only digests are stored."""

import secrets
import time

import sqlalchemy as sa

from proxy_addons.approvals.approvers import Approver
from proxy_addons.runtime.store import Store
from proxy_addons.store.tables import sessions

LINK_SECONDS = 120
SESSION_SECONDS = 12 * 3600


class Logins:
    def __init__(self, store: Store) -> None:
        self._database, self._cipher, self._approvers = store.database, store.cipher, store.approvers

    def open_link(self, approver: Approver) -> str:
        """A code that signs in once, so that no token goes into a URL."""
        return self._open("link", approver, LINK_SECONDS)

    def by_link(self, code: str) -> Approver | None:
        with self._database.writing() as connection:
            credential = connection.scalar(
                sessions.delete().where(self._unexpired("link", code)).returning(sessions.c.token)
            )
        return self._approvers.by_credential(credential) if credential else None

    def open_session(self, approver: Approver) -> str:
        return self._open("session", approver, SESSION_SECONDS)

    def by_session(self, session: str) -> Approver | None:
        with self._database.reading() as connection:
            credential = connection.scalar(
                sa.select(sessions.c.token).where(self._unexpired("session", session))
            )
        return self._approvers.by_credential(credential) if credential else None

    def key_of(self, session: str) -> str:
        """What a request must bring besides the session's cookie."""
        return self._cipher.digest("session key", session)

    def close_session(self, session: str) -> None:
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(self._unexpired("session", session)))

    def _open(self, purpose: str, approver: Approver, seconds: float) -> str:
        secret = secrets.token_urlsafe(32)
        row = {"id": self._cipher.digest(purpose, secret), "token": approver.credential}
        with self._database.writing() as connection:
            connection.execute(sessions.insert().values(**row, expires_at=time.time() + seconds))
        return secret

    def _unexpired(self, purpose: str, secret: str) -> sa.ColumnElement[bool]:
        return (sessions.c.id == self._cipher.digest(purpose, secret)) & (sessions.c.expires_at > time.time())
