"""Which header fields travel on, and which end at the gateway."""

import re

from proxy_addons.model.request import NO_HEADERS, Headers

TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]"

_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "http2-settings"}
    | {"proxy-connection", "proxy-authenticate", "proxy-authorization"}
)
_FRAMING = ("host", "content-length", "expect")
_INTEGRITY = re.compile(r"(?i)[\w-]*(checksum|digest|hash|md5|signature)[\w-]*")
_FIELD = re.compile(rf"{TOKEN}+\n[^\r\n\0]*")


def hop_by_hop(connection: str) -> frozenset[str]:
    """The fields that end at the gateway, given a message's Connection header."""
    return _HOP_BY_HOP.union(map(str.strip, connection.lower().split(",")))


def end_to_end(headers: Headers) -> Headers:
    """The fields that are judged and passed on. The gateway writes Host and the framing itself."""
    kept = headers.without(*hop_by_hop(headers.get("connection")), *_FRAMING)
    # Any other upgrade, such as h2c, is an offer that the request does without.
    if "websocket" not in headers.get("upgrade").lower():
        return kept
    # An extension, such as compression, would hide the messages.
    return kept.without("sec-websocket-extensions").with_field("Upgrade", "websocket")


def with_trailers(headers: Headers, trailers: Headers) -> Headers:
    """A request's trailers are judged, shown and stored as headers, and `Trailer` says which they are.

    Only checksums and signatures are kept. Any other could mean one thing as a header and another at the end.
    """
    kept = [
        field
        for field in trailers.fields
        if _INTEGRITY.fullmatch(field[0]) and field[0].lower() not in headers
    ]
    return Headers([*headers.fields, *kept, *(("Trailer", name) for name, _ in kept)])


def split_trailers(headers: Headers) -> tuple[Headers, Headers]:
    """Undoes `with_trailers`."""
    if not (names := [name.lower() for name in headers.get_all("trailer")]):
        return headers, NO_HEADERS
    return headers.without(*names), Headers(field for field in headers.fields if field[0].lower() in names)


def is_field(name: str, value: str) -> bool:
    """Whether this can be written as one header line."""
    return _FIELD.fullmatch(f"{name}\n{value}") is not None
