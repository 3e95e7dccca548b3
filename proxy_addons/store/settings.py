"""Single values that the store keeps about itself."""

import sqlalchemy as sa

from proxy_addons.store.tables import settings


def query(name: str) -> sa.Select[str]:
    return sa.select(settings.c.value).filter_by(name=name)


def get(connection: sa.Connection, name: str) -> str | None:
    return connection.scalar(query(name))


def put(connection: sa.Connection, name: str, value: str) -> None:
    if not connection.execute(settings.update().filter_by(name=name).values(value=value)).rowcount:
        connection.execute(settings.insert(), {"name": name, "value": value})
