"""Where text came from, and the places that it names."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from proxy_addons.model.records import Evidence


class Sort(StrEnum):
    ADDRESS = auto()
    HOST = auto()
    ACCOUNT = auto()
    REPOSITORY = auto()
    LINK = auto()  # which may be followed as it was written
    PAGE = auto()  # where an untrusted one redirected to
    VISIT = auto()  # a host that the run read from before untrusted text named it
    FACT = auto()  # about the run as a whole


class Destination(NamedTuple):
    sort: Sort
    name: str
    """In one spelling, however it was written."""

    def __str__(self) -> str:
        return f"{self.sort} {self.name}"


ANYTHING = Destination(Sort.FACT, "has read untrusted text")
TOO_MANY = Destination(Sort.FACT, "has read more than can be remembered")

type Memory = Mapping[Destination, Evidence | None]
"""Where destinations first appeared. None is for the run's own, such as those in its user's task."""


@dataclass(frozen=True, slots=True)
class Exposure:
    """How what a run has read bears on one request."""

    why: str = ""
    """The objection to it, if there is one."""
    evidence: Evidence | None = None
    """It lists the request's destinations that untrusted text named first."""
    even_if_marked: bool = False


UNEXPOSED = Exposure()
