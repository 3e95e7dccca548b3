"""Where each destination that a run has met first appeared. Names are digests, and excerpts are sealed."""

import time
from collections.abc import Collection, Iterable, Mapping
from itertools import batched

import sqlalchemy as sa

from proxy_addons.approvals.marks import Marks
from proxy_addons.model.records import Evidence
from proxy_addons.model.sources import ANYTHING, TOO_MANY, Destination, Memory, Sort
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import sightings

MOST = 20_000
"""Of each kind, for each run."""
_AT_ONCE = 5000
_NAMED, _LINK, _OWN = "named", "link", "own"


class Sightings:
    def __init__(self, database: Database, cipher: Cipher, marks: Marks) -> None:
        self._database, self._cipher, self._marks = database, cipher, marks

    def recall(self, agent: str, wanted: Collection[Destination]) -> Memory:
        with self._database.reading() as connection:
            found = self._find(connection, agent, wanted)
        return {each: self._marks.open(sealed) if sealed else None for each, sealed in found.items()}

    def remember(self, agent: str, page: str, excerpts: dict[Destination, str], seconds: float) -> None:
        """What untrusted text names. To forget one would free it, so past `MOST` all are suspect."""
        with self._database.writing() as connection:
            new = self._renew(connection, agent, excerpts, seconds)
            links = [each for each in new if each.sort is Sort.LINK][-MOST:]
            named = [each for each in new if each.sort is not Sort.LINK]
            if len(named) > (room := self._room(connection, agent, _NAMED)):
                facts = [each for each in named if each.sort is Sort.FACT and each is not TOO_MANY]
                named = [*{*named[:room], *facts, *self._renew(connection, agent, [TOO_MANY], seconds)}]
            sealed = {each: self._marks.seal(Evidence(page, excerpts.get(each, ""))) for each in named}
            self._add(connection, agent, _NAMED, sealed, seconds)
            if links:
                self._forget_links(connection, agent, len(links) - self._room(connection, agent, _LINK))
                self._add(connection, agent, _LINK, dict.fromkeys(links), seconds)

    def vouch(self, agent: str, own: Collection[Destination], seconds: float, key: str = "") -> bool:
        """Make these the run's own, unless untrusted text named them first: an agent can ask for this too.

        Only a `key` that was first given before the run read anything untrusted overrules that text.
        True if this key is one.
        """
        proof = Destination(Sort.FACT, f"takes reports from {key}")
        with self._database.writing() as connection:
            facts = self._find(connection, agent, [proof, ANYTHING, TOO_MANY])
            if proven := bool(key) and (proof in facts or ANYTHING not in facts):
                own = [proof, *own]
                self._delete(connection, agent, own)
            elif TOO_MANY in facts:
                return False
            new = self._renew(connection, agent, own, seconds)[: self._room(connection, agent, _OWN)]
            self._add(connection, agent, _OWN, dict.fromkeys(new), seconds)
        return proven

    def _find(
        self, connection: sa.Connection, agent: str, wanted: Iterable[Destination]
    ) -> dict[Destination, bytes | None]:
        found: dict[Destination, bytes | None] = {}
        live = sa.select(sightings.c.digest, sightings.c.evidence).where(sightings.c.expires_at > time.time())
        for batch in batched(wanted, _AT_ONCE):
            digests = {self._digest(each): each for each in batch}
            rows = connection.execute(live.filter_by(agent=agent).where(sightings.c.digest.in_(digests)))
            found |= {digests[row.digest]: row.evidence for row in rows}
        return found

    def _renew(
        self, connection: sa.Connection, agent: str, met: Collection[Destination], seconds: float
    ) -> list[Destination]:
        """Keeps the known ones for longer, and gives the others."""
        now, mine = time.time(), sightings.c.agent == agent
        connection.execute(sightings.delete().where(mine, sightings.c.expires_at <= now + 1))
        known = self._find(connection, agent, met)
        for batch in batched(map(self._digest, known), _AT_ONCE):
            renewing = sightings.update().where(mine, sightings.c.digest.in_(batch))
            connection.execute(renewing.values(expires_at=now + seconds))
        return [each for each in met if each not in known]

    def _add(
        self,
        connection: sa.Connection,
        agent: str,
        kind: str,
        new: Mapping[Destination, bytes | None],
        seconds: float,
    ) -> None:
        shared = {"agent": agent, "kind": kind, "expires_at": time.time() + seconds}
        if rows := [shared | {"digest": self._digest(each), "evidence": it} for each, it in new.items()]:
            connection.execute(sightings.insert(), rows)

    def _delete(self, connection: sa.Connection, agent: str, unwanted: Iterable[Destination]) -> None:
        for batch in batched(map(self._digest, unwanted), _AT_ONCE):
            connection.execute(sightings.delete().filter_by(agent=agent).where(sightings.c.digest.in_(batch)))

    def _forget_links(self, connection: sa.Connection, agent: str, count: int) -> None:
        """The oldest. Following a forgotten link only takes an approval."""
        if count > 0:
            links = sa.select(sightings.c.digest).filter_by(agent=agent, kind=_LINK)
            oldest = links.order_by(sightings.c.expires_at).limit(count)
            connection.execute(
                sightings.delete().filter_by(agent=agent).where(sightings.c.digest.in_(oldest))
            )

    def _room(self, connection: sa.Connection, agent: str, kind: str) -> int:
        counting = sa.select(sa.func.count()).select_from(sightings).filter_by(agent=agent, kind=kind)
        return max(MOST - connection.execute(counting).scalar_one(), 0)

    def _digest(self, destination: Destination) -> str:
        return self._cipher.digest("destination", str(destination))[:32]
