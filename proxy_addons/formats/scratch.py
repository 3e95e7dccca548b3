"""A copy of a stream that can be read out of order, as zips and packs must be."""

import io
import os
import tempfile
from collections.abc import Iterable
from typing import IO, Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from proxy_addons.formats.streams import Stream
from proxy_addons.model.verdict import Reason, Stop, fail

IN_MEMORY = 1 << 20
_BLOCK = 16


def seekable_copy(chunks: Iterable[bytes]) -> IO[bytes]:
    """Beyond a megabyte, it is a file that has no name, under a key that is stored nowhere."""
    stream = Stream(chunks)
    if len(start := stream.peek(IN_MEMORY)) < IN_MEMORY:
        return io.BytesIO(start)
    try:
        return io.BufferedReader(_Sealed(stream.pieces()), 64 << 10)
    except OSError as error:
        message = f"The gateway could not open the body: {error.strerror}. Tell the user."
        raise Stop(fail(Reason.STORE, message)) from None


class _Sealed(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._key, self._position = algorithms.AES(os.urandom(32)), 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._size = sum(map(self._file.write, map(self._from_block(0).update, chunks)))
        self._file.flush()

    def readinto(self, buffer: Any) -> int:
        block, skip = divmod(self._position, _BLOCK)
        sealed = os.pread(self._file.fileno(), skip + len(buffer), block * _BLOCK)
        data = self._from_block(block).update(sealed)[skip:]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        if not self.closed and hasattr(self, "_file"):
            self._file.close()
        super().close()

    def _from_block(self, number: int) -> Any:
        return Cipher(self._key, modes.CTR(number.to_bytes(_BLOCK))).encryptor()
