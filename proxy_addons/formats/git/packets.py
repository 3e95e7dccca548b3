"""pkt-lines, the framing of git's protocols (gitprotocol-common)."""

import re
from collections.abc import Iterator

from proxy_addons.formats.content import Unreadable
from proxy_addons.formats.streams import Stream

FLUSH, DELIMITER = b"0000", b"0001"

_LENGTH = re.compile(rb"[0-9a-fA-F]{4}")


def packet(data: bytes) -> bytes:
    return b"%04x" % (len(data) + 4) + data


def packets(stream: Stream) -> Iterator[bytes | None]:
    """With None for a flush or a delimiter. Nothing is read beyond the packet that was last given."""
    while prefix := stream.read(4):
        if not _LENGTH.fullmatch(prefix):
            raise Unreadable("it is not made of pkt-lines")
        size = int(prefix, 16) - 4
        data = stream.read(size) if size >= 0 else None
        if data is not None and len(data) < size:
            raise Unreadable("a pkt-line is cut short")
        yield data


def lines(stream: Stream) -> Iterator[str | None]:
    for data in packets(stream):
        yield None if data is None else data.decode(errors="backslashreplace").removesuffix("\n")


def first_band(stream: Stream) -> Iterator[bytes]:
    """The data of a side-band answer, without the progress messages and the lines before it."""
    for data in filter(None, packets(stream)):
        if data.startswith(b"\1"):
            yield data[1:]
        elif data.startswith((b"\3", b"ERR ")):
            said = data.removeprefix(b"\3").removeprefix(b"ERR ").decode(errors="replace").strip()
            raise Unreadable(f"it answered '{said[:200]}'")
