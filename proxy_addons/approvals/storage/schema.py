"""Brings a database to the tables that the code uses."""

from pathlib import Path

import sqlalchemy as sa

from proxy_addons.approvals.storage.tables import REVISION, metadata

_version = sa.Table(
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32)),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


class UnknownRevision(Exception):
    pass


def make_current(connection: sa.Connection) -> None:
    """Only an older database needs Alembic, which would stay in memory and take 15 MB."""
    if not sa.inspect(connection).has_table(_version.name):
        create(connection)
    elif connection.scalar(_version.select()) != REVISION:
        upgrade(connection)


def create(connection: sa.Connection) -> None:
    metadata.create_all(connection, checkfirst=False)
    make_audit_append_only(connection)
    _version.create(connection)
    connection.execute(_version.insert().values(version_num=REVISION))


def upgrade(connection: sa.Connection) -> None:
    from alembic import command, config, util

    scripts = config.Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    scripts.set_main_option("script_location", folder.replace("%", "%%"))
    try:
        command.upgrade(scripts, "head")
    except util.CommandError as error:
        raise UnknownRevision from error


def make_audit_append_only(connection: sa.Connection) -> None:
    """The first migration calls this too. Before a change here, give it a copy and add a migration."""
    if connection.dialect.name == "sqlite":
        for action in ("UPDATE", "DELETE"):
            connection.exec_driver_sql(
                f"CREATE TRIGGER audit_no_{action.lower()} BEFORE {action} ON audit "
                "BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END"
            )
        return
    connection.exec_driver_sql(
        "CREATE FUNCTION audit_append_only() RETURNS trigger LANGUAGE plpgsql "
        "AS $$ BEGIN RAISE 'the audit record is append-only'; END $$"
    )
    connection.exec_driver_sql(
        "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
        "EXECUTE FUNCTION audit_append_only()"
    )
