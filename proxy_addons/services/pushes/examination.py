"""One push, from its bytes to a report. What the origin can't be asked is left unknown, and said so."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.git.objects import POINTER_SIZES, lfs_pointer, story_of
from proxy_addons.formats.git.packs import Id, Kind
from proxy_addons.formats.streams import Bomb, Stream
from proxy_addons.model.findings import Commit, Inquiry, Move, PushReport, RefUpdate
from proxy_addons.screens.files import FileScreen, too_large
from proxy_addons.services import git
from proxy_addons.services.pushes.changes import Change, Comparison, compare, strays
from proxy_addons.services.pushes.history import History, complete, starting_point, walk
from proxy_addons.services.pushes.patches import shown_files
from proxy_addons.services.pushes.repository import Repository
from proxy_addons.services.pushes.screening import Screening

MOST_COMMITS = 250
MOST_FILES = 5000
"""That are listed. All are screened, and all are matched against rules."""


def examine(content: Content, screen: FileScreen | None) -> Inquiry[PushReport | None]:
    """None if not even its commands can be read."""
    stream = Stream(content.chunks())
    try:
        push = git.read_push(content, stream)
    except Unreadable:
        return None
    id_size = len(push.commands[0][0]) // 2 if push.commands else 20
    unknown = [git.unexamined(*command) for command in push.commands]
    with closing(Repository(content.request, id_size)) as repository:
        screening = Screening(repository, screen)
        try:
            try:
                if stream.peek(1) or any(update.move is not Move.DELETE for update in unknown):
                    screening.read(repository.pushed.read(stream.pieces()))
                return (yield from _report(repository, screening, push))
            except Unreadable as damage:
                verdict = yield from screening.verdict([], str(damage))
                return PushReport(unknown, verdict, gaps=[f"The commits can't be shown: {damage}."])
        except Bomb as bomb:
            return PushReport(unknown, too_large("The push", bomb))


def _report(repository: Repository, screening: Screening, push: git.Push) -> Inquiry[PushReport]:
    yield from _fetch_bases(repository, screening, push)
    histories = [walk(repository, ref, old, new) for old, new, ref in push.commands]
    for history in histories:
        yield from complete(repository, history)
    commits = {name: _with_parent(repository, name) for history in histories for name in history.pushed}
    overall = [Comparison(starting_point(repository, it), it.new) if it.new else None for it in histories]
    yield from compare(repository, [*commits.values(), *filter(None, overall)])
    verdict = yield from screening.verdict(list(commits.values()), "")
    updates = [
        _update(repository, history, net, [commits[name] for name in history.pushed])
        for history, net in zip(histories, overall, strict=True)
    ]
    changes = _to_show(repository, histories, overall, commits.values())
    files = yield from shown_files(repository, changes[:MOST_FILES])
    reached = {*commits, *(node.id for each in commits.values() for *_, node in each.changes if node)}
    reached.update(*(each.trees for each in commits.values()))
    unreached = strays(repository, [history.new for history in histories if history.new], reached)
    gaps = [f"The origin could not be asked: {repository.trouble}."] * bool(repository.trouble)
    gaps += [f"Only {MOST_FILES:,} of its {len(changes):,} files are listed."] * (len(changes) > MOST_FILES)
    return PushReport(updates, verdict, files, len(unreached), gaps, _lfs_objects(repository))


def _fetch_bases(repository: Repository, screening: Screening, push: git.Push) -> Inquiry[None]:
    """Commits first: an origin that gives nothing else by id gives a commit with all of its files."""
    edges = [name for old, new, ref in push.commands for name in walk(repository, ref, old, new).edge]
    if edges and not (yield from repository.filters()):
        yield from repository.fetch(edges)
    screening.read(repository.pushed.complete(repository.fetched.get))
    yield from repository.fetch(repository.pushed.missing)
    screening.read(repository.pushed.complete(repository.fetched.get))


def _lfs_objects(repository: Repository) -> list[str]:
    small = (entry for entry in repository.pushed.entries.values() if entry.size in POINTER_SIZES)
    return [pointer[0] for entry in small if (pointer := lfs_pointer(entry.content()))]


def _with_parent(repository: Repository, name: Id) -> Comparison:
    links = repository.links(name)
    is_tag = repository.pushed.entries[name].kind is Kind.TAG
    return Comparison(name if is_tag else links.parents[0] if links and links.parents else None, name)


def _update(
    repository: Repository, history: History, net: Comparison | None, commits: list[Comparison]
) -> RefUpdate:
    comparisons = [net, *commits] if net else []
    known = all(each.whole for each in comparisons) and (history.old or history.adopted is not None)
    gained = [*history.pushed, *(history.adopted or ())]
    return RefUpdate(
        history.ref,
        (history.old or b"").decode(),
        (history.new or b"").decode(),
        history.move,
        sorted({change.path for each in comparisons for change in each.changes}) if known else None,
        _commits(repository, gained),
        sum(entry.kind is Kind.COMMIT for entry in map(repository.find, gained) if entry),
        _commits(repository, history.lost or ()),
        None if history.lost is None else len(history.lost),
        history.is_new and history.move is Move.CREATE,
    )


def _commits(repository: Repository, names: Iterable[Id]) -> list[Commit]:
    entries = ((name, entry) for name in islice(names, MOST_COMMITS) if (entry := repository.find(name)))
    stories = ((name, *story_of(entry.content())) for name, entry in entries)
    return [Commit(name.decode(), author, time, message[:20_000]) for name, author, time, message in stories]


def _to_show(
    repository: Repository,
    histories: Sequence[History],
    overall: Sequence[Comparison | None],
    commits: Iterable[Comparison],
) -> list[tuple[Change, str]]:
    """What each ref ends up with, and then the versions that only its history keeps: those leave too."""
    shown: dict[Change, str] = {}
    for history, net in zip(histories, overall, strict=True):
        for change in sorted(net.changes, key=lambda change: change.path) if net else ():
            shown.setdefault(change, f"on {git.short_ref(history.ref)}" if len(histories) > 1 else "")
    seen = {change.after.id for change in shown if change.after}
    for commit in commits:
        for change in commit.changes:
            if change.after and change.after.id not in seen and change.after.id in repository.pushed.entries:
                seen.add(change.after.id)
                shown[change] = f"only as of commit {commit.after[:12].decode()}"
    return list(shown.items())
