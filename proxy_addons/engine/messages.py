"""mitmproxy's requests and responses, made without its check of each field's type, which is slow."""

import time
from collections.abc import Iterable
from typing import Any

from mitmproxy import http

from proxy_addons.model.request import Headers


class WireHeaders(http.Headers):
    """mitmproxy looks a header up through five calls and an exception, some thirty times for each request."""

    def get_all(self, name: str | bytes) -> list[str]:
        wanted = (name.encode() if isinstance(name, str) else name).lower()
        return [
            value.decode("utf-8", "surrogateescape") for key, value in self.fields if key.lower() == wanted
        ]

    def get(self, name: str | bytes, default: Any = None) -> Any:
        return ", ".join(values) if (values := self.get_all(name)) else default

    def __contains__(self, name: Any) -> bool:
        return bool(self.get_all(name))


class _RequestData(http.RequestData):
    def __post_init__(self) -> None: ...


class _ResponseData(http.ResponseData):
    def __post_init__(self) -> None: ...


def request_head(
    method: bytes, target: bytes, headers: http.Headers, version: bytes = b"HTTP/1.1"
) -> http.Request:
    """As it is on the wire: `path` is the request line's target."""
    head = http.Request.__new__(http.Request)
    head.data = _RequestData(version, headers, None, None, time.time(), None, "", 0, method, b"", b"", target)
    return head


def response_head(
    status: int, phrase: bytes, headers: http.Headers, version: bytes = b"HTTP/1.1"
) -> http.Response:
    head = http.Response.__new__(http.Response)
    head.data = _ResponseData(version, headers, None, None, time.time(), None, status, phrase)
    return head


def to_wire(fields: Iterable[tuple[str, str]]) -> http.Headers:
    return WireHeaders([(name.encode("latin-1"), value.encode("latin-1")) for name, value in fields])


def from_wire(headers: http.Headers) -> Headers:
    return Headers([(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers.fields])
