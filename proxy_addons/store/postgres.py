"""A PostgreSQL connection that gives up on a server that has frozen. libpq has no timeout for that."""

from typing import Any

import psycopg
from psycopg.abc import PQGen


class TimeLimitedConnection(psycopg.Connection[Any]):
    patience: float = 15

    def wait[T](self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except psycopg.errors._WaitTimeout:
            self.close()
            raise psycopg.OperationalError("it does not answer") from None
