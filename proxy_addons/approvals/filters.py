"""One filter for every list that people search."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from proxy_addons.model.text import printable

type Column = sa.ColumnElement[Any]


@dataclass(frozen=True, slots=True)
class Filter:
    agent: str = ""
    """An agent with all of its runs, or one run."""
    host: str = ""
    state: str = ""
    since: float | None = None
    until: float | None = None
    text: str = ""
    """Words, each of which must occur somewhere in the entry."""

    def on(
        self, *searched: Column, agent: Column, url: Column, at: Column, state: Column | None = None
    ) -> sa.ColumnElement[bool]:
        """The condition, for a list that keeps these facts in these columns."""
        conditions = [
            sa.or_(*(column.icontains(word, autoescape=True) for column in (agent, url, *searched)))
            for word in map(printable, self.text.split()[:10])
        ]
        if name := printable(self.agent):
            conditions.append((agent == name) | agent.startswith(f"{name}/", autoescape=True))
        if host := printable(self.host.lower()):
            starts = (f"{scheme}://{host}{end}" for scheme in ("https", "http") for end in "/:")
            conditions.append(sa.or_(url == host, *(url.startswith(it, autoescape=True) for it in starts)))
        if self.state and state is not None:
            conditions.append(state == printable(self.state))
        if self.since is not None:
            conditions.append(at >= self.since)
        if self.until is not None:
            conditions.append(at < self.until)
        return sa.and_(sa.true(), *conditions)
