"""The places where a placeholder is filled: a header, or a field or path that its secret names.

In a field or a path it must be the whole value. Every other byte of the request stays as it was.
"""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote_plus

from python_multipart.multipart import parse_options_header

from proxy_addons.formats.content import FORM, LARGEST, MULTIPART, Content
from proxy_addons.model.request import Bytes, Headers, Request, read_basic
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.policy.secrets import PREFIX, SLOT, Secret

PLACEHOLDER = re.compile(PREFIX + r"[A-Za-z0-9_.-]+(?:~[A-Za-z0-9_-]+)?")
"""After a `~` comes a sealed token, which an origin gave in exchange for the secret."""

_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


class Use(NamedTuple):
    placeholder: str
    header: str = ""
    """Empty for a place that the secret names."""

    @property
    def name(self) -> str:
        return self.placeholder.removeprefix(PREFIX).partition("~")[0]

    @property
    def sealed(self) -> str:
        return self.placeholder.partition("~")[2]


type ValueOf = Callable[[Use], str]


def header_uses(headers: Headers) -> list[Use]:
    return [
        Use(placeholder, name.lower())
        for name, value in headers.fields
        for placeholder in PLACEHOLDER.findall(_basic(name, value) or value)
    ]


def fill_headers(headers: Headers, value_of: ValueOf) -> Headers:
    def filled(name: str, value: str) -> str:
        pair = _basic(name, value)
        text = PLACEHOLDER.sub(lambda found: value_of(Use(found[0], name.lower())), pair or value)
        return "Basic " + base64.b64encode(text.encode("latin-1")).decode() if pair else text

    return Headers((name, filled(name, value)) for name, value in headers.fields)


def _basic(name: str, value: str) -> str | None:
    pair = read_basic(value) if name.lower() == "authorization" else None
    return pair if pair and PREFIX in pair else None


def named_uses(request: Request, secrets: Iterable[Secret]) -> list[Use]:
    """What `fill_named` would fill."""
    uses: list[Use] = []

    def note(use: Use) -> str:
        uses.append(use)
        return ""

    fill_named(request, secrets, note)
    return uses


def fill_named(request: Request, secrets: Iterable[Secret], value_of: ValueOf) -> Request:
    """Raises `Stop` for a placeholder that is in its place, in a body that can't be edited."""
    for secret in secrets:
        request = _Filler(secret, value_of).fill(request)
    return request


class _Filler:
    def __init__(self, secret: Secret, value_of: ValueOf) -> None:
        self._secret, self._value_of = secret, value_of

    def fill(self, request: Request) -> Request:
        secret, target = self._secret, request.target
        if secret.path:
            target = replace(target, path=self._path(target.path))
        if secret.query and target.query:
            target = replace(target, query=self._form(target.query, secret.query))
        data = self._body(Content(request)) if secret.body and request.body.size else None
        return replace(request, target=target, body=request.body if data is None else Bytes(data))

    def _is_mine(self, text: str) -> bool:
        return bool(PLACEHOLDER.fullmatch(text)) and Use(text).name == self._secret.name

    def _path(self, path: str) -> str:
        for pattern in self._secret.path:
            if found := _path_pattern(pattern, self._secret.placeholder).fullmatch(path):
                value = quote(self._value_of(Use(found[1])), safe="/:@=")
                return path[: found.start(1)] + value + path[found.end(1) :]
        return path

    def _form(self, text: str, names: tuple[str, ...]) -> str:
        def filled(pair: str) -> str:
            name, _, value = pair.partition("=")
            field = unquote_plus(name).replace("[", ".").replace("]", "")
            if field in names and self._is_mine(value := unquote_plus(value)):
                return f"{name}={quote(self._value_of(Use(value)), safe='')}"
            return pair

        return "&".join(map(filled, text.split("&"))) if PREFIX in text else text

    def _body(self, content: Content) -> bytes | None:
        """A body that origins could read in two ways has no fields, and so is never filled."""
        fields, request = content.body or {}, content.request
        if not any(self._is_mine(value) for name in self._secret.body for value in fields.get(name, ())):
            return None
        if request.body.size > LARGEST or "content-encoding" in request.headers:
            why = "the gateway fills no body that is compressed, or larger than 32 MiB"
            raise Stop(
                refuse(Reason.SECRET, f"The placeholder {self._secret.placeholder} is refused: {why}.")
            )
        data = b"".join(request.body.chunks())
        if content.kind == MULTIPART:
            return self._multipart(data, content)
        if content.kind == FORM:
            return self._form(data.decode(), self._secret.body).encode()
        return self._json(data.decode()).encode()

    def _json(self, text: str) -> str:
        strings = _strings(json.loads(text.removeprefix("\ufeff"), parse_int=float), ())
        places = {tuple(name.split(".")) for name in self._secret.body}

        def filled(written: re.Match[str]) -> str:
            place, value = next(strings)
            wanted = place in places and self._is_mine(value)
            return json.dumps(self._value_of(Use(value))) if wanted else written[0]

        return _JSON_STRING.sub(filled, text)

    def _multipart(self, data: bytes, content: Content) -> bytes:
        boundary = parse_options_header(content.request.headers.get("content-type"))[1][b"boundary"]
        pieces = data.split(b"--" + boundary)
        if len(pieces) != len(content.parts) + 2:
            raise Stop(refuse(Reason.SECRET, "The body is refused: its boundary occurs inside a part."))
        for number, part in enumerate(content.parts, 1):
            if part.name in self._secret.body and self._is_mine(value := part.as_value()):
                head, _, tail = pieces[number].rpartition(part.start)
                pieces[number] = head + self._value_of(Use(value)).encode() + tail
        return (b"--" + boundary).join(pieces)


@lru_cache(256)
def _path_pattern(pattern: str, placeholder: str) -> re.Pattern[str]:
    """A `*` stays within one segment, unless it ends the pattern."""
    before, after = (re.escape(part).replace(r"\*", "[^/]*") for part in pattern.rstrip("*").split(SLOT))
    rest = ".*" if pattern.endswith("*") else ""
    return re.compile(rf"{before}({re.escape(placeholder)}(?:~[A-Za-z0-9_-]+)?){after}{rest}")


def _strings(value: object, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...] | None, str]]:
    """Every string of a document in the order that it is written. A key has no place."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, place)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield None, key
            yield from _strings(item, (*place, key))
