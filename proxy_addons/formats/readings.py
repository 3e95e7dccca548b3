"""The ways in which an origin might read a request's method and path. Each is judged."""

import re
import string
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from proxy_addons.formats.content import FORM, MULTIPART, Content, Unreadable, is_json
from proxy_addons.model.target import resolve_dots
from proxy_addons.model.verdict import Reason, Stop, refuse

MOST_READINGS = 64
SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})

_METHOD_HEADERS = frozenset({"x-http-method-override", "x-http-method", "x-method-override"})
_METHOD_FIELDS = _METHOD_HEADERS | {"_method", ".method", "_httpmethod", "$httpmethod"}
PATH_HEADERS = frozenset({"x-original-url", "x-rewrite-url"})
_FORM_METHOD = re.compile(rb"[&;] *[_.]method=([^&;]{1,32})(?=[&;])")
_JSON_METHOD = re.compile(rb'"_method"\s*:\s*"([^"]{1,32})"')
_ASCII_ESCAPE = re.compile(rb"\\u00([0-7][0-9A-Fa-f])")
_MOST_PIECES = 16_384
_NEEDLESS = frozenset(string.ascii_letters + string.digits + "-._~!$&'()*+,=:@")
_AMBIGUOUS = re.compile(r"[%;\\]|//")

_HABITS: tuple[Callable[[str], str], ...] = (
    lambda path: re.sub(r"%(2F|5C|3B|25)", lambda escape: unquote(escape[0]), path),
    lambda path: path.replace("\\", "/"),
    lambda path: re.sub(r";[^/]*", "", path),
    lambda path: re.sub(r"//+", "/", path),
    lambda path: re.sub(r"%(00|3F|23).*", "", path),
)


class Reading(NamedTuple):
    method: str
    path: str


def normal_path(path: str) -> str:
    """Without needless escapes, and with the others in upper case."""

    def spell(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character in _NEEDLESS else escape[0].upper()

    return re.sub(r"%([0-9A-Fa-f]{2})", spell, path) if "%" in path else path


def readings(content: Content) -> list[Reading]:
    """The plain reading comes first."""
    request = content.request
    methods, paths = [request.method, request.method.upper()], [request.target.path]
    for name, value in request.headers.fields:
        name = name.lower().replace("_", "-")
        if name in _METHOD_HEADERS:
            methods += map(str.strip, value.upper().split(","))
        elif name in PATH_HEADERS:
            paths.append("/" + value.partition("?")[0].removeprefix("/"))
    methods += map(str.upper, _overrides_in_fields(content))
    methods, paths = list(dict.fromkeys(methods)), _paths(paths)
    if len(methods) * len(paths) > MOST_READINGS:
        raise Stop(refuse(Reason.MALFORMED, "The request can be read in too many ways. Use a plain path."))
    return [Reading(method, path) for method in methods for path in paths]


def _paths(written: list[str]) -> list[str]:
    found = list(dict.fromkeys(resolve_dots(normal_path(path)) for path in written))
    for path in found:  # grows as it is walked
        if len(found) <= MOST_READINGS and _AMBIGUOUS.search(path):
            for habit in _HABITS:
                changed = normal_path(habit(path))
                found += [new for new in dict.fromkeys((changed, resolve_dots(changed))) if new not in found]
    return [path for path in found if path == resolve_dots(path)]


def _overrides_in_fields(content: Content) -> Iterator[str]:
    if content.request.target.query:
        for name, values in content.query.items():
            yield from values if name.strip().lower() in _METHOD_FIELDS else ()
    if content.request.method != "POST":
        return
    with suppress(Unreadable):
        if content.kind == FORM:
            yield from islice(_search(content, _FORM_METHOD, unquote_to_bytes), MOST_READINGS + 1)
        elif content.kind == MULTIPART:
            yield from (part.as_value() for part in content.parts if part.name == "_method")
        elif is_json(content.kind):
            yield from islice(_overrides_in_json(content), MOST_READINGS + 1)


def _overrides_in_json(content: Content) -> Iterator[str]:
    """An origin may read what the gateway won't, such as JSON that repeats a key."""
    try:
        document = content.outline
    except Unreadable:
        yield from _search(
            content, _JSON_METHOD, partial(_ASCII_ESCAPE.sub, lambda it: bytes([int(it[1], 16)]))
        )
    else:
        yield from [str(document["_method"])] if isinstance(document, dict) and "_method" in document else ()


def _search(
    content: Content, pattern: re.Pattern[bytes], unescape: Callable[[bytes], bytes]
) -> Iterator[str]:
    """A piece at a time: curl calls any upload a form."""
    window = b"&"
    seen: set[bytes] = set()
    for piece in islice(content.chunks(), _MOST_PIECES):
        window = window[-256:] + piece
        for method in set(pattern.findall(unescape(window) + b"&")) - seen:
            seen.add(method)
            yield method.decode("latin-1")
