"""Backups, restores and new keys. They work on the state itself, so no approver's token can do them."""

import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from proxy_addons.model.lifecycle import MOVES, Event
from proxy_addons.runtime.store import Store
from proxy_addons.store import keyring, tables
from proxy_addons.store.audit import Audit
from proxy_addons.store.copying import copy_database
from proxy_addons.store.database import Database
from proxy_addons.store.files import StateError, new_file, rename
from proxy_addons.store.folder import DATABASE, STORE_KEY, VARIABLES, StateFolder, checked_key, new_key

_RESTORED = "Restored from a backup. It may have been decided and sent after the backup was made."


@contextmanager
def opened(folder: StateFolder) -> Iterator[Database]:
    """The database that is there, as it is: nothing is made or migrated."""
    folder.require(DATABASE, STORE_KEY)
    with closing(Database(folder.database_url())) as database:
        if database.is_empty():
            raise StateError("The database is empty. Give the gateway's --state and its variables.")
        yield database


@contextmanager
def audit_record(folder: StateFolder) -> Iterator[Audit]:
    with opened(folder) as database:
        yield Audit(database, keyring.unlock(database, folder.store_key()))


def back_up(folder: StateFolder, path: Path) -> list[str]:
    """Returns the variables whose values the backup does not hold."""
    keys = [name for name in VARIABLES if name != DATABASE]
    with opened(folder) as database, new_file(path) as file, _scratch(path.parent) as scratch:
        folder.require(*keys)
        with closing(Database(_sqlite(scratch))) as copy:
            copy_database(database, copy)
        with zipfile.ZipFile(
            file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as bundle:
            bundle.write(scratch / DATABASE, DATABASE)
            for name in filter(folder.keeps, keys):
                bundle.write(folder.path / name, name)
    return [VARIABLES[name] for name in keys if not folder.keeps(name)]


def restore(folder: StateFolder, path: Path, *, unused_since: bool) -> int:
    """Into an empty folder and database. Returns how many drafts became `unknown`."""
    with folder.alone(), _scratch(folder.path) as scratch:
        if present := [name for name in (*VARIABLES, f"{DATABASE}-wal") if (folder.path / name).exists()]:
            raise StateError(
                f"{folder.path} already holds {present[0]}. Move the folder aside, or give another."
            )
        _unpack(path, scratch)
        unpacked = StateFolder(scratch)
        unpacked.require(*(name for name in VARIABLES if name != DATABASE))
        with closing(
            Store(Database(_sqlite(scratch)), unpacked.store_key(), unpacked.admin_token())
        ) as store:
            doubted = _take_up(store, path.name, unused_since)
            if not folder.keeps(DATABASE):
                with closing(Database(folder.database_url())) as target:
                    if not target.is_empty():
                        raise StateError("The database already holds a gateway's state. Give an empty one.")
                    copy_database(store.database, target)
        for name in filter(folder.keeps, VARIABLES):
            rename(scratch / name, folder.path / name)
    return doubted


def rotate_key(folder: StateFolder) -> None:
    """The new key is on the disk before the database needs it, so a rotation that is cut off can be rerun."""
    given, pending = os.environ.get("HOLDGATE_NEW_STORE_KEY"), f"{STORE_KEY}.new"
    if not (given or folder.keeps(STORE_KEY)):
        raise StateError("The key comes from HOLDGATE_STORE_KEY. Put the new one in HOLDGATE_NEW_STORE_KEY.")
    with folder.alone(), opened(folder) as database:
        key = checked_key(given, "HOLDGATE_NEW_STORE_KEY") if given else new_key().decode()
        if key == folder.store_key():
            raise StateError("The new key is the same as the old one.")
        if folder.keeps(STORE_KEY):
            key = folder.secret_file(pending, key.encode).read_text()
        try:
            old = keyring.unlock(database, folder.store_key())
        except keyring.WrongKey:
            keyring.unlock(database, key)
        else:
            with database.writing() as connection:
                Audit(database, keyring.rotate(connection, old, key)).append(connection, "key_rotated")
        if folder.keeps(STORE_KEY):
            rename(folder.path / pending, folder.path / STORE_KEY)


def _take_up(store: Store, backup: str, unused_since: bool) -> int:
    """What may have been sent or spent since the backup can't be sent or spent again."""
    with store.database.writing() as connection:
        store.audit.append(connection, "restored", backup=backup, unused_since=unused_since)
        if unused_since:
            return 0
        open_drafts = sa.select(tables.drafts.c.id).where(tables.drafts.c.state.in_(MOVES[Event.RESTORE][0]))
        doubted = connection.scalars(open_drafts).all()
        for draft in doubted:
            store.drafts.move(connection, draft, Event.RESTORE, note=_RESTORED, expires_at=None)
        now = time.time()
        for table in (tables.grants, tables.sessions, tables.runs):
            connection.execute(table.update().where(table.c.expires_at > now).values(expires_at=now))
    return len(doubted)


def _unpack(path: Path, scratch: Path) -> None:
    try:
        with zipfile.ZipFile(path) as bundle:
            for name in {DATABASE, *VARIABLES.keys() & bundle.namelist()}:
                with bundle.open(name) as packed, new_file(scratch / name) as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
        raise StateError(f"{path} is not a Holdgate backup, or it is damaged.") from None
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}.") from None


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=parent, prefix=".holdgate-") as name:
        yield Path(name)


def _sqlite(folder: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(folder / DATABASE))
