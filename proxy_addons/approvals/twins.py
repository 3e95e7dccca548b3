"""Finding the drafts that a write repeats. Fingerprints are stored keyed, so they tell nothing of a body."""

import time

import sqlalchemy as sa

from proxy_addons.approvals.drafts import Drafts
from proxy_addons.model.lifecycle import UNFINISHED, Event, Kind, State
from proxy_addons.model.principal import agent_in
from proxy_addons.model.records import Draft
from proxy_addons.services.fingerprint import Fingerprint, fingerprint
from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load
from proxy_addons.store.tables import drafts
from proxy_addons.store.vault import Vault

MOST_KEYS = 1000
"""Random idempotency keys that one draft counts."""

_NEWEST = drafts.select().order_by(drafts.c.seq.desc())
_TWIN = _NEWEST.where(drafts.c.fingerprint == sa.bindparam("exact")).limit(1)
_ALIKE = _NEWEST.where(
    drafts.c.likeness.in_(sa.bindparam("likenesses", expanding=True)),
    sa.or_(
        *(drafts.c.state == state for state in UNFINISHED if state is not State.HELD),
        (drafts.c.state == State.HELD) & (drafts.c.agent == sa.bindparam("asker")),
        (drafts.c.state == State.DENIED) & (drafts.c.expires_at > sa.bindparam("now")),
        (drafts.c.state == State.SENT)
        & ~drafts.c.erased
        & (drafts.c.collectable | drafts.c.status.is_(None)),
    ),
)


class Twins:
    def __init__(self, database: Database, cipher: Cipher, drafts: Drafts, vault: Vault) -> None:
        self._database, self._cipher, self._drafts, self._vault = database, cipher, drafts, vault

    def find(
        self, connection: sa.Connection, agent: str, prints: Fingerprint
    ) -> tuple[Draft | None, list[Draft]]:
        """The latest draft that the write is a retry of, and all with its content that may still matter.

        Those include what was decided in the agent's other runs, as a new run may resume an old one's work.
        """
        now, twin = time.time(), None
        for twin in load(Draft, connection, _TWIN, {"exact": self._keyed(agent, prints.exact)}):
            if twin.expires_at is not None and twin.expires_at <= now:
                twin = self._drafts.move(connection, twin.id, Event.EXPIRE) or twin
        likenesses = [self._keyed(agent_in(agent), likeness) for likeness in prints.likenesses]
        return twin, load(Draft, connection, _ALIKE, {"likenesses": likenesses, "asker": agent, "now": now})

    def columns(self, agent: str, prints: Fingerprint) -> dict[str, object]:
        """What a new draft is found by."""
        keys = {self._key(prints)} if prints.random_key else set()
        return {
            "fingerprint": self._keyed(agent, prints.exact),
            "likeness": self._keyed(agent_in(agent), prints.likenesses[0]),
            **_counted(keys),
        }

    def join(self, connection: sa.Connection, draft: Draft, prints: Fingerprint) -> Draft:
        """Count the retry's random key, since it may have been meant as a write of its own."""
        if not prints.random_key or draft.state is not State.HELD or draft.keys >= MOST_KEYS:
            return draft
        seen = connection.scalar(sa.select(drafts.c.key_digests).filter_by(id=draft.id)) or ""
        joining = drafts.update().filter_by(id=draft.id).values(_counted({*seen.split(), self._key(prints)}))
        return load(Draft, connection, joining.returning(drafts))[0]

    def index_older(self) -> None:
        """Fingerprint again the drafts that have no likeness. No migration can, as it takes the store key."""
        older = sa.select(drafts.c.id, drafts.c.agent, drafts.c.kind).filter_by(likeness=None, erased=False)
        with self._database.reading() as connection:
            rows = connection.execute(older).all()
        for draft_id, agent, kind in rows:
            if request := self._vault.request(draft_id):
                columns = self.columns(agent, fingerprint(request, Kind(kind)))
                with self._database.writing() as connection:
                    connection.execute(drafts.update().filter_by(id=draft_id, likeness=None).values(columns))

    def _keyed(self, agent: str, digest: str) -> str:
        return self._cipher.digest("fingerprint", f"{agent} {digest}")

    def _key(self, prints: Fingerprint) -> str:
        return self._cipher.digest("idempotency key", prints.random_key)[:12]


def _counted(keys: set[str]) -> dict[str, object]:
    return {"keys": len(keys), "key_digests": " ".join(keys)}
