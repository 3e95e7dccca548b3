"""Private files that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


class StateError(Exception):
    """The gateway's files can't be used as they are. The message says why."""


@contextmanager
def new_file(path: Path, *, replace: bool = False) -> Iterator[IO[bytes]]:
    """It is on the disk, under its name, before the block's end returns."""
    try:
        if path.exists() and not replace:
            raise StateError(f"{path} already exists. Choose another name.")
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".holdgate-", delete_on_close=False) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            rename(Path(file.name), path)
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}.") from None


def rename(source: Path, target: Path) -> None:
    source.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
