"""Where things are on this machine: homes, private files, tools, and Holdgate's own code."""

import os
import pwd
import re
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

import proxy_addons

_TOOL_FOLDERS = ("bin", "sbin", "shims")
_CLOSED = ("/run", "/var/run", "/home", "/root")
_SYSTEM = re.compile(r"(usr|s?bin|lib\w*|etc|opt|nix|snap|sys|proc|dev|tmp)$")
_MIXED = ("/etc", "/usr/local/etc", "/opt")
"""The parts of the system where keys lie among what programs need."""


def homes() -> set[Path]:
    """$HOME and the account's home, which may differ. Some accounts have / as theirs."""
    found = {Path.home()}
    with suppress(KeyError):
        found.add(Path(pwd.getpwuid(os.getuid()).pw_dir))
    return {home.resolve() for home in found if os.access(home, os.W_OK)} - {Path("/")}


def private_places() -> set[Path]:
    """Each sandbox has its own, which start empty."""
    return {path.resolve() for path in map(Path, ("/tmp", "/var/tmp")) if path.is_dir()} | homes()


def closed_places() -> set[Path]:
    """The command has its user's rights. Root's are so wide that it sees only what any user may read."""
    found = {path.resolve() for path in map(Path, _CLOSED) if path.is_dir()}
    if Path("/etc").stat().st_uid == os.geteuid():
        found |= {path for path in Path("/").iterdir() if not (path.is_symlink() or _SYSTEM.match(path.name))}
        found |= {path for folder in _MIXED for path in _unreadable_by_others(folder)}
    return found


def trusted_program(name: str, is_writable: Callable[[Path], bool]) -> Path | None:
    """The first on PATH that an earlier command could not have left there."""
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and (found := shutil.which(name, path=folder)):
            program = Path(found).resolve()
            if not (is_writable(folder.resolve()) or is_writable(program)):
                return Path(found)
    return None


def own_code() -> set[Path]:
    """Whatever runs, outside any sandbox, the next time that the user types `holdgate`."""
    imports = sys.path if sys.flags.safe_path else sys.path[1:]
    places = [sys.prefix, sys.base_prefix, *proxy_addons.__path__, *imports]
    return {path for place in places if (path := Path(place).absolute()).exists()}


def tools(command: str, mixed: Collection[Path]) -> set[Path]:
    """The installations of the command and of the programs on PATH. Of `mixed` folders, only the programs."""
    folders = {Path(entry) for entry in os.get_exec_path() if entry.startswith("/")}
    if program := shutil.which(command):
        folders |= {step.parent for step in _link_chain(Path(program).absolute())}
    general = {home / name for home in homes() for name in ("", ".local")} | set(mixed)
    found = set()
    for folder in (folder for folder in folders if os.access(folder, os.X_OK)):
        real = folder.resolve()
        found |= {folder, *(each for each in real.parents if each.name == "node_modules")}
        if real.name in _TOOL_FOLDERS:
            found.add(real.parent)
    return {path for path in found if path.resolve() not in general}


def links_on_the_way(path: Path) -> Iterator[Path]:
    """Every symbolic link that is followed to reach `path`, by its real place."""
    for step in (path, *path.parents):
        if os.access(step, os.F_OK, follow_symlinks=False) and step.is_symlink():
            yield step.parent.resolve() / step.name
            if step.exists():
                yield from links_on_the_way(step.parent / step.readlink())


def _link_chain(path: Path) -> Iterator[Path]:
    yield path
    if path.is_symlink():
        yield from _link_chain(path.parent / path.readlink())


def _unreadable_by_others(folder: str) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            needed = stat.S_IROTH | stat.S_IXOTH * entry.is_dir(follow_symlinks=False)
            if entry.stat(follow_symlinks=False).st_mode & needed != needed:
                yield Path(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                yield from _unreadable_by_others(entry.path)
