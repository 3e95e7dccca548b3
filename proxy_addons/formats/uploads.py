"""The files that a request carries: as its body, as parts of a form, or in base64 inside JSON."""

import base64
import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any

import re2

from proxy_addons.formats.archives import HEAD, File, allowance_for, format_of
from proxy_addons.formats.aws_chunked import Unframer
from proxy_addons.formats.content import LARGEST, Content, Unreadable, is_json
from proxy_addons.formats.encoding import take
from proxy_addons.formats.mail import RFC822, files_of, raw_message, read_mail
from proxy_addons.formats.multipart import KEPT, Part, part_pieces
from proxy_addons.formats.streams import Stream
from proxy_addons.model.request import Request

UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)

_FILE_FIELDS = ("content", "contents", "contentbytes", "data", "file", "zipfile", "raw", "attachment")
_NAME_FIELDS = ("filename", "name", "path")
_PACKED = r"H4sI|UEsDB|QlpoO|/Td6WFo|KLUv/|N3q8ryc|UmFyIRo"
"""How gzip, zip, bzip2, xz, zstd, 7z and rar start in base64."""
_BASE64 = re.compile(r"(?:data:[^,]{0,100};base64,)?([A-Za-z0-9+/_\r\n-]{16,})={0,2}\s*")
_LATIN1 = re2.Options()
_LATIN1.encoding = re2.Options.Encoding.LATIN1
_ENCODED_ARCHIVE = re2.compile(f'["=,](?:{_PACKED})'.encode(), _LATIN1)
_ENCODED_FILE = re2.compile(
    rf'RawMessage\.Data=|"(?i:{"|".join(_FILE_FIELDS)})"\s*:\s*"[\w+/\\-]{{16}}'.encode(), _LATIN1
)


def may_expand(request: Request) -> bool:
    """Whether a small body might hold an archive or a pack, and so take long to read."""
    if not request.body.size:
        return False
    data, kind = b"".join(request.body.chunks()), request.headers.get("content-type").lower()
    return bool(
        kind.startswith(("multipart/", "message/", "application/x-git-receive-pack"))
        or format_of(data)
        or _ENCODED_ARCHIVE.search(data)
        or _ENCODED_FILE.search(data)
    )


def files_in(content: Content) -> Iterator[File]:
    """Not yet unpacked. Raises `Unreadable` if it has files that can't be told apart."""
    name = content.request.target.path.rpartition("/")[2] or "body"
    stream = Stream(allowance_for(content.request.body.size).meter(_unframed(content)))
    if format_of(stream.peek(HEAD)):  # whatever it is declared as: curl calls any upload a form
        yield File(name, stream.pieces())
    elif content.kind.startswith("multipart/"):
        yield from _in_parts(stream, content.request.headers.get("content-type"))
    elif content.kind == RFC822:
        yield from _in_mail(raw_message(content) or b"")
    elif content.has_fields:
        yield from _in_fields(content, stream)
    elif "aws-chunked" in content.request.headers.get("content-encoding") or stream.peek(2) in UTF16_MARKS:
        yield File(name, stream.pieces())


def is_encoded_file(field: str, text: str) -> bool:
    """By its name or its start. Any word of 16 letters is base64, so the file must also be a likely one."""
    found = _BASE64.fullmatch(text)
    named = re.split(r"[.\[]", field.rstrip("]0123456789["))[-1].lower() in _FILE_FIELDS
    return bool(found and (re.match(_PACKED, found[1]) or (named and _is_likely(found[1]))))


def _is_likely(encoded: str) -> bool:
    with suppress(ValueError):
        return len(encoded) > 200 or base64.urlsafe_b64decode(encoded + "==").decode().strip() != ""
    return False


def _unframed(content: Content) -> Iterator[bytes]:
    if "aws-chunked" not in content.request.headers.get("content-encoding"):
        yield from content.chunks()
        return
    try:
        yield from Unframer(content.request.body.chunks()).data()
    except ValueError as error:
        raise Unreadable(str(error)) from None


def _in_parts(stream: Stream, content_type: str) -> Iterator[File]:
    for part, pieces in groupby(_pieces(stream, content_type), itemgetter(0)):
        data = Stream(map(itemgetter(1), pieces))
        if part.is_base64:
            data = Stream([_from_base64(_whole(data).decode("latin-1"))])
        if part.kind == RFC822 or part.filename.endswith((".eml", ".mime")):
            yield from _in_mail(_whole(data))
            continue
        is_field = not part.filename and len(start := data.peek(KEPT + 1)) <= KEPT and not format_of(start)
        yield File(part.filename or part.name or "a part", data.pieces(), inline=is_field)


def _pieces(stream: Stream, content_type: str) -> Iterator[tuple[Part, bytes]]:
    try:
        yield from part_pieces(stream.pieces(), content_type)
    except ValueError as error:
        raise Unreadable(str(error)) from None


def _whole(stream: Stream) -> bytes:
    data, whole = take(stream.pieces(), LARGEST)
    if not whole:
        raise Unreadable(f"it has an encoded part of more than {LARGEST >> 20} MiB")
    return data


def _in_mail(raw: bytes) -> Iterator[File]:
    return files_of(read_mail(raw))


def _in_fields(content: Content, stream: Stream) -> Iterator[File]:
    window, has_archive, has_file = b"", False, False
    for piece in stream.pieces():
        window = window[-100:] + piece
        has_archive = has_archive or bool(_ENCODED_ARCHIVE.search(window))
        has_file = has_file or bool(_ENCODED_FILE.search(window))
    if not (has_archive or has_file):
        return
    try:
        document = content.json if is_json(content.kind) else content.body or json.loads(content.text())
    except (ValueError, RecursionError) as error:
        if has_archive:  # other files are screened where they stand, in base64
            raise Unreadable(f"it holds an archive in base64, and {error}") from None
        return
    raw = raw_message(content)
    if is_mail := raw is not None and re.match(rb"[!-9;-~]+:", raw):
        yield from _in_mail(raw or b"")
    yield from (file for file in _in_document(document) if not (is_mail and file.chunks == [raw]))


def _in_document(document: Any) -> Iterator[File]:
    pending: list[tuple[str, str, Any]] = [("", "", document)]
    while pending:
        name, field, value = pending.pop()
        if isinstance(value, dict):
            given = (item for key, item in value.items() if key.lower() in _NAME_FIELDS)
            name = next((item for item in given if isinstance(item, str)), field)
            pending += [(name, key, item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(name, field, item) for item in reversed(value)]
        elif isinstance(value, str) and len(value) >= 16 and is_encoded_file(field, value):
            yield File(name[:500] or field, [_from_base64(value.rpartition(",")[2])])


def _from_base64(text: str) -> bytes:
    """Takes either alphabet, with any padding. A last character that completes no byte is dropped."""
    plain = re.sub(r"[^\w+/-]+", "", text, flags=re.ASCII)
    return base64.urlsafe_b64decode(plain[: len(plain) - (len(plain) % 4 == 1)] + "==")
