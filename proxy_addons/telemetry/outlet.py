"""Writes the log from a thread, so that a reader who stops reading stops nothing else."""

import os
import select
import stat
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator

BACKLOG = 4 << 20
"""Bytes that may wait for the reader. Further lines are dropped."""
GATHER_SECONDS = 0.01
"""Lines are written together, because waking a thread for each would slow every request."""


class Outlet:
    def __init__(self, descriptor: int, on_drop: Callable[[int], None]) -> None:
        self._descriptor, self._on_drop = descriptor, on_drop
        self._lines: deque[bytes] = deque()
        self._bytes = 0
        self._changed = threading.Condition()
        self._is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
        if not self._is_file:
            threading.Thread(target=self._run, name="log", daemon=True).start()

    def put(self, line: bytes) -> None:
        if self._is_file:  # it has no reader to wait for, and so a kill loses no line
            self._write(line)
            return
        with self._changed:
            if self._bytes + len(line) > BACKLOG:
                self._on_drop(1)
                return
            if not self._bytes:
                self._changed.notify_all()
            self._bytes += len(line)
            self._lines.append(line)

    def flush(self, patience: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._bytes, patience)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
            time.sleep(GATHER_SECONDS)
            with self._changed:
                lines, self._lines = self._lines, deque()
            for batch in _batches(lines):
                self._write(batch)
                with self._changed:
                    self._bytes -= len(batch)
                    self._changed.notify_all()

    def _write(self, data: bytes) -> None:
        try:
            while data:
                try:
                    data = data[os.write(self._descriptor, data) :]
                except BlockingIOError:  # a parent process has left it non-blocking
                    select.select([], [self._descriptor], [])
        except OSError:  # a full disk, or a reader who has gone
            self._on_drop(data.count(b"\n"))


def _batches(lines: deque[bytes]) -> Iterator[bytes]:
    """No larger than a pipe takes in one piece, so that the lines of several workers don't mix."""
    while lines:
        batch = lines.popleft()
        while lines and len(batch) + len(lines[0]) <= select.PIPE_BUF:
            batch += lines.popleft()
        yield batch
