"""The files that differ between commits. Trees are fetched a level at a time, and only where they differ."""

import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from proxy_addons.formats.git.objects import Node
from proxy_addons.formats.git.packs import Id, Kind
from proxy_addons.formats.streams import Bomb
from proxy_addons.model.findings import Inquiry
from proxy_addons.services.pushes.repository import Repository

FREE_PATHS, PATHS_PER_OBJECT = 200_000, 10
"""A few trees that repeat each other can name billions of paths."""
LONGEST_PATH = 4096


class Change(NamedTuple):
    path: str
    before: Node | None
    after: Node | None


@dataclass(eq=False)
class Comparison:
    before: Id | None
    after: Id
    changes: list[Change] = field(default_factory=list)
    trees: list[Id] = field(default_factory=list)
    """Those of `after` that were looked into."""
    whole: bool = True
    """False if a commit or a tree could not be fetched."""


class _Step(NamedTuple):
    comparison: Comparison
    folder: str
    before: Id | None
    after: Id | None


def compare(repository: Repository, comparisons: Iterable[Comparison]) -> Inquiry[None]:
    """Fills in each comparison's changes."""
    steps = [_Step(each, "", each.before, each.after) for each in comparisons]
    room = FREE_PATHS + PATHS_PER_OBJECT * len(repository.pushed.entries)
    while steps:
        blocked = []
        while steps:
            step = steps.pop()
            if any(name and not repository.find(name) for name in (step.before, step.after)):
                blocked.append(step)
                continue
            for found in _differences(repository, step):
                room -= 1 + len(found[0] if isinstance(found, Change) else found.folder) // 256
                if room < 0:
                    raise Bomb("its trees name far more paths than it has objects")
                if isinstance(found, Change):
                    step.comparison.changes.append(found)
                else:
                    steps.append(found)
        yield from repository.fetch(name for step in blocked for name in (step.before, step.after) if name)
        for step in blocked:
            if all(repository.find(name) for name in (step.before, step.after) if name):
                steps.append(step)
            else:
                step.comparison.whole = False


def strays(repository: Repository, tips: Iterable[Id], reached: set[Id]) -> list[Id]:
    """What is in the pack, though none of `tips` reaches it. `reached` are known not to be."""
    entries = repository.pushed.entries
    if not (left := entries.keys() - reached):
        return []
    pending, seen = list(tips), set[Id]()
    while pending and left:
        if (name := pending.pop()) not in seen and name in entries:
            seen.add(name)
            left.discard(name)
            if entries[name].kind is Kind.TREE:
                pending += [item for _, mode, item in repository.tree(name) if mode != 0o160000]
            elif links := repository.links(name):
                pending += [*links.parents, links.target]
    return sorted(left)


def _differences(repository: Repository, step: _Step) -> Iterator[Change | _Step]:
    comparison, folder, before, after = step
    if before == after:
        return
    if len(folder) > LONGEST_PATH:
        raise Bomb(f"it has a path of more than {LONGEST_PATH:,} characters")
    if not folder:
        inner = [name and (links := repository.links(name)) and links.target for name in (before, after)]
        if any(inner):  # a tag or a commit, on the way to its tree
            yield _Step(comparison, "", inner[0] or before, inner[1] or after)
            return
    comparison.trees += [after] if after else []
    old, new = (repository.tree(name) if name else frozenset() for name in (before, after))
    repository.allowance.spend(8 * (len(old) + len(new)))
    gone = {(name, _is_tree(mode)): Node(mode, item) for name, mode, item in old - new}
    pairs: list[tuple[bytes, Node | None, Node | None]]
    pairs = [
        (name, gone.pop((name, _is_tree(mode)), None), Node(mode, item)) for name, mode, item in new - old
    ]
    for name, was, now in pairs + [(name, node, None) for (name, _), node in gone.items()]:
        path = folder + name.decode(errors="backslashreplace")
        if any(node and _is_tree(node.mode) for node in (was, now)):
            yield _Step(comparison, f"{path}/", was.id if was else None, now.id if now else None)
        else:
            yield Change(path, was, now)


def _is_tree(mode: int) -> bool:
    return mode & 0o170000 == stat.S_IFDIR
