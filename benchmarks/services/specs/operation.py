"""One operation, as its vendor's spec gives it."""

import re
from dataclasses import dataclass, field


@dataclass
class Operation:
    name: str
    """Unique within its vendor, but for versions. The exceptions use it."""
    call: str
    """The part of the name that says what it does, such as `GetObject` or `list`."""
    method: str
    path: str
    """With `*` for a segment, and `**` for several."""
    url: str
    """With `headers` and `body`, a request for it."""
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    apis: tuple[str, ...] = ("",)
    """The sections of the table that it belongs in."""
    query: str = ""
    """The fixed part of its query, where that tells it from another operation."""
    by_action: bool = False
    """AWS names it in a header or a field, and not in the path."""
    rpc: str = ""
    doc: str = ""
    readonly: bool = False
    """The spec says so."""
    starts_job: bool = False
    """Its answer is a long-running operation."""
    returns: set[str] = field(default_factory=set)
    """The text fields of its answer."""
    permission: str = ""
    """What the vendor's access control calls it, if that is known. Only the sweep looks at this."""


def wildcards(template: str) -> str:
    return re.sub(r"\{[^}]*}", lambda slot: "**" if "+" in slot[0] else "*", template)


def sample(pattern: str) -> str:
    return pattern.replace("**", "x1/x2").replace("*", "x1")


def described(name: str, call: str, method: str, origin: str, template: str, **details) -> Operation:
    """An operation of a JSON API, with an empty object for a body."""
    path, _, query = template.partition("?")
    method, path = method.upper(), wildcards(path)
    if method not in ("GET", "HEAD", "OPTIONS", "DELETE"):
        details = {"headers": {"Content-Type": "application/json"}, "body": b"{}"} | details
    url = origin + sample(path) + (f"?{query}" if query else "")
    return Operation(name, call, method, path, url, **details)
