"""Connections to SQLite or PostgreSQL.

Write transactions run one at a time, across all processes. The audit chain needs that anyway, and it
makes each check-then-change in the store atomic.
"""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from proxy_addons.store.tables import REVISION

PATIENCE = 10
"""Seconds to wait for a lock or a connection."""
_WRITER_LOCK = 0x486F6C64
_SPARE_DISK = 1 << 20

_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON", "journal_size_limit=16777216")


class StoreUnavailable(Exception):
    """The database can't be reached, locked or written. The message quotes no stored text."""


class Database:
    def __init__(self, url: str | sa.URL) -> None:
        try:
            self.url = sa.make_url(url)
            self.is_sqlite = self.url.get_backend_name() == "sqlite"
            self.engine = _sqlite(self.url) if self.is_sqlite else _postgres(self.url)
        except (ArgumentError, ValueError):
            raise StoreUnavailable("HOLDGATE_DATABASE_URL is not like postgresql://user@host/name.") from None
        except ImportError:
            raise StoreUnavailable("PostgreSQL needs its driver: install holdgate[postgres].") from None
        self._turn = threading.Lock()
        self._on_failure: list[Callable[[], None]] = []

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Each statement stands alone."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            raise unavailable(error) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        # Threads queue here, since SQLite's own waiting sleeps and is not fair.
        if not self._turn.acquire(timeout=PATIENCE):
            raise StoreUnavailable("The database is locked.")
        try:
            with self.reading() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                else:
                    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
                yield connection
                connection.commit()
        except StoreUnavailable:
            for callback in self._on_failure:
                callback()
            raise
        finally:
            self._on_failure.clear()
            self._turn.release()

    def on_failure(self, callback: Callable[[], None]) -> None:
        """Inside `writing`. A transaction that fails may have been committed, with only the reply lost."""
        self._on_failure.append(callback)

    def finds(self, query: sa.Select[*tuple[Any, ...]]) -> bool:
        """A look that takes no lock, for work that is seldom there."""
        with self.reading() as connection:
            return connection.execute(query.limit(1)).first() is not None

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Every statement sees the same moment, and no writer waits."""
        with self.reading() as connection:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql(begin)
            yield connection

    def is_empty(self) -> bool:
        with self.reading() as connection:
            return not sa.inspect(connection).has_table("alembic_version")

    def check_room(self, size: int) -> None:
        """SQLite writes everything twice, and a disk that is quite full would stop decisions too."""
        if self.is_sqlite and shutil.disk_usage(self.url.database or "").free < 2 * size + _SPARE_DISK:
            raise StoreUnavailable("The disk is full.")

    def migrate(self) -> None:
        with self.writing() as connection:
            known = sa.inspect(connection).has_table("alembic_version")
            if not known or connection.scalar(sa.text("SELECT version_num FROM alembic_version")) != REVISION:
                self.upgrade(connection, "head")

    def upgrade(self, connection: sa.Connection, revision: str) -> None:
        from alembic import command, config, util  # which would take 10 MB in every process

        scripts = config.Config(attributes={"connection": connection})
        scripts.set_main_option("script_location", "proxy_addons.store:migrations")
        try:
            command.upgrade(scripts, revision)
        except util.CommandError:
            raise StoreUnavailable("The database was written by a newer Holdgate. Upgrade.") from None

    def close(self) -> None:
        """SQLite's log is folded into its main file, which is then the whole database."""
        if self.is_sqlite:
            with suppress(StoreUnavailable), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.engine.dispose()


def unavailable(error: SQLAlchemyError) -> StoreUnavailable:
    cause = str(error.orig).partition("\n")[0] if isinstance(error, DBAPIError) else type(error).__name__
    return StoreUnavailable(f"The database is unavailable: {cause}")


def _sqlite(url: sa.URL) -> sa.Engine:
    if not url.database:
        raise ValueError("a database in memory would lose drafts")
    arguments = {"timeout": PATIENCE, "isolation_level": None}
    engine = sa.create_engine(url, connect_args=arguments, hide_parameters=True, max_overflow=60)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise ValueError("neither SQLite nor PostgreSQL")
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10},
        hide_parameters=True,
        isolation_level="READ COMMITTED",  # a writer must see what was committed while it waited for the lock
        pool_pre_ping=True,
        pool_timeout=PATIENCE,
    )

    @sa.event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, args: list[Any], options: dict[str, Any]) -> object:
        from proxy_addons.store.postgres import TimeLimitedConnection

        return TimeLimitedConnection.connect(*args, **options)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A replica that vanishes must not keep the writers' lock, or its presence, for long.
        connection.execute(
            f"SET lock_timeout = '{PATIENCE}s'; SET idle_in_transaction_session_timeout = '30s';"
            "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
        )
        connection.commit()

    return engine
