"""The repository around the working folder."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proxy_addons.sandbox import host
from proxy_addons.sandbox.copies.folder import read_file
from proxy_addons.sandbox.git.program import Git


@dataclass(frozen=True)
class Repository:
    tree: Path
    own: Path
    """The folder with this tree's HEAD and index."""
    common: Path
    """The folder with the objects and settings. It is another than `own` for a linked worktree."""


def tree_around(folder: Path) -> Path | None:
    """Not one that holds a home, as a repository of dotfiles does, nor another user's."""
    too_wide = {place for home in host.private_places() for place in (home, *home.parents)}
    for tree in (folder, *folder.parents):
        if tree in too_wide or tree.stat().st_uid != os.geteuid():
            break
        if os.access(tree / ".git", os.F_OK):
            return tree
    return None


def repository_at(tree: Path, git: Git) -> Repository | None:
    """A `.git` that points elsewhere counts only if that place points back. Else it could open any other."""
    marker = tree / ".git"
    own = pointed_at(marker, b"gitdir: ") or marker.resolve()
    if not (own / "HEAD").is_file():
        return None
    if own == marker:
        return Repository(tree, own, own)
    if pointed_at(own / "gitdir") == marker and pointed_at(own / "commondir") == own.parent.parent:
        return Repository(tree, own, own.parent.parent)
    with suppress(ValueError):
        worktree = git("config", "--file", own / "config", "core.worktree").rstrip("\n")
        if (own / worktree).resolve() == tree:
            return Repository(tree, own, own)
    return None


def pointed_at(file: Path, prefix: bytes = b"") -> Path | None:
    content = read_file(file)
    return content and target_of(content.data.removeprefix(prefix), file.parent)


def target_of(pointer: bytes, folder: Path) -> Path:
    return (folder / os.fsdecode(pointer.partition(b"\0")[0].rstrip(b"\r\n"))).resolve()
