"""Copies one database into another, of either kind. It finds the tables itself."""

import sqlalchemy as sa

from proxy_addons.store.database import Database

ROWS_AT_ONCE = 200
_REVISION = "alembic_version"


def copy_database(source: Database, target: Database) -> None:
    """As the source was at one moment, while others go on writing to it. The target gets all or nothing."""
    with source.snapshot() as reading, target.writing() as writing:
        target.upgrade(writing, reading.exec_driver_sql(f"SELECT version_num FROM {_REVISION}").scalar_one())
        schema = sa.MetaData()
        schema.reflect(writing)
        present = set(sa.inspect(reading).get_table_names())
        for table in (table for table in schema.sorted_tables if table.name in present - {_REVISION}):
            rows = reading.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE))
            for batch in rows.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in batch])
            if not target.is_sqlite and (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
