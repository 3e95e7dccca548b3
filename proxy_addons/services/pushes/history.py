"""What a push does to one ref's history."""

from dataclasses import dataclass, field

from proxy_addons.formats.git.objects import Links
from proxy_addons.formats.git.packs import Id, Kind
from proxy_addons.model.findings import Inquiry, Move
from proxy_addons.services.pushes.repository import MOST_BRANCHES, Repository


@dataclass
class History:
    ref: str
    old: Id | None
    new: Id | None
    pushed: list[Id] = field(default_factory=list)
    """The tags and commits in the pack that `new` reaches, from the tip down."""
    edge: list[Id] = field(default_factory=list)
    """Where those meet what the origin has."""
    adopted: list[Id] | None = None
    """Commits that the ref gains, and that the origin already had elsewhere."""
    lost: list[Id] | None = None
    is_new: bool = False

    @property
    def move(self) -> Move | None:
        if not (self.old and self.new):
            return Move.CREATE if self.new else Move.DELETE
        # git itself moves a tag only when forced, even to a later commit.
        if self.lost or self.ref.startswith("refs/tags/"):
            return Move.FORCE
        return None if self.lost is None else Move.FAST_FORWARD


def walk(repository: Repository, ref: str, old: str, new: str) -> History:
    """As far as the pack alone tells."""
    history = History(ref, _id(old), _id(new))
    pending = [history.new] if history.new else []
    seen = set(pending)
    for name in pending:  # grows as it is walked
        if name == history.old or name not in repository.pushed.entries:
            history.edge.append(name)
        elif links := repository.links(name):
            history.pushed.append(name)
            for earlier in _earlier(repository, name, links):
                if earlier not in seen:
                    seen.add(earlier)
                    pending.append(earlier)
    return history


def _earlier(repository: Repository, name: Id, links: Links) -> list[Id]:
    entry = repository.find(name)
    return [links.target] if entry and entry.kind is Kind.TAG else links.parents


def _id(written: str) -> Id | None:
    return written.encode() if written.strip("0") else None


def complete(repository: Repository, history: History) -> Inquiry[None]:
    """Asks the origin what the ref gains and loses. The origin itself checks that `old` is where it is."""
    old, edge = history.old, history.edge
    if old and history.new:
        history.lost = yield from repository.commits_beyond([old], edge)
        history.adopted = yield from repository.commits_beyond(edge, [old])
        return
    branches = (yield from repository.branches()) if old or edge else {}
    if branches is None:
        return
    others = {tip for ref, tip in branches.items() if ref != history.ref}
    if old:
        history.lost = yield from repository.commits_beyond([old], others)
    else:
        history.adopted = yield from repository.commits_beyond(edge, others)
        history.is_new = 0 < len(branches) < MOST_BRANCHES and history.ref not in branches


def starting_point(repository: Repository, history: History) -> Id | None:
    """What the ref is compared with: where it was, or where a new one leaves the other branches."""
    if history.old:
        return history.old
    name, gained = history.new, {*history.pushed, *(history.adopted or ())}
    while name and name in gained and (links := repository.links(name)):
        name = next(iter(_earlier(repository, name, links)), None)
    return name
