"""A whole mail message (RFC 5322 and MIME), wherever in a request the service takes it."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message
from itertools import islice

from proxy_addons.formats.archives import File
from proxy_addons.formats.content import LARGEST, Content, Unreadable
from proxy_addons.formats.encoding import take

RFC822 = "message/rfc822"
RAW_FIELDS = ("raw", "message.raw", "RawMessage.Data", "Content.Raw.Data")
"""In base64, as Gmail and SES take it."""
MOST_PARTS = 1000
MOST_LINES = 1_000_000


@dataclass(frozen=True)
class Mail:
    headers: list[tuple[str, str]]
    texts: list[tuple[str, str]]
    """Each with its media type."""
    attachments: list[File]


def raw_message(content: Content) -> bytes | None:
    """Raises `Unreadable` if there is one, and it can't be had."""
    if content.kind == RFC822:
        message, whole = take(content.chunks(), LARGEST)
        if not whole:
            raise Unreadable(f"it is a message of more than {LARGEST >> 20} MiB")
        return message
    found = [raw for name in RAW_FIELDS for raw in content.values(f"body.{name}") or []]
    try:
        return base64.urlsafe_b64decode(found[0] + "==") if len(found) == 1 else None
    except ValueError:
        return None


def read_mail(raw: bytes) -> Mail:
    if raw.count(b"\n") > MOST_LINES or raw.count(b"\n--") > 10 * MOST_PARTS:
        raise Unreadable("it has too many lines or parts")
    try:
        message = message_from_bytes(raw)
        parts = [part for part in islice(message.walk(), MOST_PARTS + 1) if not part.is_multipart()]
    except RecursionError:
        raise Unreadable("its parts are nested too deeply") from None
    if len(parts) >= MOST_PARTS:
        raise Unreadable("it has too many parts")
    mail = Mail([(name, _words(value)) for name, value in message.items()], [], [])
    for number, part in enumerate(parts, 1):
        data, name = part.get_payload(decode=True), part.get_filename()
        data = data if isinstance(data, bytes) else b""
        if part.get_content_maintype() == "text" and not name:
            mail.texts.append((part.get_content_type(), _text(data, part)))
        else:
            mail.attachments.append(File(_words(name or f"part {number}"), [data]))
    return mail


def files_of(mail: Mail) -> Iterator[File]:
    """All of it with its transfer encodings undone, for screening."""
    headers = "\n".join(f"{name}: {value}" for name, value in mail.headers)
    for text in (headers, *(text for _, text in mail.texts)):
        yield File("the message", [text.encode(errors="replace")], inline=True)
    yield from mail.attachments


def _words(value: object) -> str:
    """With encoded words spelled out, where the header is short enough for that to be quick."""
    text = " ".join(str(value).split())
    try:
        return str(make_header(decode_header(text))) if "=?" in text and len(text) < 20_000 else text
    except (MessageError, LookupError, ValueError):
        return text


def _text(data: bytes, part: Message) -> str:
    charset = part.get_content_charset() or "utf-8"
    try:
        return data.decode("utf-8" if charset in ("punycode", "idna") else charset, errors="replace")
    except (LookupError, ValueError):
        return data.decode(errors="replace")
