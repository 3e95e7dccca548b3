"""The store key, and the keys that it has replaced.

A rotation seals the old key under the new one and rewrites nothing else, so it is one small transaction
whatever the tables hold. What is stored afterwards can't be read or forged with an old key.
"""

import json

import sqlalchemy as sa

from proxy_addons.store import settings
from proxy_addons.store.cipher import Cipher, RetiredKey
from proxy_addons.store.database import Database, StoreUnavailable
from proxy_addons.store.tables import audit

PROOF, _RETIRED = "key", "retired keys"


class WrongKey(StoreUnavailable):
    pass


def unlock(database: Database, key: str) -> Cipher:
    """A new database is bound to the first key that opens it."""
    cipher = Cipher(key)
    with database.writing() as connection:
        if (known := settings.get(connection, PROOF)) is None:
            settings.put(connection, PROOF, cipher.proof)
        elif known != cipher.proof:
            advice = "Set HOLDGATE_STORE_KEY to that key, or restore the file store-key in the state folder."
            raise WrongKey(f"The database was made with another key. {advice}")
        sealed = settings.get(connection, _RETIRED)
    retired = json.loads(cipher.open(_RETIRED, bytes.fromhex(sealed))) if sealed else []
    return Cipher(key, [RetiredKey(*each) for each in retired])


def rotate(connection: sa.Connection, old: Cipher, key: str) -> Cipher:
    last = connection.scalar(sa.select(sa.func.max(audit.c.seq))) or 0
    new = Cipher(key, [*old.retired, RetiredKey(old.key, last)])
    settings.put(connection, _RETIRED, new.seal(_RETIRED, json.dumps(new.retired).encode()).hex())
    settings.put(connection, PROOF, new.proof)
    return new
