"""The repositories in a shared folder that have no shadow: nested ones, and those that the command makes."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from proxy_addons.sandbox.copies.watch import Tidy, unchanged
from proxy_addons.sandbox.git.config import RepositoryConfig
from proxy_addons.sandbox.git.program import Git
from proxy_addons.sandbox.git.repository import target_of
from proxy_addons.sandbox.git.shadow import Shadow


@dataclass(frozen=True)
class Strays:
    git: Git
    shadow: Shadow | None
    roots: Sequence[Path]

    def survey(self, folder: Path, names: Sequence[str]) -> dict[Path, Tidy]:
        if self.shadow and self.shadow.covers(folder):
            return {}
        files: dict[Path, Tidy] = {}
        if "HEAD" in names and ("refs" in names or "commondir" in names):
            files |= self._in_git_folder(folder, folder)
        if ".git" in names:
            files[folder / ".git"] = partial(self._pointer, folder, b"gitdir: ")
            if not (self.shadow and self.shadow.covers((folder / ".git").resolve())):
                files |= self._in_git_folder(folder / ".git", folder)
        return files

    def _in_git_folder(self, folder: Path, tree: Path) -> dict[Path, Tidy]:
        root = next((root for root in self.roots if tree.is_relative_to(root)), tree)
        tidy = RepositoryConfig(self.git, folder, root).tidy
        files: dict[Path, Tidy] = {folder / "config": tidy, folder / "config.worktree": tidy}
        files[folder / "commondir"] = partial(self._pointer, folder, b"")
        with suppress(OSError):
            hooks = (Path(hook) for hook in os.scandir(folder / "hooks") if not hook.name.endswith(".sample"))
            files |= dict.fromkeys(hooks, unchanged)
        return files

    def _pointer(self, folder: Path, prefix: bytes, before: bytes, after: bytes) -> bytes:
        """It may lead only to a folder that is checked too."""
        target = target_of(after.removeprefix(prefix), folder)
        is_covered = self.shadow is not None and self.shadow.covers(target)
        is_watched = any(map(target.is_relative_to, self.roots)) and (target / "HEAD").exists()
        return after if is_covered or is_watched else before
