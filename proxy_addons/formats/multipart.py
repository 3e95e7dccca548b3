"""A multipart body as a list of parts, each with its digest and its first bytes."""

import hashlib
import re
from collections.abc import Iterable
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


@dataclass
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
        for line in self.headers.splitlines():
            name, _, value = line.partition(b":")
            if name.lower() == b"content-disposition":
                return parse_options_header(value)[1].get(option, b"").decode(errors="replace")
        return ""


def split_parts(chunks: Iterable[bytes], content_type: str) -> list[Part]:
    """Raises ValueError unless the body is whole and well formed."""
    parts: list[Part] = []
    ended: list[bool] = []

    def header(text: bytes) -> None:
        parts[-1].headers += text

    def data(buffer: bytes, start: int, end: int) -> None:
        part = parts[-1]
        part.start += buffer[start : min(end, start + KEPT - len(part.start))]
        part.size += end - start
        part.digest.update(buffer[start:end])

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
            "on_part_data": data,
            "on_end": lambda: ended.append(True),
        },
    )
    size = 0
    for chunk in chunks:
        parser.write(chunk)
        size += len(chunk)
        if len(parts) > MOST_PARTS or size > LARGEST:
            raise ValueError("it has too many parts, or is too large")
    if not ended:
        raise ValueError("its last part does not end")
    return parts
