"""Messages as an addon reads and edits them. A body is loaded into memory only when it is asked for."""

import re
import string
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self
from urllib.parse import quote

from mitmproxy import http

from proxy_addons.engine.messages import from_wire, to_wire
from proxy_addons.formats.encoding import Undecodable, decode, take
from proxy_addons.formats.headers import TOKEN, end_to_end, is_field
from proxy_addons.model.request import Body, Bytes, Headers, Request
from proxy_addons.model.target import INTERNAL, Target
from proxy_addons.model.verdict import Reason, Stop, fail, refuse

LARGEST_BODY = 16 << 20

_TOO_LARGE = refuse(
    Reason.ADDON,
    f"An addon reads this body, and it is over the {LARGEST_BODY >> 20} MiB that addons can read.",
)


class _Editable(http.Message):
    body: Body | None = None
    """None until it has arrived."""
    oversized = False
    body_edited = False

    @property
    def raw_content(self) -> bytes | None:
        if self.data.content is None and not self.body_edited:
            if self.oversized:
                raise Stop(_TOO_LARGE)
            self.data.content = _whole(self.body.chunks()) if self.body else None
        return self.data.content

    @raw_content.setter
    def raw_content(self, content: bytes | None) -> None:
        self.data.content, self.body_edited = content, True

    def get_content(self, strict: bool = True) -> bytes | None:
        """mitmproxy's own would unpack a compression bomb whole."""
        raw = self.raw_content
        try:
            return raw and _whole(decode([raw], self.headers.get("content-encoding", "")))
        except Undecodable:
            if strict:
                raise
            return raw

    def get_state(self) -> Any:
        return super().get_state() | {"content": self.raw_content}  # type: ignore[no-untyped-call]


class EditableRequest(_Editable, http.Request):
    @classmethod
    def of(cls, request: Request, *, body_arrived: bool) -> Self:
        target, size = request.target, request.body.size
        length = [("Content-Length", str(size))] if size else []
        headers = to_wire((("Host", target.authority), *request.headers.fields, *length))
        line = request.method.encode(), target.scheme.encode(), b"", target.resource.encode(), b"HTTP/1.1"
        now = time.time()
        editable = cls(target.host, target.port, *line, headers, None, None, now, now)
        editable.body = request.body if body_arrived else None
        return editable

    def become(self, other: http.Request) -> None:
        """For an addon that has put a request of its own in this one's place."""
        self.data, self.stream = other.data, other.stream
        self.body_edited = other.data.content is not None

    def applied_to(self, request: Request) -> Request:
        """Raises `Stop` for edits that can't be sent as they would be judged."""
        method, headers = self.data.method.decode("latin-1"), checked(self.headers)
        if not re.fullmatch(f"{TOKEN}+", method) or method.upper() == "CONNECT":
            raise _bad_edit("a method that can't be sent")
        if self.body_edited and self.body is None:
            raise _bad_edit("a new body before the old one had arrived; that belongs in the `request` hook")
        if callable(self.stream):
            raise _bad_edit("a `stream` function; edit a request's body in the `request` hook")
        body = Bytes(self.raw_content or b"") if self.body_edited else request.body
        target = self._target(request.target)
        trailers = [("Trailer", name) for name in request.headers.get_all("trailer")]
        headers = Headers([*end_to_end(headers).fields, *trailers])
        return replace(request, method=method, target=target, headers=headers, body=body)

    def _target(self, before: Target) -> Target:
        host = f"[{self.host}]" if ":" in self.host else self.host
        origin = Target.parse(f"{self.scheme}://{host}:{self.port}/")
        if self.pretty_host.strip("[]") != self.host:
            raise _bad_edit("a Host header that is not its host; set `request.host`, which changes both")
        if origin.host == INTERNAL != before.host:
            raise _bad_edit("the gateway's own name as its host")
        if self.path == before.resource:
            return replace(origin, path=before.path, query=before.query)
        if not self.path.startswith("/"):
            raise _bad_edit("a path that does not start with a slash")
        return origin.at(quote(self.path, string.punctuation, errors="surrogateescape"))


class EditableResponse(_Editable, http.Response):
    @classmethod
    def of(cls, head: http.Response) -> Self:
        data, now = head.data, time.time()
        fields = tuple((name, value.replace(b"\r\n", b"")) for name, value in data.headers.fields)  # unfolded
        return cls(data.http_version, data.status_code, data.reason, fields, None, None, now, now)


def checked(headers: http.Headers) -> Headers:
    """The headers that an addon has had its hands on."""
    read = from_wire(headers)
    if not all(is_field(*field) for field in read.fields):
        raise _bad_edit("a header with a line break in it, or with an invalid name")
    return read


def _whole(chunks: Iterable[bytes]) -> bytes:
    data, complete = take(chunks, LARGEST_BODY)
    if not complete:
        raise Stop(_TOO_LARGE)
    return data


def _bad_edit(what: str) -> Stop:
    return Stop(fail(Reason.GATEWAY_ERROR, f"An addon gave the message {what}. Tell the user."))
