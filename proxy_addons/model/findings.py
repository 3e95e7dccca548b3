"""What the gateway learns about a write by opening it, and by asking its origin."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from proxy_addons.model.verdict import CLEAN, Verdict

if TYPE_CHECKING:
    from proxy_addons.model.request import Request, Response

type Inquiry[T] = Generator["Request", "Response", T]
"""Work that needs answers from an origin. It yields each read, and is sent the answer."""


class Move(StrEnum):
    """What a push does to a ref."""

    CREATE = "create"
    FAST_FORWARD = "fast-forward"
    FORCE = "force"
    DELETE = "delete"


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    author: str
    time: int
    message: str


@dataclass(frozen=True, slots=True)
class ShownFile:
    path: str
    remark: str
    """Such as "added, +12" or "binary, 4,096 bytes"."""
    text: str = ""
    """Its start, or its diff."""
    whole: bool = True
    is_diff: bool = False


@dataclass(frozen=True, slots=True)
class RefUpdate:
    ref: str
    old: str
    new: str
    move: Move | None
    """None for an update whose history could not be fetched. It is a fast-forward or a force push."""
    paths: Sequence[str] | None = None
    """What differs afterwards, or in any of the pushed commits. None if that is not known."""
    commits: Sequence[Commit] = ()
    """The first of those that the ref gains."""
    gained: int = 0
    lost_commits: Sequence[Commit] = ()
    lost: int | None = None
    is_new: bool = False
    """The origin says that it has branches, and that this is not one of them yet."""


@dataclass(frozen=True, slots=True)
class PushReport:
    updates: Sequence[RefUpdate]
    verdict: Verdict = CLEAN
    """On what its objects contain."""
    files: Sequence[ShownFile] = ()
    strays: int = 0
    """Objects that no pushed ref reaches."""
    gaps: Sequence[str] = ()
    """What could not be learned or shown, and why."""
    lfs_objects: Sequence[str] = ()
    """The ids in the LFS pointers that it carries."""

    @property
    def paths(self) -> list[str] | None:
        known = [update.paths for update in self.updates if update.paths is not None]
        return [path for paths in known for path in paths] if len(known) == len(self.updates) else None


@dataclass(frozen=True, slots=True, eq=False)
class Findings:
    push: PushReport | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    """What the origin says each id in the request stands for. Empty for an id that it did not name."""
    repositories: Sequence[str] | None = None
    """Where those ids belong, if that is known of all of them."""
    kinds: frozenset[str] = frozenset()
    """What those ids are, such as `PullRequest`."""
    trigger: tuple[str, str] = ("", "")
    """The event and the branch of the workflow run that the request repeats."""
    currency: str = ""
    """Of the payment that the request refers to."""
    vouched: bool = False
    """It uploads an LFS object that an allowed or approved batch named."""


NO_FINDINGS = Findings()
