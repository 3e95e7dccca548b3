"""The people who decide, and their tokens. Only digests are stored."""

import hmac
import json
import re
import secrets
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from proxy_addons.approvals.conflict import Conflict
from proxy_addons.approvals.grants import Grants
from proxy_addons.store.audit import Audit
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import approvers

DEFAULT = "admin"
"""Holds the admin token, and alone may add and remove the others. It is in no group."""
VOUCHED_SECONDS = 7 * 86400
"""How long a provider's word on a person's groups holds. Each sign-in renews it."""


@dataclass(frozen=True, slots=True)
class Role:
    groups: tuple[str, ...] = ()
    read_only: bool = False


ORDINARY = Role()


@dataclass(frozen=True, slots=True)
class Approver:
    name: str
    credential: str = field(repr=False)
    """The token's digest. A session ends when its token does."""
    role: Role = ORDINARY
    vouched_until: float | None = None
    """Set for those who sign in through a provider."""

    @property
    def is_admin(self) -> bool:
        return self.name == DEFAULT

    @property
    def bar(self) -> str | None:
        """Why this person can decide nothing."""
        if self.role.read_only:
            return "You may look, but not decide."
        if self.vouched_until and self.vouched_until < time.time():
            return "Sign in to the console again, so that your groups are known."
        return None

    def is_in(self, groups: Iterable[str]) -> bool:
        return not {*map(str.casefold, groups)}.isdisjoint(map(str.casefold, self.role.groups))


class Approvers:
    def __init__(
        self, database: Database, cipher: Cipher, audit: Audit, grants: Grants, admin_token: str
    ) -> None:
        self._database, self._cipher, self._audit, self._grants = database, cipher, audit, grants
        self._admin = Approver(DEFAULT, cipher.digest("token", admin_token))

    def everyone(self) -> list[Approver]:
        with self._database.reading() as connection:
            return [self._admin, *_select(connection, sa.true())]

    def named(self, connection: sa.Connection, names: Collection[str]) -> list[Approver]:
        others = _select(connection, approvers.c.name.in_(names)) if names else []
        return [self._admin] * (DEFAULT in names) + others

    def by_token(self, token: str) -> Approver | None:
        return self.by_credential(self._cipher.digest("token", token.strip()))

    def by_credential(self, credential: str) -> Approver | None:
        if hmac.compare_digest(credential, self._admin.credential):
            return self._admin
        with self._database.reading() as connection:
            return next(iter(_select(connection, approvers.c.token == credential)), None)

    def add(self, name: str, by: str, role: Role = ORDINARY) -> str:
        """The new token, which can't be read again."""
        with self._database.writing() as connection:
            return self._add(connection, name, by, role)

    def change(self, name: str, by: str, role: Role) -> None:
        with self._database.writing() as connection:
            if not (found := _select(connection, approvers.c.name == name)):
                raise Conflict("No approver of that name can be changed.")
            if found[0].vouched_until:
                raise Conflict(f"The groups of {name} come from the provider. Change them there.")
            self._change(connection, found[0], by, role)

    def remove(self, name: str, by: str) -> None:
        with self._database.writing() as connection:
            if not self._remove(connection, name, by):
                raise Conflict("No approver of that name can be removed.")

    def vouch(self, subject: str, name: str, role: Role | None) -> Approver | None:
        """Takes a provider's word on who has signed in. With no role, that person is no longer an approver.

        The subject is the person. They keep the name that they first came with, so they never count twice.
        """
        this, by = approvers.c.subject == subject, "the provider"
        with self._database.writing() as connection:
            known = next(iter(_select(connection, this)), None)
            if known and role:
                self._change(connection, known, by, role)
            elif known:
                self._remove(connection, known.name, by)
            elif role:
                self._add(connection, name, by, role, subject)
            connection.execute(
                approvers.update().where(this).values(vouched_until=time.time() + VOUCHED_SECONDS)
            )
            return next(iter(_select(connection, this)), None)

    def _add(
        self, connection: sa.Connection, name: str, by: str, role: Role, subject: str | None = None
    ) -> str:
        if not re.fullmatch(r"\w[\w.@+'-]{0,253}", name):
            raise Conflict("A name has up to 254 letters, digits and the marks . @ + - _ '")
        if name.casefold() in {DEFAULT, *map(str.casefold, connection.scalars(sa.select(approvers.c.name)))}:
            raise Conflict(f"There is already an approver named {name}.")
        token = secrets.token_urlsafe(32)
        row = {"name": name, "token": self._cipher.digest("token", token), "created_at": time.time()}
        connection.execute(approvers.insert(), row | _columns(role) | {"subject": subject})
        self._audit.append(connection, "approver_added", approver=name, by=by, **_facts(role))
        return token

    def _change(self, connection: sa.Connection, approver: Approver, by: str, role: Role) -> None:
        if role == approver.role:
            return
        connection.execute(approvers.update().filter_by(name=approver.name).values(_columns(role)))
        self._audit.append(connection, "approver_changed", approver=approver.name, by=by, **_facts(role))
        if role.read_only or set(approver.role.groups) - set(role.groups):
            self._grants.end_for(connection, approver.name, by)

    def _remove(self, connection: sa.Connection, name: str, by: str) -> bool:
        if removed := bool(connection.execute(approvers.delete().filter_by(name=name)).rowcount):
            self._audit.append(connection, "approver_removed", approver=name, by=by)
            self._grants.end_for(connection, name, by)
        return removed


def _select(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Approver]:
    return [
        Approver(row.name, row.token, Role(tuple(json.loads(row.groups)), row.read_only), row.vouched_until)
        for row in connection.execute(approvers.select().where(condition).order_by("name"))
    ]


def _columns(role: Role) -> dict[str, Any]:
    return {"groups": json.dumps(role.groups), "read_only": role.read_only}


def _facts(role: Role) -> dict[str, Any]:
    return {"groups": role.groups or None, "read_only": role.read_only or None}
