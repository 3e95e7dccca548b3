"""Whether an origin's answer means that it turned a write down. Many say so under a 200."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from html import unescape
from typing import Any
from urllib.parse import unquote

from proxy_addons.formats.content import Unreadable, is_json
from proxy_addons.formats.encoding import take
from proxy_addons.formats.git.packets import first_band, lines
from proxy_addons.formats.streams import Stream
from proxy_addons.model.request import Bytes, Headers, Response
from proxy_addons.services.asking import content_of

LONGEST = 1 << 20
"""How much of an answer is read."""

_UNDONE = (301, 305, 307, 308)
"""These send the client elsewhere to make the write. A 302 or a 303 often follows one that was made."""
_XML_ERROR = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<Error>")


def rejection(operation: str, answer: Response) -> str | None:
    """The origin's reason, in its own words where it gives any. None if the write succeeded."""
    data = _start(answer)
    document = _document(data, answer)
    if answer.status >= 400 or answer.status in _UNDONE:
        words = _message(document) or _in_text(data.decode(errors="replace"), answer)
        return f"{answer.status} {answer.phrase}".strip() + (f": {words}" if words else "")
    ending = answer.trailers if "grpc-status" in answer.trailers else answer.headers
    if ending.get("grpc-status") not in ("", "0"):
        return f"gRPC status {ending.get('grpc-status')}: {unquote(ending.get('grpc-message'))}"
    if operation == "git.push":
        return _git(data)
    if operation.startswith("s3.") and _XML_ERROR.match(text := data.decode(errors="replace")):
        return (
            _in_text(text, answer) or "an error"
        )  # a long copy or a completed upload has sent its 200 already
    items = [
        item for item in (document if isinstance(document, list) else [document]) if isinstance(item, dict)
    ]
    return next((found for item in items for sign in _SIGNS if (found := sign(item))), None)


def _start(answer: Response) -> bytes:
    with suppress(Unreadable):
        return take(content_of(answer).chunks(), LONGEST)[0]
    return b""


def _document(data: bytes, answer: Response) -> Any:
    kind = answer.headers.get("content-type").lower()
    if "text/event-stream" in kind:  # an MCP server's answer is its last event
        data = b"".join(re.findall(rb"(?m)^data: ?(.*)$", data)[-1:])
    elif not (is_json(kind.partition(";")[0].strip()) or data.lstrip().startswith(b"{")):
        return None
    as_json = Headers([("Content-Type", "application/json")])
    with suppress(Unreadable):
        return content_of(replace(answer, headers=as_json, body=Bytes(data))).json
    return None


def _message(value: Any, depth: int = 0) -> str:
    if isinstance(value, list | dict) and depth < 5:
        places = (
            "message",
            "error_description",
            "description",
            "detail",
            "error",
            "errors",
            "content",
            "text",
        )
        inner = value[:1] if isinstance(value, list) else [value.get(place) for place in places]
        return next(filter(None, (_message(each, depth + 1) for each in inner)), "")
    return value if isinstance(value, str) else ""


def _in_text(text: str, answer: Response) -> str:
    if found := re.search(r"<Message>([^<]{1,500})", text):
        return unescape(found[1])
    is_plain = answer.headers.get("content-type").partition(";")[0] in ("", "text/plain")
    return text.strip().partition("\n")[0] if is_plain and not text.lstrip().startswith("{") else ""


def _git(data: bytes) -> str | None:
    """git's report has a line for the pack and one for each ref, perhaps inside a side band."""
    report: list[str | None] = []
    try:
        stream = Stream([data])
        report += lines(Stream(first_band(stream)) if data[4:5] in (b"\1", b"\2", b"\3") else stream)
    except Unreadable as error:
        if str(error).startswith("it answered"):
            return str(error)
    said = [line for line in report if line]
    faults = [line.removeprefix("ng ") for line in said if re.match(r"ng |ERR |unpack (?!ok$)", line)]
    taken = [line.removeprefix("ok ") for line in said if line.startswith("ok ")]
    return ("; ".join(faults) + (f" (it did take {', '.join(taken)})" if taken else "")) if faults else None


def _not_ok(item: dict[str, Any]) -> str | None:
    """Slack and Telegram say `ok`, and Cloudflare says `success`."""
    return (
        (_message(item) or "it answered false")
        if any(item.get(it) is False for it in ("ok", "success"))
        else None
    )


def _graphql(item: dict[str, Any]) -> str | None:
    errors, data = item.get("errors"), item.get("data")
    if not (errors and isinstance(errors, list) and item.keys() <= {"errors", "data", "extensions"}):
        return None
    answered = [name for name, result in data.items() if result] if isinstance(data, dict) else []
    return (_message(errors) or "errors") + (f" (it did carry out {', '.join(answered)})" if answered else "")


def _json_rpc(item: dict[str, Any]) -> str | None:
    result = item.get("result")
    failed = item.get("error") or (isinstance(result, dict) and result.get("isError") is True and result)
    return (_message(failed) or "an error") if "jsonrpc" in item and failed else None


_SIGNS: tuple[Callable[[dict[str, Any]], str | None], ...] = (_not_ok, _graphql, _json_rpc)
