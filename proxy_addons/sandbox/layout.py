"""What the command sees of the file system. The nearest entry above a path decides for it."""

import os
from collections.abc import Collection
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from proxy_addons.sandbox import host
from proxy_addons.sandbox.errors import CannotSeal
from proxy_addons.sandbox.scratch import Scratch


class Access(Enum):
    READ = auto()
    WRITE = auto()
    DEVICE = auto()
    PRIVATE = auto()
    """Empty, writable, and gone when the command ends."""
    HIDDEN = auto()


class Mount(NamedTuple):
    path: Path
    access: Access
    source: Path | None
    """None for an empty folder in memory."""

    def is_in(self, folder: Path) -> bool:
        return folder in self.path.parents or (self.path == folder and self.access in _SHOWN)


_SHOWN = (Access.READ, Access.WRITE, Access.DEVICE)
_CAVEATS = {
    Access.READ: "The working folder is read-only in the sandbox, as / and Holdgate's own code always are.",
    Access.PRIVATE: "Your home is hidden in the sandbox, so the command starts in an empty one.",
}


class Layout:
    """It starts with the system alone. Later calls win over earlier ones, so `protect` comes last."""

    def __init__(self, folder: Path, scratch: Scratch) -> None:
        self.folder, self._scratch = folder, scratch
        self.guarded: set[Path] = set()
        """Paths whose own mount is all that protects them."""
        self._mounts: dict[Path, Mount] = {}
        self._links = set(host.links_on_the_way(Path.home()))
        self.show(Path("/"), Access.READ)
        self._put(Path("/dev"), Access.PRIVATE, None)
        for path in host.closed_places():
            self._put_hidden(path)
        for path in host.private_places():
            self._put(path, Access.PRIVATE, scratch.new_folder())

    def show(self, path: Path, access: Access) -> None:
        """Under the name that is given, even if links lead from there."""
        real = path.resolve()
        self.keep_links_to(path)
        is_device = real.is_relative_to("/dev") and not real.is_relative_to("/dev/shm")
        self._put(real, Access.DEVICE if is_device else access, real)

    def stand_in(self, path: Path, access: Access, source: Path) -> None:
        """`source` appears at `path`."""
        self._put(path, access, source)

    def reveal(self, path: Path) -> None:
        """Read-only, unless it is shown already. A home is never revealed whole."""
        if not self.is_substitute(path.resolve()) or path.resolve() in self._mounts:
            self.keep_links_to(path)
        else:
            self.show(path, Access.READ)

    def keep_links_to(self, path: Path) -> None:
        self._links.update(host.links_on_the_way(path.absolute()))

    def protect(self, fixed: Collection[Path], secret: Collection[Path]) -> None:
        for path in sorted(path.resolve() for path in fixed if os.access(path, os.F_OK)):
            if self.access(path) is Access.WRITE:
                self._put(path, Access.READ, path)
                self.guarded.add(path)
        for path in sorted(path.resolve() for path in secret):
            self._hide(path)
        for path in (*fixed, *secret):
            self._pin(path.absolute())

    def access(self, path: Path) -> Access:
        return self._mount_of(path).access

    def shows(self, path: Path) -> bool:
        return self.access(path) in _SHOWN

    def is_substitute(self, path: Path) -> bool:
        """Whether the command finds something else there than the user does."""
        mount = self._mount_of(path)
        return mount.source != mount.path

    def private_place(self, path: Path) -> tuple[Path, Path] | None:
        """If the path is private: the folder on the host that backs it, and its name there."""
        mount = self._mount_of(path)
        if mount.access is Access.PRIVATE and mount.source:
            return mount.source, path.relative_to(mount.path)
        return None

    def mounts(self) -> list[Mount]:
        """Parents first."""
        return [self._mounts[path] for path in sorted(self._mounts)]

    def links(self) -> list[Path]:
        """Those that lead to something shown, and lie where the command would not see them."""
        return sorted(link for link in self._links if not (self.shows(link) or link in self._mounts))

    def caveat(self) -> str | None:
        """What the user should hear if the working folder is not theirs to write in."""
        return _CAVEATS.get(self.access(self.folder))

    def _mount_of(self, path: Path) -> Mount:
        return next(self._mounts[step] for step in (path, *path.parents) if step in self._mounts)

    def _put(self, path: Path, access: Access, source: Path | None) -> None:
        self._mounts[path] = Mount(path, access, source)

    def _put_hidden(self, path: Path) -> None:
        self._put(path, Access.HIDDEN, None if path.is_dir() else self._scratch.empty_file)

    def _hide(self, secret: Path) -> None:
        if self.folder.is_relative_to(secret):
            raise CannotSeal(f"{secret} must stay hidden, and holds the working folder. Work in another.")
        self._mounts = {path: mount for path, mount in self._mounts.items() if not mount.is_in(secret)}
        if self.shows(secret) and os.access(secret, os.F_OK):
            self._put_hidden(secret)
            self.guarded.add(secret)

    def _pin(self, path: Path) -> None:
        """A mount point can't be renamed, so nothing else can be put where `path` is."""
        for link in host.links_on_the_way(path):
            if self.access(link.parent) is Access.WRITE and not self.is_substitute(link.parent):
                raise CannotSeal(
                    f"The command could point the link {link} elsewhere, and Holdgate relies on it. "
                    "Use the real path, or move the link out of the working folder."
                )
        for folder in path.resolve().parents:
            if self.access(folder) is Access.WRITE and not self.is_substitute(folder) and folder.is_dir():
                self._put(folder, Access.WRITE, folder)
