"""Between rows and the values that stand for them."""

import secrets
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa


def load[T](
    kind: type[T], connection: sa.Connection, query: sa.Executable, values: dict[str, Any] | None = None
) -> list[T]:
    return [build(kind, row) for row in connection.execute(query, values).mappings()]


def build[T](kind: type[T], row: sa.RowMapping) -> T:
    return kind(*(row[field.name] for field in fields(kind)))  # type: ignore[arg-type]


def starts_with(column: sa.Column[Any], prefix: str) -> sa.ColumnElement[bool]:
    """For ids. A range, so that the index is used."""
    prefix = prefix.strip().lower()
    return column.between(prefix, prefix + "z") if prefix.isalnum() else sa.false()


def new_id() -> str:
    return secrets.token_hex(8)


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
