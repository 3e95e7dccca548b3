"""Takes back changes, in folders that the command shares, to files that would run something outside.

Only a file that exists can have a mount, and git must stay free to replace these. So they are watched.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from proxy_addons.sandbox.copies.folder import Content, Place, Stamp, read_file, stamp_of

type Tidy = Callable[[bytes, bytes], bytes]
"""Takes a file before and after a change, and gives what it may be. No file is an empty one."""
type Survey = Callable[[Path, Sequence[str]], Mapping[Path, Tidy]]
"""Takes a folder and the names in it, and gives the files to watch there, whether or not they exist."""


def unchanged(before: bytes, after: bytes) -> bytes:
    return before


class Watch:
    def __init__(self, roots: Sequence[Path], often: Sequence[Path], survey: Survey, aside: Path) -> None:
        """New files are looked for at each `check` in the folders `often`, and in all `roots` by `sweep`."""
        self._roots, self._often, self._survey, self.aside = roots, often, survey, aside
        self._files = dict(self._found(_walk(roots)))
        self._originals = {path: content for path in self._files if (content := read_file(path))}
        self._stamps = {path: _stamp(path) for path in self._files}
        self.taken_back: dict[Path, None] = {}

    def check(self) -> None:
        self._check(_listed(self._often))

    def sweep(self) -> None:
        self._check(_walk(self._roots, unlock=True))

    def _found(self, folders: Iterator[tuple[Path, list[str]]]) -> Iterator[tuple[Path, Tidy]]:
        for folder, names in folders:
            yield from self._survey(folder, names).items()

    def _check(self, folders: Iterator[tuple[Path, list[str]]]) -> None:
        self._files.update(self._found(folders))
        for path, tidy in self._files.items():
            if (stamp := _stamp(path)) != self._stamps.get(path):
                with suppress(OSError):
                    self._tidy(path, tidy)
                    self._stamps[path] = stamp

    def _tidy(self, path: Path, tidy: Tidy) -> None:
        root = next((root for root in self._roots if path.is_relative_to(root)), None)
        now, original = read_file(path), self._originals.get(path)
        if not (root and now) or self._is_copy(path, now):
            return
        if (allowed := tidy(original.data if original else b"", now.data)) == now.data:
            return
        name = path.relative_to(root)
        Place(self.aside, path.relative_to("/")).write(Content(now.data))
        self.taken_back[path] = None
        for step in (*reversed(name.parents[:-1]), name):
            if (root / step).is_symlink():
                Place(root, step).remove()
            elif step != name and (root / step).is_dir() and not os.access(root / step, os.W_OK):
                _unlock(root / step)
        if allowed or original:
            Place(root, name).write(Content(allowed, (original or now).mode))
        else:
            Place(root, name).remove()

    def _is_copy(self, path: Path, now: Content) -> bool:
        """As in a new worktree, or a folder that has been moved."""
        return any(other.name == path.name and it.data == now.data for other, it in self._originals.items())


def _stamp(path: Path) -> Stamp:
    with suppress(OSError):
        return stamp_of(path.stat())
    return None


def _listed(folders: Sequence[Path]) -> Iterator[tuple[Path, list[str]]]:
    for folder in folders:
        with suppress(OSError):
            yield folder, [entry.name for entry in os.scandir(folder)]


def _walk(roots: Sequence[Path], unlock: bool = False) -> Iterator[tuple[Path, list[str]]]:
    pending = list(map(str, roots))
    while pending:
        folder = pending.pop()
        with suppress(OSError):
            if unlock and not os.access(folder, os.R_OK):  # git could still enter it
                _unlock(Path(folder))
            entries = list(os.scandir(folder))
            pending += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
            yield Path(folder), [entry.name for entry in entries]


def _unlock(folder: Path) -> None:
    descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        Path(f"/proc/self/fd/{descriptor}").chmod(os.fstat(descriptor).st_mode & 0o7777 | 0o700)
    finally:
        os.close(descriptor)
