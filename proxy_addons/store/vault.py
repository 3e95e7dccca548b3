"""Requests and answers at rest: encrypted, in chunks, so that none has to fit in memory."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from itertools import batched, chain
from typing import Any, Literal

import sqlalchemy as sa

from proxy_addons.model.principal import Principal
from proxy_addons.model.request import Body, Headers, Request, Response
from proxy_addons.model.target import Target
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database, StoreUnavailable
from proxy_addons.store.tables import chunks, messages

CHUNKS_AT_ONCE = 32
"""Other writers get a turn between batches."""
ABANDONED_AFTER = 600
"""Seconds since a message that belongs to nothing was last written to."""

type Role = Literal["request", "answer", "preview"]

_CHUNK = sa.select(chunks.c.data).filter_by(message=sa.bindparam("name"), number=sa.bindparam("number"))
_NAME = sa.select(messages.c.id).filter_by(draft=sa.bindparam("draft"), role=sa.bindparam("role"))


class Vault:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    def put(self, message: Request | Response) -> str:
        """It belongs to nothing until `attach`, and is erased if that never comes."""
        if isinstance(message, Request):
            self._database.check_room(message.body.size)
        return self.put_pieces(chain([json.dumps(_head(message)).encode()], message.body.chunks()))

    def put_pieces(self, pieces: Iterable[bytes]) -> str:
        """Each can be read by itself, with `read_chunk`."""
        name = secrets.token_hex(16)
        try:
            self._write(name, pieces)
        except Exception:
            self.discard(name)
            raise
        return name

    def _write(self, name: str, pieces: Iterable[bytes]) -> None:
        for turn, batch in enumerate(batched(enumerate(pieces), CHUNKS_AT_ONCE)):
            rows = [
                {"message": name, "number": n, "data": self._cipher.seal(f"{name} {n}", data)}
                for n, data in batch
            ]
            marking = messages.update().filter_by(id=name) if turn else messages.insert().values(id=name)
            with self._database.writing() as connection:
                if connection.execute(marking.values(created_at=time.time())).rowcount == 0:
                    raise StoreUnavailable("Storing the message took too long.")
                connection.execute(chunks.insert(), rows)

    def discard(self, name: str) -> None:
        """Unless it was attached. If the store is down, the sweep does it later."""
        with suppress(StoreUnavailable), self._database.writing() as connection:
            self.erase_unattached(connection, name)

    def attach(self, connection: sa.Connection, name: str, draft: str, role: Role) -> None:
        attaching = messages.update().where(messages.c.id == name).values(draft=draft, role=role)
        if not connection.execute(attaching).rowcount:
            raise StoreUnavailable("Storing the message took too long.")

    def request(self, draft: str) -> Request | None:
        if not (found := self._open(draft, "request")):
            return None
        head, body = found
        principal = Principal(head["agent"], head.get("run", ""), head.get("owner", ""))
        return Request(head["method"], Target(*head["target"]), _headers(head), body, principal)

    def answer(self, draft: str) -> Response | None:
        if not (found := self._open(draft, "answer")):
            return None
        head, body = found
        return Response(head["status"], head["phrase"], _headers(head), body, _headers(head, "trailers"))

    def erase(self, connection: sa.Connection, condition: sa.ColumnElement[bool]) -> None:
        connection.execute(
            chunks.delete().where(chunks.c.message.in_(sa.select(messages.c.id).where(condition)))
        )
        connection.execute(messages.delete().where(condition))

    def erase_drafts(self, connection: sa.Connection, drafts: Sequence[str]) -> None:
        self.erase(connection, messages.c.draft.in_(drafts))

    def erase_unattached(self, connection: sa.Connection, name: str | None = None) -> None:
        which = messages.c.id == name if name else messages.c.created_at < time.time() - ABANDONED_AFTER
        self.erase(connection, messages.c.draft.is_(None) & which)

    def read_chunk(self, name: str, number: int) -> bytes:
        with self._database.reading() as connection:
            sealed = connection.scalar(_CHUNK, {"name": name, "number": number})
        if sealed is None:
            raise StoreUnavailable("A stored message has been erased, or is incomplete.")
        return self._cipher.open(f"{name} {number}", sealed)

    def name_of(self, draft: str, role: Role) -> str | None:
        with self._database.reading() as connection:
            name: str | None = connection.scalar(_NAME, {"draft": draft, "role": role})
        return name

    def _open(self, draft: str, role: Role) -> tuple[dict[str, Any], Body] | None:
        if (name := self.name_of(draft, role)) is None:
            return None
        head = json.loads(self.read_chunk(name, 0))
        return head, _StoredBody(self, name, head["size"])


@dataclass(frozen=True)
class _StoredBody:
    vault: Vault
    name: str
    size: int

    def chunks(self) -> Iterator[bytes]:
        number = read = 0
        while read < self.size:
            number += 1
            read += len(data := self.vault.read_chunk(self.name, number))
            yield data


def _head(message: Request | Response) -> dict[str, object]:
    head = {"headers": message.headers.fields, "size": message.body.size}
    if isinstance(message, Request):
        return (
            head | {"method": message.method, "target": astuple(message.target)} | asdict(message.principal)
        )
    return head | {"status": message.status, "phrase": message.phrase, "trailers": message.trailers.fields}


def _headers(head: dict[str, Any], which: str = "headers") -> Headers:
    return Headers((name, value) for name, value in head.get(which, ()))
