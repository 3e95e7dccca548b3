"""Which header fields travel on, and which end at the gateway."""

import re

from proxy_addons.model.request import Headers

TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]"

_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "http2-settings"}
    | {"proxy-connection", "proxy-authenticate", "proxy-authorization"}
)
_FRAMING = ("host", "content-length", "expect")
_FIELD = re.compile(rf"{TOKEN}+\n[^\r\n\0]*")


def hop_by_hop(connection: str) -> frozenset[str]:
    """The fields that end at the gateway, given a message's Connection header."""
    return _HOP_BY_HOP.union(map(str.strip, connection.lower().split(",")))


def end_to_end(headers: Headers) -> Headers:
    """The fields that are judged and passed on. The gateway writes Host and the framing itself."""
    kept = headers.without(*hop_by_hop(headers.get("connection")), *_FRAMING)
    # Any other upgrade, such as h2c, is an offer that the request does without.
    return kept.with_field("Upgrade", "websocket") if "websocket" in headers.get("upgrade").lower() else kept


def is_field(name: str, value: str) -> bool:
    """Whether this can be written as one header line."""
    return _FIELD.fullmatch(f"{name}\n{value}") is not None
