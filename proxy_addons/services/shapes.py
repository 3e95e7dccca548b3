"""A message in the shape that the asking client will show."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from html import escape

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.request import Bytes, Headers, Request, Response
from proxy_addons.model.text import printable, shorten
from proxy_addons.services import git

type _Shape = tuple[str, Callable[[str], object]]

_JSON = "application/json"
_DEFAULT: _Shape = (_JSON, lambda text: {"message": text, "error": {"message": text}})
_TEXT: _Shape = ("text/plain", lambda text: text)
_S3: _Shape = ("application/xml", lambda text: _xml_error(text))
_AWS_QUERY: _Shape = ("text/xml", lambda text: f"<ErrorResponse>{_xml_error(text)}</ErrorResponse>")
_EC2: _Shape = ("text/xml", lambda text: f"<Response><Errors>{_xml_error(text)}</Errors></Response>")
_CLOUDFLARE: _Shape = (
    _JSON,
    lambda text: {"success": False, "errors": [{"message": text}], "messages": [], "result": None},
)
_BY_CLIENT: dict[str, _Shape] = {
    "git": _TEXT,
    "npm": (_JSON, lambda text: {"message": text, "error": text}),
    "uv": ("application/problem+json", lambda text: {"title": "Holdgate", "detail": text}),
    "cargo": (_JSON, lambda text: {"errors": [{"detail": text}]}),
    "ruby": _TEXT,
}


def refusal_response(request: Request | None, status: int, message: str) -> Response:
    line = shorten(printable(message).encode("ascii", "backslashreplace").decode(), 1000)
    if request and (report := _push_report(request, line)):
        return report
    kind, render = _shape(request) if request else _DEFAULT
    body = render(line)
    text = body if isinstance(body, str) else json.dumps(body)
    headers = Headers([("Content-Type", kind), ("X-Content-Type-Options", "nosniff")])
    return Response(status, line, headers, Bytes(f"{text}\n".encode()))


def _xml_error(text: str) -> str:
    return f"<Error><Code>Holdgate</Code><Message>{escape(text)}</Message></Error>"


def _shape(request: Request) -> _Shape:
    headers, host = request.headers, request.target.host
    if headers.get("authorization").startswith("AWS4-") and "x-amz-target" not in headers:
        if "/s3/aws4_request" in headers.get("authorization"):
            return _S3
        if "x-www-form-urlencoded" in headers.get("content-type"):
            return _EC2 if host.startswith("ec2.") else _AWS_QUERY
    if host == "api.cloudflare.com":
        return _CLOUDFLARE
    client = re.split(r"[/ ,]", headers.get("user-agent").lower(), maxsplit=1)[0]
    return _BY_CLIENT.get(client, _DEFAULT)


def _push_report(request: Request, line: str) -> Response | None:
    """On any error status, git hides the text and prints "Everything up-to-date"."""
    with suppress(Unreadable):
        push = git.read_push(Content(request))
        if any(capability.startswith("report-status") for capability in push.capabilities):
            headers = Headers([("Content-Type", "application/x-git-receive-pack-result")])
            return Response(200, "OK", headers, Bytes(git.rejection(push, line)))
    return None
