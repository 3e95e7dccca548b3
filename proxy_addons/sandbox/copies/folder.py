"""Files in a folder that the command can change. No link is followed, or it could have us copy any file."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

LARGEST = 2 << 30
TEMPORARY = ".holdgate.lock"

type Stamp = tuple[int, ...] | None
"""Changes when the file does. It is empty for a folder, and None for anything else or nothing."""


class Content(NamedTuple):
    data: bytes
    mode: int = 0o600
    modified: int | None = None


def stamp_of(status: os.stat_result) -> Stamp:
    if stat.S_ISREG(status.st_mode):
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return () if stat.S_ISDIR(status.st_mode) else None


def read_file(name: Path | str, flags: int = 0, folder: int | None = None) -> Content | None:
    """Only a regular file: a pipe would never end."""
    with suppress(OSError), os.fdopen(os.open(name, os.O_NONBLOCK | flags, dir_fd=folder), "rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST:
            return Content(file.read(status.st_size), status.st_mode & 0o777, status.st_mtime_ns)
    return None


class Place(NamedTuple):
    root: Path
    """Out of the command's reach, unlike the steps of `name`."""
    name: Path

    def stamp(self) -> Stamp:
        with suppress(OSError):
            return stamp_of(os.lstat(self.root / self.name))
        return None

    def read(self) -> Content | None:
        with suppress(OSError), self._parent() as parent:
            return read_file(self.name.name, os.O_NOFOLLOW, parent)
        return None

    def write(self, content: Content) -> None:
        temporary = secrets.token_hex(8) + TEMPORARY
        with self._parent(make=True) as parent:
            descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
            try:
                with os.fdopen(descriptor, "wb", closefd=False) as file:
                    file.write(content.data)
                os.fchmod(descriptor, content.mode)
                if content.modified:  # git compares the index's time with its files'
                    os.utime(descriptor, ns=(content.modified, content.modified))
                os.rename(temporary, self.name.name, src_dir_fd=parent, dst_dir_fd=parent)
            except OSError:
                os.unlink(temporary, dir_fd=parent)
                raise
            finally:
                os.close(descriptor)

    def make_folder(self) -> None:
        with Place(self.root, self.name / "-")._parent(make=True):
            pass

    def remove(self) -> None:
        """A folder stays unless it is empty."""
        with suppress(FileNotFoundError), self._parent() as parent:
            try:
                os.unlink(self.name.name, dir_fd=parent)
            except IsADirectoryError:
                with suppress(OSError):
                    os.rmdir(self.name.name, dir_fd=parent)

    @contextmanager
    def _parent(self, make: bool = False) -> Iterator[int]:
        if make:
            self.root.mkdir(0o700, parents=True, exist_ok=True)
        folder = os.open(self.root, os.O_PATH)
        try:
            for step in self.name.parts[:-1]:
                if make:
                    with suppress(FileExistsError):
                        os.mkdir(step, dir_fd=folder)
                inner = os.open(step, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                os.close(folder)
                folder = inner
            yield folder
        finally:
            os.close(folder)
