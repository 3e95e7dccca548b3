"""A request as the gateway judges, stores and sends it."""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from proxy_addons.model.findings import NO_FINDINGS, Findings
from proxy_addons.model.principal import NOBODY, Principal
from proxy_addons.model.target import Target

LARGEST_MESSAGE = 32 << 20


class Headers:
    """Fields in order and as written, looked up by lower-case name. Text is the bytes read as Latin-1."""

    __slots__ = ("_values", "fields")

    def __init__(self, fields: Iterable[tuple[str, str]] = ()) -> None:
        self.fields = tuple(fields)
        self._values: dict[str, list[str]] = {}
        for name, value in self.fields:
            self._values.setdefault(name.lower(), []).append(value)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Headers) and self.fields == other.fields

    def __hash__(self) -> int:
        return hash(self.fields)

    def names(self) -> Iterable[str]:
        return self._values.keys()

    def get(self, name: str) -> str:
        """All of a field's values joined by commas, or "" if it is absent."""
        return ", ".join(self._values.get(name, ()))

    def get_all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def without(self, *names: str) -> "Headers":
        if self._values.keys().isdisjoint(names):
            return self
        return Headers(field for field in self.fields if field[0].lower() not in names)

    def with_field(self, name: str, value: str) -> "Headers":
        return Headers([*self.without(name.lower()).fields, (name, value)])


class Body(Protocol):
    """Bytes that can be read more than once, and may be too many to hold in memory."""

    @property
    def size(self) -> int: ...

    def chunks(self) -> Iterator[bytes]: ...


@dataclass(frozen=True, slots=True)
class Bytes:
    data: bytes

    @property
    def size(self) -> int:
        return len(self.data)

    def chunks(self) -> Iterator[bytes]:
        if self.data:
            yield self.data


NO_BODY = Bytes(b"")
NO_HEADERS = Headers()


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    target: Target
    headers: Headers = NO_HEADERS
    """Without Host, framing or other hop-by-hop fields, except for Upgrade."""
    body: Body = NO_BODY
    principal: Principal = NOBODY
    tool: str = ""
    """The HTTP tool that the gateway makes this request for."""
    findings: Findings = NO_FINDINGS
    to_git_server: bool = False
    """The repository that its URL names has answered as a git server does."""
    streams: bool = False
    """A gRPC stream. It is judged without a body, and then each of its messages is."""


@dataclass(frozen=True, slots=True)
class Response:
    """A whole answer: one that the gateway makes, or one that it stored."""

    status: int
    phrase: str
    headers: Headers = NO_HEADERS
    """Without framing fields."""
    body: Body = NO_BODY
    trailers: Headers = NO_HEADERS


@dataclass(slots=True)
class Message:
    """One message of a WebSocket or of a gRPC stream."""

    content: bytes
    outward: bool
    is_text: bool
    dropped: bool = False


def read_basic(value: str) -> str | None:
    """The `user:password` inside a Basic credential."""
    scheme, _, encoded = value.partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        return base64.b64decode(encoded).decode("latin-1")
    except ValueError:
        return None
