"""A body that is kept while it is judged and sent."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from proxy_addons.engine.budgets import Descriptor, Lease, Share
from proxy_addons.model.verdict import Reason, Stop, fail

IN_MEMORY = 256 * 1024
PIECE = 64 * 1024

FILES: "weakref.WeakSet[IO[bytes]]" = weakref.WeakSet()


class Spool:
    """In memory while it is small, then in a file that has no name, under a key that is stored nowhere.

    Whatever the disk has no room for stays in memory. Both count against the agent's budgets.
    """

    def __init__(self, share: Share) -> None:
        self.size = 0
        self._share = share
        self._file: IO[bytes] | None = None
        self._tail = bytearray()
        self._disk_full = False
        self._held = ExitStack()
        self._in_memory = self._held.enter_context(Lease(share.memory))
        self._on_disk = self._held.enter_context(Lease(share.spool))
        self.close = weakref.finalize(self, self._held.close)
        """Gives the file and the budgets back, without waiting for the last reference to go."""

    def write(self, data: bytes) -> None:
        """Raises `Stop` past a budget."""
        self.size += len(data)
        self._tail += data
        if self.size > self._share.shares.budgets().spool - self._share.spool.used + self._on_disk.amount:
            raise self._share.spool.refusal()
        if not self._disk_full and len(self._tail) >= (PIECE if self._file else IN_MEMORY):
            self._disk_full = not self._flush()
        if self._disk_full and len(self._tail) > self._share.memory.left:
            message = "The gateway could not keep the body: its disk is full or failing. Tell the user."
            raise Stop(fail(Reason.STORE, message))
        self._in_memory.resize(len(self._tail))

    def chunks(self) -> Iterator[bytes]:
        step = PIECE if self._file else IN_MEMORY
        return (self.read_at(offset, step) for offset in range(0, self.size, step))

    def read_at(self, offset: int, length: int) -> bytes:
        stored, data = self.size - len(self._tail), b""
        if self._file and offset < stored:
            block, skip = divmod(offset, 16)
            sealed = os.pread(self._file.fileno(), min(length, stored - offset) + skip, block * 16)
            data = Cipher(self._key, modes.CTR(block.to_bytes(16))).decryptor().update(sealed)[skip:]
        return data + self._tail[max(offset - stored, 0) : max(offset + length - stored, 0)]

    def open(self) -> IO[bytes]:
        """The body as a file, for a library that seeks."""
        return io.BufferedReader(_View(self))

    def _flush(self) -> bool:
        try:
            if len(self._tail) > self._share.spool.left:
                return False
            file = self._file or self._create()
            if file.write(self._encrypt(self._tail)) != len(self._tail):
                return False
        except OSError:
            return False
        self._on_disk.resize(self.size, force=True)
        self._tail = bytearray()
        return True

    def _create(self) -> IO[bytes]:
        folder = self._share.shares.spool_folder
        self._key = algorithms.AES(os.urandom(32))
        self._encrypt = Cipher(self._key, modes.CTR(bytes(16))).encryptor().update
        self._file = self._held.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))  # noqa: SIM115
        self._held.callback(Descriptor(self._share).close)
        FILES.add(self._file)
        return self._file


class _View(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._spool.size)[whence]
        if position < 0:
            raise OSError("a seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._spool.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
