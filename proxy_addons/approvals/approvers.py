"""The people who decide, and their tokens. Only digests are stored."""

import hmac
import re
import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from proxy_addons.approvals.decisions import Conflict
from proxy_addons.approvals.grants import Grants
from proxy_addons.store.audit import Audit
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import approvers

DEFAULT = "admin"
"""Holds the admin token, and alone may add and remove the others."""


@dataclass(frozen=True, slots=True)
class Approver:
    name: str
    credential: str
    """The token's digest. A session ends when its token does."""


class Approvers:
    def __init__(
        self, database: Database, cipher: Cipher, audit: Audit, grants: Grants, admin_token: str
    ) -> None:
        self._database, self._cipher, self._audit, self._grants = database, cipher, audit, grants
        self._default = cipher.digest("token", admin_token)

    def names(self) -> list[str]:
        with self._database.reading() as connection:
            return [DEFAULT, *connection.scalars(sa.select(approvers.c.name).order_by("name"))]

    def add(self, name: str, by: str) -> str:
        """The new token, which can't be read again."""
        if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
            raise Conflict("A name has up to 64 letters, digits and the marks . @ + - _")
        token = secrets.token_urlsafe(32)
        with self._database.writing() as connection:
            if name == DEFAULT or connection.scalar(sa.select(approvers.c.name).filter_by(name=name)):
                raise Conflict(f"There is already an approver named {name}.")
            row = {"name": name, "token": self._cipher.digest("token", token), "created_at": time.time()}
            connection.execute(approvers.insert(), row)
            self._audit.append(connection, "approver_added", approver=name, by=by)
        return token

    def remove(self, name: str, by: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute(approvers.delete().filter_by(name=name)).rowcount:
                raise Conflict("No approver of that name can be removed.")
            self._audit.append(connection, "approver_removed", approver=name, by=by)
            self._grants.end_for(connection, name, by)

    def by_token(self, token: str) -> Approver | None:
        return self.by_credential(self._cipher.digest("token", token.strip()))

    def by_credential(self, credential: str) -> Approver | None:
        if hmac.compare_digest(credential, self._default):
            return Approver(DEFAULT, credential)
        with self._database.reading() as connection:
            name = connection.scalar(sa.select(approvers.c.name).filter_by(token=credential))
        return Approver(name, credential) if name else None
