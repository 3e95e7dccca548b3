"""The parsers that a service can name. Each raises `Unreadable` for a request that it can't be sure of."""

import base64
import re
from collections.abc import Callable
from email.parser import BytesHeaderParser
from typing import Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.formats.encoding import take
from proxy_addons.policy.services import Parser
from proxy_addons.services import aws, git, graphql, inference, objects
from proxy_addons.services.parsed import Parsed

_MCP_READS = re.compile(
    r"initialize|ping|server/discover|notifications/.+|(tools|prompts|resources|resources/templates|tasks)/list"
    r"|prompts/get|resources/(read|subscribe|unsubscribe)|completion/complete|logging/setLevel|tasks/(get|result)"
    r"|subscriptions/listen"
)
_TOKEN_GRANTS = re.compile(
    r"authorization_code|(refresh|access)_token|client_credentials|password|urn:ietf:params:oauth:.+"
)
_RAW_MAIL = ("body.raw", "body.RawMessage.Data")
_MAIL_HEADERS = 1 << 20


def _members(value: Any, *allowed: str) -> dict[str, Any]:
    """A JSON object. Some origins would take `Method` for `method`."""
    if not isinstance(value, dict) or any(key not in allowed and key.casefold() in allowed for key in value):
        raise Unreadable("it is not a plain JSON object")
    return value


def _mcp(content: Content) -> Parsed:
    request = content.request
    if request.method == "DELETE":
        return Parsed("mcp-session-id" in request.headers and not request.body.size)  # ends a session
    calls, arguments = [], []
    for message in content.json if isinstance(content.json, list) else [content.json]:
        method = _members(message, "method", "params").get("method")
        answers = "method" not in message and ("result" in message or "error" in message)
        if method == "tools/call":
            call = _members(message.get("params"), "name", "arguments")
            calls.append(str(call.get("name")))
            arguments.append(objects.without_prose(call.get("arguments")))
        elif message.get("jsonrpc") != "2.0" or not (answers or _MCP_READS.fullmatch(str(method))):
            calls.append(f"({method})")
            arguments.append(objects.without_prose(message.get("params")))
    return Parsed(not calls, {"mcp_tool": calls, "objects": arguments})


def _telegram(content: Content) -> Parsed:
    """`getUpdates` with a negative offset drops updates that nobody has seen."""
    if content.body is None:
        raise Unreadable("its fields can't be read")
    fields = [*content.query.items(), *content.body.items()]
    offsets = [value for name, values in fields if name.lower() == "offset" for value in values]
    return Parsed(all(re.fullmatch("[0-9]{0,10}", offset) for offset in offsets))


def _oauth(content: Content) -> Parsed:
    if content.body is None:
        raise Unreadable("its fields can't be read")
    return Parsed(all(map(_TOKEN_GRANTS.fullmatch, content.body.get("grant_type", []))))


def _mail(content: Content) -> Parsed:
    """A whole message: the body itself, or in base64 as Gmail and SES take it."""
    if content.kind == "message/rfc822":
        message = take(content.chunks(), _MAIL_HEADERS)[0]
    else:
        try:
            [raw] = [raw for place in _RAW_MAIL for raw in content.values(place) or []]
            message = base64.urlsafe_b64decode(raw + "==")[:_MAIL_HEADERS]
        except ValueError:
            raise Unreadable("it holds no message") from None
    if len(message) == _MAIL_HEADERS and not re.search(rb"\n\r?\n", message):
        raise Unreadable("its headers do not end")
    headers = BytesHeaderParser().parsebytes(message)
    if headers.defects:
        raise Unreadable("its headers are malformed")
    addresses = [str(value) for name in ("to", "cc", "bcc") for value in headers.get_all(name, [])]
    return Parsed(False, {"addresses": addresses})


PARSERS: dict[Parser, Callable[[Content], Parsed]] = {
    "git-fetch": git.parse_fetch,
    "git-push": git.parse_push,
    "git-lfs": git.parse_lfs,
    "graphql": graphql.parse,
    "mcp": _mcp,
    "aws": aws.parse_call,
    "s3": aws.parse_s3,
    "gcs": objects.parse_gcs,
    "stripe": objects.parse_stripe,
    "inference": inference.parse,
    "oauth": _oauth,
    "telegram": _telegram,
    "mail": _mail,
}
