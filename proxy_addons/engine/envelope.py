"""TLS between an agent and the proxy's own port, around whatever the agent tunnels through it."""

import ssl
from collections.abc import Callable
from contextlib import suppress


class Envelope:
    """Not the event loop's TLS, whose handshakes would hold sockets and buffers that no budget sees."""

    def __init__(self, context: ssl.SSLContext, send: Callable[[bytes], object]) -> None:
        self._incoming, self._outgoing, self._send = ssl.MemoryBIO(), ssl.MemoryBIO(), send
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_side=True)

    def open(self, data: bytes) -> bytes:
        """Raises `ssl.SSLError` if the data is not good TLS."""
        self._incoming.write(data)
        pieces = []
        try:
            with suppress(ssl.SSLWantReadError):
                while piece := self._session.read(16 * 1024):
                    pieces.append(piece)
        finally:
            self._flush()
        return b"".join(pieces)

    def write(self, data: bytes) -> None:
        with suppress(ssl.SSLError):  # broken TLS, for which `open` has raised
            self._session.write(data)
        self._flush()

    def close(self) -> None:
        with suppress(ssl.SSLError):
            self._session.unwrap()
        self._flush()

    def _flush(self) -> None:
        if data := self._outgoing.read():
            self._send(data)
