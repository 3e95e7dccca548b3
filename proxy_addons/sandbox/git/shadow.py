"""The `.git` that the command sees.

Objects, refs and logs are the real ones. The few small files beside them are copies, kept in step both ways,
so that hooks and settings that run programs never reach the real folder, under any name.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from proxy_addons.sandbox.copies.folder import Place, Stamp, stamp_of
from proxy_addons.sandbox.copies.mirror import Crossing, Mirror
from proxy_addons.sandbox.git.config import RepositoryConfig
from proxy_addons.sandbox.git.program import Git
from proxy_addons.sandbox.git.repository import Repository, pointed_at, target_of
from proxy_addons.sandbox.layout import Access

_MOUNTED = dict.fromkeys(("objects", "refs", "logs", "reftable", "lfs", "rr-cache"), Access.WRITE)
_MOUNTED |= {"hooks": Access.READ}
_STAYS_INSIDE = re.compile(
    r"(?i)(.*/)?(hooks(/.*)?|strategy|info/attributes)|(remotes|branches)/.*|.*[~\\:].*"
)
_REBASE_COMMANDS = re.compile(rb"(?m)^\s*(?:exec|x)\s.*\n?")

_BOTH_WAYS, _INWARD_ONLY = Crossing(deletions=True), Crossing(outward=None)


class Shadow:
    def __init__(self, repository: Repository, copy: Path, git: Git, hidden: Sequence[Path]) -> None:
        self._repository, self.copy, self._git = repository, copy, git
        tree, common = repository.tree, repository.common
        self._folders = [common, *_submodules_of(common)]
        places = ((folder / name, access) for folder in self._folders for name, access in _MOUNTED.items())
        self.mounts = {path: access for path, access in places if path.is_dir()}
        self._skipped = {str(path.relative_to(common)) for path in self.mounts}
        self._hidden = [str(path.relative_to(tree)) for path in hidden if tree in path.parents]
        self._mirrors: dict[str, Mirror] = {}
        self._foreign: dict[str, bool] = {}
        self.keep_in_step()
        if self._hidden and not (common / "info/exclude").exists():
            (copy / "info").mkdir(exist_ok=True)
            (copy / "info/exclude").write_bytes(self._exclude(b""))

    def covers(self, folder: Path) -> bool:
        """Whether the command's changes there pass through this."""
        return folder.is_relative_to(self._repository.common) and not any(
            folder.is_relative_to(path) for path, access in self.mounts.items() if access is Access.WRITE
        )

    def keep_in_step(self, last: bool = False) -> bool:
        """Whether all of it is. A file waits while git outside has it locked, but not at the `last`."""
        real, copy = (dict(self._stamps(str(root), "")) for root in (self._repository.common, self.copy))
        folders = {name for side in (real, copy) for name, stamp in side.items() if stamp == ()}
        new = {name for name in folders if name not in self._mirrors or self._mirrors[name].is_absent}
        complete = True
        # A folder is made before its files, and removed after them.
        for name in sorted(new) + sorted({*real, *copy, *self._mirrors} - new, reverse=True):
            if name.endswith(".lock") or (not last and (f"{name}.lock" in real or f"{name}.lock" in copy)):
                continue
            mirror = self._mirrors.get(name) or self._mirrors.setdefault(name, self._mirror(name))
            try:
                if not mirror.is_in_step(real.get(name), copy.get(name)):
                    mirror.keep_in_step()
            except OSError:
                complete = False
        return complete

    def _stamps(self, folder: str, prefix: str) -> Iterator[tuple[str, Stamp]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if (name := prefix + entry.name) not in self._skipped and name.count("/") < 40:
                    with suppress(FileNotFoundError):
                        yield name, stamp_of(entry.stat(follow_symlinks=False))
                    if entry.is_dir(follow_symlinks=False):
                        yield from self._stamps(entry.path, f"{name}/")

    def _mirror(self, name: str) -> Mirror:
        common = self._repository.common
        return Mirror(Place(common, Path(name)), Place(self.copy, Path(name)), self._crossing(common / name))

    def _crossing(self, path: Path) -> Crossing:
        tree, own, common = self._repository.tree, self._repository.own, self._repository.common
        folder = max(
            (each for each in self._folders if path.is_relative_to(each)), key=lambda it: len(it.parts)
        )
        name = path.relative_to(folder)
        if path.name.lower() in ("config", "config.worktree"):
            config = RepositoryConfig(self._git, path.parent, tree)
            is_new = not path.exists()
            return Crossing(
                config.inward, None if self._is_foreign(path) else config.outward, deletions=is_new
            )
        if _STAYS_INSIDE.fullmatch(str(name)) or self._is_foreign(path):
            return _INWARD_ONLY
        if self._hidden and path == own / "index":
            return Crossing(partial(self._mark, "--skip-worktree"), self._unmark)
        if self._hidden and path == common / "info/exclude":
            return Crossing(self._exclude, None)
        return {
            "commondir": Crossing(outward=partial(_only_worktree_s, name), deletions=True),
            "git-rebase-todo": Crossing(outward=_without_commands, deletions=True),
        }.get(path.name.lower(), _BOTH_WAYS)

    def _is_foreign(self, path: Path) -> bool:
        """It belongs to a worktree that the command can't see, and that `git worktree prune` would drop."""
        tree, own, common = self._repository.tree, self._repository.own, self._repository.common
        steps = path.relative_to(common).parts
        if own != common and steps[0] in ("HEAD", "index"):
            return True
        if len(steps) < 2 or steps[0] != "worktrees":
            return False
        if steps[1] not in self._foreign:
            folder = common / "worktrees" / steps[1]
            marker = pointed_at(folder / "gitdir")
            self._foreign[steps[1]] = folder.exists() and not (marker and marker.is_relative_to(tree))
        return self._foreign[steps[1]]

    def _exclude(self, real: bytes) -> bytes:
        patterns = ("/" + re.sub(r"([\\*?\[ ])", r"\\\1", name) for name in self._hidden)
        return real + os.fsencode("".join(f"\n{pattern}\n" for pattern in patterns))

    def _mark(self, flag: str, index: bytes) -> bytes:
        """Or git would take a hidden file for emptied, and commit that."""
        with tempfile.TemporaryDirectory(dir=self._git.scratch) as folder:
            (file := Path(folder, "index")).write_bytes(index)
            git = partial(
                self._git, "--literal-pathspecs", folder=self._repository.tree, GIT_INDEX_FILE=str(file)
            )
            tracked = git("ls-files", "-z", "--", *self._hidden)
            git("update-index", flag, "-z", "--stdin", given=os.fsencode(tracked))
            return file.read_bytes()

    def _unmark(self, before: bytes, after: bytes, real: bytes) -> bytes:
        return self._mark("--no-skip-worktree", after)


def _only_worktree_s(name: Path, before: bytes, after: bytes, real: bytes) -> bytes:
    """Anywhere else, a `commondir` would have git take its settings and hooks from the command's folder."""
    is_usual = name.parent.parent == Path("worktrees") and target_of(after, Path("/a/b/c")) == Path("/a")
    return b"../..\n" if is_usual else real


def _without_commands(before: bytes, after: bytes, real: bytes) -> bytes:
    return _REBASE_COMMANDS.sub(b"", after)


def _submodules_of(folder: Path) -> Iterator[Path]:
    for place, folders, files in (folder / "modules").walk():
        if "HEAD" in files:
            folders.clear()
            yield from (place, *_submodules_of(place))
