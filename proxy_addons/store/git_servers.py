"""The repositories that have answered as git servers, for every worker to know."""

import time

import sqlalchemy as sa

from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import Database
from proxy_addons.store.tables import git_servers

KEPT = 100_000
LASTS = 90 * 86400


class GitServers:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    def add(self, repository: str) -> None:
        name = self._cipher.digest("repository", repository)
        adding = git_servers.insert().values(repository=name, expires_at=time.time() + LASTS)
        with self._database.writing() as connection:
            connection.execute(git_servers.delete().filter_by(repository=name))
            newest = connection.execute(adding.returning(git_servers.c.seq)).scalar_one()
            connection.execute(git_servers.delete().where(git_servers.c.seq <= newest - KEPT))

    def has(self, repository: str) -> bool:
        known = sa.select(git_servers.c.seq).filter_by(
            repository=self._cipher.digest("repository", repository)
        )
        return self._database.finds(known.where(git_servers.c.expires_at > time.time()))
