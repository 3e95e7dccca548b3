"""A list's filter and its page, from a request's query."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from operator import attrgetter
from typing import Annotated

from fastapi import Depends, HTTPException, Query

from proxy_addons.approvals.filters import Filter
from proxy_addons.policy.values import parse_duration

_SEQ = attrgetter("seq")

Cursor = Annotated[int | None, Query(ge=0, lt=1 << 62, description="The `next` of the page before.")]
Words = Annotated[str, Query(max_length=500)]
Moment = Annotated[str, Query(max_length=50, description="So long ago, such as `24h`, or an ISO 8601 time.")]


@dataclass(frozen=True)
class Page[T]:
    items: Sequence[T]
    next: int | None = None


def page_of[T](fetch: Callable[[int], Sequence[T]], limit: int, cursor: Callable[[T], int] = _SEQ) -> Page[T]:
    """One more is fetched than is shown, so that `next` never leads to an empty page."""
    found = fetch(limit + 1)
    return Page(found[:limit], cursor(found[limit - 1]) if len(found) > limit else None)


async def _filter(
    agent: Words = "", host: Words = "", since: Moment = "", until: Moment = "", q: Words = ""
) -> Filter:
    host = host.strip().rpartition("://")[2].partition("/")[0]
    return Filter(agent.strip(), host, "", _moment(since), _moment(until, whole_day=True), q)


Wanted = Annotated[Filter, Depends(_filter)]


async def _with_state(wanted: Wanted, state: Words = "") -> Filter:
    return replace(wanted, state=state)


Search = Annotated[Filter, Depends(_with_state)]


def _moment(text: str, *, whole_day: bool = False) -> float | None:
    """A time without a zone is in UTC. A date that ends a period is part of it."""
    if not (text := text.strip()):
        return None
    try:
        if "-" not in text:
            return time.time() - parse_duration(text)
        moment = datetime.fromisoformat(text)
        moment += timedelta(days=whole_day and len(text) == len(date.min.isoformat()))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        raise HTTPException(422, f"'{text}' is not a time. Write it like 24h, 7d or 2026-01-31.") from None
