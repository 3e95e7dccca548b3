"""Between HTTP/2's lists of fields and the heads that the rest of the engine works with.

What is read here may be sent on as HTTP/1, so it is held to HTTP/1's syntax.
"""

import re
from collections.abc import Sequence

from mitmproxy import http
from mitmproxy.net.http.status_codes import RESPONSES

from proxy_addons.engine.messages import WireHeaders, request_head, response_head

type Fields = Sequence[tuple[bytes, bytes]]

VERSION = b"HTTP/2.0"

_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_BREAKS = re.compile(rb"[\0\r\n]")
_LENGTH = re.compile(rb"0|[1-9][0-9]{0,17}")
_OF_THE_CONNECTION = {b"connection", b"keep-alive", b"proxy-connection", b"transfer-encoding", b"upgrade"}
_REQUEST = {
    b":method": re.compile(rb"[!#$%&'*+.^_`|~0-9A-Za-z-]{1,32}"),
    b":scheme": re.compile(rb"https?"),
    b":path": re.compile(rb"/[^\x00-\x20\x7f]*"),
}
_STATUS = re.compile(rb"(?!101)[1-9][0-9][0-9]")


class BadHead(Exception):
    """Says what is wrong, and quotes nothing."""


def read_request(fields: Fields) -> http.Request:
    pseudo, plain = _split(fields)
    authority = pseudo.pop(b":authority", None)
    if len(pseudo) != len(_REQUEST) or not all(
        it.fullmatch(pseudo.get(name, b"")) for name, it in _REQUEST.items()
    ):
        raise BadHead("it lacks a valid method, scheme or path")
    if any(name in _OF_THE_CONNECTION for name, _ in plain):
        raise BadHead("it has a header that HTTP/2 forbids")
    if authority and (b"host", authority) not in plain:
        plain.insert(0, (b"host", authority))
    if len(cookies := [value for name, value in plain if name == b"cookie"]) > 1:
        plain = [*(field for field in plain if field[0] != b"cookie"), (b"cookie", b"; ".join(cookies))]
    return request_head(pseudo[b":method"], pseudo[b":path"], WireHeaders(plain), VERSION)


def read_response(fields: Fields) -> http.Response:
    pseudo, plain = _split(fields)
    if len(pseudo) != 1 or not _STATUS.fullmatch(pseudo.get(b":status", b"")):
        raise BadHead("its status is not a status")
    status = int(pseudo[b":status"])
    return response_head(status, RESPONSES.get(status, "").encode(), WireHeaders(plain))


def read_trailers(fields: Fields) -> http.Headers:
    pseudo, plain = _split(fields)
    if pseudo:
        raise BadHead("its trailers have a pseudo-header")
    return WireHeaders(plain)


def head_fields(head: http.Request | http.Response) -> Fields:
    plain = plain_fields(head.headers)
    if isinstance(head, http.Response):
        return [(b":status", b"%d" % head.status_code), *plain]
    (_, host), *plain = plain
    line = head.data
    return [
        (b":method", line.method),
        (b":scheme", line.scheme),
        (b":authority", host),
        (b":path", line.path),
        *plain,
    ]


def plain_fields(headers: http.Headers) -> Fields:
    lowered = ((name.lower(), value.replace(b"\r\n", b"").strip()) for name, value in headers.fields)
    return [field for field in lowered if field[0] not in _OF_THE_CONNECTION]


def _split(fields: Fields) -> tuple[dict[bytes, bytes], list[tuple[bytes, bytes]]]:
    pseudo: dict[bytes, bytes] = {}
    plain: list[tuple[bytes, bytes]] = []
    for name, value in fields:
        if name.startswith(b":") and not plain and name not in pseudo:
            pseudo[name] = value
        elif _NAME.fullmatch(name):
            plain.append((name, value.strip(b" \t")))
        else:
            raise BadHead("a header's name is invalid or out of place")
    if _BREAKS.search(b"".join(value for _, value in fields)):
        raise BadHead("it has a control character in a header")
    lengths = [value for name, value in plain if name == b"content-length"]
    if len(lengths) > 1 or not all(map(_LENGTH.fullmatch, lengths)):
        raise BadHead("its length is given ambiguously")
    return pseudo, plain
