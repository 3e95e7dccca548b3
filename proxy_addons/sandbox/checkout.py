"""Where the command works: the working folder, and the repository around it, if there is one."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from proxy_addons.sandbox import host
from proxy_addons.sandbox.copies.watch import Survey
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.git.config import locate, personal_config
from proxy_addons.sandbox.git.program import Entries, Git
from proxy_addons.sandbox.git.repository import repository_at, tree_around
from proxy_addons.sandbox.git.shadow import Shadow
from proxy_addons.sandbox.git.strays import Strays
from proxy_addons.sandbox.layout import Access, Layout
from proxy_addons.sandbox.scratch import Scratch

_NAMING_FILES = ("core.excludesfile", "core.attributesfile", "core.hookspath", "commit.template")


class Checkout:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self.folder = scratch, Path.cwd()
        self.tree = tree_around(self.folder) or self.folder
        self._shadow: Shadow | None = None
        self._git = Git(self.which("git"), scratch.path)
        try:
            self._repository = repository_at(self.tree, self._git) if tree_around(self.folder) else None
            self._personal = self._git.in_force(self.folder, "global", "command") if self._git.program else {}
            self._local: Entries = self._git.in_force(self.folder, "local") if self._repository else {}
        except ValueError as error:
            raise CannotSeal(f"git's settings can't be read here. {error}") from None

    @property
    def project(self) -> Path:
        """The same for all the worktrees of a repository."""
        common = self._repository and self._repository.common
        return common.parent if common and common.name == ".git" else common or self.tree

    @property
    def origin(self) -> str | None:
        """Such as github.com/acme/app: the remote `origin`, or else the first."""
        remotes = [it[0] for key, it in self._local.items() if re.fullmatch(r"remote\..+\.url", key)]
        urls = self._local.get("remote.origin.url") or remotes
        found = locate(urls[0]) if urls else None
        return "/".join(found) if found and re.fullmatch(r"[\w.~/-]{1,200}", found[1], re.ASCII) else None

    def which(self, name: str) -> Path | None:
        """Not a program that an earlier command could have left in the working folder."""
        is_shared = self.tree not in (Path("/"), *host.homes())
        return host.trusted_program(name, lambda path: is_shared and path.is_relative_to(self.tree))

    def personal_config(self, passwords: Mapping[str, str]) -> bytes:
        over_ssh = (locate(url) for url in self._urls() if url.startswith(("git@", "ssh://git@")))
        return personal_config(self._personal, [found[0] for found in over_ssh if found], passwords)

    def named_files(self) -> list[Path]:
        """Those that the user's own settings name, such as their list of files to ignore."""
        paths = (Path(value).expanduser() for key in _NAMING_FILES for value in self._personal.get(key, []))
        return [path for path in paths if path.is_absolute() and os.access(path, os.R_OK)]

    def trusted_files(self) -> list[Path]:
        """Hooks and included settings that lie outside `.git`. A last step of `*` means a folder's files."""
        if not self._repository:
            return []
        common = self._repository.common
        folders = (self._personal | self._local).get("core.hookspath", [])
        included = [values for key, values in self._local.items() if key.startswith("include")]
        return [
            *((self.tree / Path(folder).expanduser()).resolve() / "*" for folder in folders),
            *((common / Path(name).expanduser()).resolve() for names in included for name in names),
        ]

    def markers(self) -> list[Path]:
        """The `.git` file of a worktree or a submodule."""
        return [self.tree / ".git"] if self._repository and (self.tree / ".git").is_file() else []

    def shadow_into(self, layout: Layout, hidden: Sequence[Path]) -> None:
        if not self._repository or any(map(self._repository.common.is_relative_to, hidden)):
            return
        common = self._repository.common
        may_write = layout.access(self.tree / ".git") is Access.WRITE
        self._shadow = Shadow(self._repository, self._scratch.new_folder(), self._git, hidden)
        layout.stand_in(common, Access.WRITE if may_write else Access.READ, self._shadow.copy)
        for path, access in self._shadow.mounts.items():
            layout.stand_in(path, access if may_write else Access.READ, path.resolve())

    def shared_git_folders(self) -> list[Path]:
        mounts = self._shadow.mounts if self._shadow else {}
        return [
            path
            for path, access in mounts.items()
            if access is Access.WRITE and self.tree not in path.parents
        ]

    def strays(self, roots: Sequence[Path]) -> Survey:
        return Strays(self._git, self._shadow, roots).survey

    def keep_in_step(self, last: bool = False) -> bool:
        return not self._shadow or self._shadow.keep_in_step(last)

    def _urls(self) -> list[str]:
        modules: Entries = {}
        with suppress(OSError, ValueError):
            modules = self._git.parse((self.tree / ".gitmodules").read_bytes())
        return [values[0] for key, values in (self._local | modules).items() if key.endswith(".url")]
