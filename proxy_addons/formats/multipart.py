"""A multipart body as a list of parts, each with its digest and its first bytes."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from python_multipart.multipart import MultipartParser, parse_options_header

KEPT = 64 * 1024
MOST_PARTS = 2000
LARGEST = 2 << 30

_NAMING = re.compile(rb"^content-disposition:|;\s*name[*\d\s]*=", re.IGNORECASE | re.MULTILINE)
_ENCODED = re.compile(
    rb"^content-transfer-encoding:(?!\s*(?:binary|[78]bit))|;\s*name\*|charset=\W*utf-?[137]",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(eq=False)
class Part:
    headers: bytes = b""
    start: bytes = b""
    size: int = 0
    digest: "hashlib._Hash" = field(default_factory=hashlib.sha256)

    @property
    def name(self) -> str:
        return self._disposition(b"name")

    @property
    def filename(self) -> str:
        return self._disposition(b"filename")

    @property
    def kind(self) -> str:
        return parse_options_header(self._header(b"content-type"))[0].decode("latin-1").lower()

    @property
    def is_base64(self) -> bool:
        return self._header(b"content-transfer-encoding").strip().lower() == b"base64"

    @property
    def is_text(self) -> bool:
        return not self.filename and self.size <= KEPT

    @property
    def is_plain(self) -> bool:
        """Every origin finds the same name in it, and the same value."""
        return len(_NAMING.findall(self.headers)) == 2 and not _ENCODED.search(self.headers)

    def as_value(self) -> str:
        if self.is_text:
            return self.start.decode(errors="replace")
        return f"({self.filename or 'text'}, {self.size:,} bytes)"

    def _disposition(self, option: bytes) -> str:
        options = parse_options_header(self._header(b"content-disposition"))[1]
        return options.get(option, b"").decode(errors="replace")

    def _header(self, wanted: bytes) -> bytes:
        fields = (line.partition(b":") for line in self.headers.splitlines())
        return next((value for name, _, value in fields if name.lower() == wanted), b"")


def split_parts(chunks: Iterable[bytes], content_type: str) -> list[Part]:
    """Raises ValueError unless the body is whole and well formed."""
    parts: dict[Part, None] = {}
    for part, piece in part_pieces(chunks, content_type):
        parts[part] = None
        part.start += piece[: KEPT - len(part.start)]
        part.size += len(piece)
        part.digest.update(piece)
    return list(parts)


def part_pieces(chunks: Iterable[bytes], content_type: str) -> Iterator[tuple[Part, bytes]]:
    """Each part's data as it comes, starting with b"". Only the parts' headers are filled in."""
    parts: list[Part] = []
    pieces: list[tuple[Part, bytes]] = []
    ended: list[bool] = []

    def header(text: bytes) -> None:
        parts[-1].headers += text

    def header_value(buffer: bytes, start: int, end: int) -> None:
        named = b":" in parts[-1].headers.rpartition(b"\n")[2]
        header((b"" if named else b":") + buffer[start:end])

    parser = MultipartParser(
        parse_options_header(content_type)[1].get(b"boundary", b""),
        {
            "on_part_begin": lambda: parts.append(Part()),
            "on_header_field": lambda buffer, start, end: header(buffer[start:end]),
            "on_header_value": header_value,
            "on_header_end": lambda: header(b"\n"),
            "on_headers_finished": lambda: pieces.append((parts[-1], b"")),
            "on_part_data": lambda buffer, start, end: pieces.append((parts[-1], buffer[start:end])),
            "on_end": lambda: ended.append(True),
        },
    )
    size = 0
    for chunk in chunks:
        parser.write(chunk)
        size += len(chunk)
        if len(parts) > MOST_PARTS or size > LARGEST:
            raise ValueError("it has too many parts, or is too large")
        yield from pieces
        pieces.clear()
    if not ended:
        raise ValueError("its last part does not end")
