"""A request's headers, query and body as rows of names and values, before any masking."""

import json
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args
from urllib.parse import parse_qsl

from proxy_addons.formats.content import FORM, MULTIPART, Content, Unreadable, is_json
from proxy_addons.formats.encoding import Undecodable
from proxy_addons.formats.grpc import is_grpc, only_message
from proxy_addons.formats.protobuf import Value, read_message

type Part = Literal["headers", "query", "fields"]

PARTS: tuple[Part, ...] = get_args(Part.__value__)
DEEPEST = 100

_NOT_TEXT = re.compile(
    r'true|false|null|NaN|-?Infinity|\[]|\{}|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|".*|\s.*|.* |', re.DOTALL
)


class Text(str):
    """A JSON string, as opposed to a number or a constant that is spelled the same."""


class _Number(str):
    pass


def rows_of(content: Content, part: Part) -> Iterable[tuple[str, str]]:
    """Raises `Unreadable` for a body that has no fields."""
    if part != "fields":
        return (
            content.request.headers.fields if part == "headers" else _form(content.request.target.query or "")
        )
    if content.kind == MULTIPART and all(each.is_plain for each in content.parts):
        return [(each.name, each.as_value()) for each in content.parts]
    if content.kind == FORM and content.body is not None:
        return _form(content.text())
    if is_json(content.kind) and content.json is not None:  # which also checks it against the limits
        return _leaves(json.loads(content.text(), parse_int=_Number, parse_float=_Number))
    if is_grpc(content.kind):
        return _leaves(_protobuf(content))
    raise Unreadable("it has no fields")


def typed(value: str, shown: str) -> str:
    """A string is quoted where it could be taken for anything else, so `"1"` and `1` look different."""
    return f'"{shown}"' if isinstance(value, Text) and _NOT_TEXT.fullmatch(shown) else shown


def _protobuf(content: Content) -> Any:
    """Its fields by their numbers, since the gateway has no schema."""
    try:
        message = only_message(content.chunks(), content.request.headers.get("grpc-encoding"))
    except Undecodable as error:
        raise Unreadable(str(error)) from None
    return _plain(read_message(message))


def _plain(value: Value) -> Any:
    """Only a field that is repeated is a list."""
    if isinstance(value, dict):
        return {name: list(map(_plain, it)) if it[1:] else _plain(it[0]) for name, it in value.items()}
    if isinstance(value, bytes):
        (real,) = struct.unpack("<d" if len(value) == 8 else "<f", value)
        words = f"{real:.15g}" if len(value) == 8 else f"{real:.7g}"
        return _Number(f"{words}, or {int.from_bytes(value, 'little', signed=True)} as an integer")
    return value


def _form(text: str) -> list[tuple[str, str]]:
    return parse_qsl(text, keep_blank_values=True, errors="backslashreplace")


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """A name is joined only for a row that is shown: a long key over a long list would fill the memory."""
    if len(path) > DEEPEST:
        raise Unreadable("it is nested too deeply")
    if value and isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*path, f".{key}" if path else key))
    elif value and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(item, (*path, f"[{index}]"))
    elif isinstance(value, str):
        yield "".join(path), value if isinstance(value, _Number) else Text(value)
    else:
        yield "".join(path), json.dumps(value)
