"""A request's query and body, read as fields. Whatever origins could read in two ways is `Unreadable`."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from proxy_addons.formats.encoding import Undecodable, decode
from proxy_addons.formats.multipart import Part, split_parts
from proxy_addons.formats.outline import outline
from proxy_addons.model.request import Request

LARGEST = 32 << 20
LARGEST_OUTLINED = 512 << 20
PARSED_WHOLE = 2 << 20
MOST_FIELDS = 200_000
MOST_MARKS = 1_000_000
"""Brackets and commas in JSON. Parsed, each may take 200 bytes."""
LONGEST_NAME = 1000

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"

_OTHER_CHARSET = re.compile(r'charset\s*=(?!\s*"?(?:utf-?8|us-ascii|iso-8859-1)\b)', re.IGNORECASE)

type Fields = dict[str, list[str]]
"""Nested names are joined with dots, and a list's items share its name."""


class Unreadable(ValueError):
    pass


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_json(kind: str) -> bool:
    return kind.endswith(("/json", "+json")) or kind.startswith("application/x-amz-json")


class Content:
    """Each view is worked out once, when it is first asked for."""

    def __init__(self, request: Request) -> None:
        self.request = request

    @cached_property
    def kind(self) -> str:
        given = self.request.headers.get_all("content-type")
        return media_type(given[0]) if len(given) == 1 else ""

    @property
    def has_fields(self) -> bool:
        return self.kind in ("", FORM, MULTIPART) or is_json(self.kind)

    def chunks(self) -> Iterator[bytes]:
        try:
            yield from decode(self.request.body.chunks(), self.request.headers.get("content-encoding"))
        except Undecodable as error:
            raise Unreadable(str(error)) from None

    def text(self) -> str:
        return "".join(self._decoded(LARGEST))

    @cached_property
    def outline(self) -> Any:
        """As `json`, but a large body may lack its long strings and runs of numbers."""
        if self.request.body.size <= PARSED_WHOLE and "content-encoding" not in self.request.headers:
            with suppress(Unreadable):
                return self.json
        return self._parsed(_at_most(LARGEST, outline(self._decoded(LARGEST_OUTLINED)), "its structure"))

    @property
    def json(self) -> Any:
        """With numbers left as they were written."""
        if isinstance(self._json, Unreadable):
            raise self._json
        return self._json

    @cached_property
    def parts(self) -> list[Part]:
        try:
            return split_parts(self.chunks(), self.request.headers.get("content-type"))
        except ValueError as error:
            raise Unreadable(str(error)) from None

    @cached_property
    def query(self) -> Fields:
        return _gather(_form_pairs(self.request.target.query or ""))

    @cached_property
    def body(self) -> Fields | None:
        try:
            return _gather(self._pairs())
        except Unreadable:
            return None

    def values(self, place: str) -> list[str] | None:
        """The values of `body.NAME` or `query.NAME`, or None if an origin might see others."""
        source, _, name = place.partition(".")
        if source == "query" and not self.has_fields:
            body: Fields = {}  # an upload can't contradict the query
        elif self.body is None or (source == "body" and name in self.body and not self._spelled_out(name)):
            return None
        else:
            body = self.body
        here, there = (self.query, body) if source == "query" else (body, self.query)
        # Frameworks merge the query with the body, and many ignore case.
        rivals = [*(key for key in here if key != name), *there]
        return None if any(_overlap(key, name) for key in rivals) else here.get(name, [])

    @property
    def attachments(self) -> set[str]:
        """The fields that are files, or too long to keep. Their values only describe them."""
        parts = self.parts if self.kind == MULTIPART and self.request.body.size else []
        return {_dotted(part.name) for part in parts if not part.is_text}

    def _spelled_out(self, name: str) -> bool:
        return _in_every_item(self.json, name) if is_json(self.kind) else name not in self.attachments

    def _decoded(self, limit: int) -> Iterator[str]:
        if _OTHER_CHARSET.search(self.request.headers.get("content-type")):
            raise Unreadable("its character set is not UTF-8")
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            pieces = filter(None, map(decoder.decode, _at_most(limit, self.chunks(), "it")))
            yield next(pieces, "").removeprefix("\ufeff")
            yield from pieces
            decoder.decode(b"", final=True)
        except UnicodeError:
            raise Unreadable("it is not UTF-8") from None

    @cached_property
    def _json(self) -> Any:
        try:
            return self._parsed(self._decoded(LARGEST))
        except Unreadable as error:
            return Unreadable(str(error))

    def _parsed(self, pieces: Iterable[str]) -> Any:
        if not is_json(self.kind):
            raise Unreadable("it is not declared as JSON")
        marks, kept = 0, []
        try:
            for piece in pieces:
                if (marks := marks + sum(map(piece.count, "[{,"))) > MOST_MARKS:
                    raise Unreadable(f"it has over {MOST_MARKS:,} brackets and commas")
                kept.append(piece)
            return json.loads("".join(kept), object_pairs_hook=_no_repeats, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            problem = str(error)
        raise Unreadable(problem)

    def _pairs(self) -> Iterable[tuple[str, str]]:
        if not self.request.body.size:
            return ()
        if self.kind == MULTIPART:
            if not all(part.is_plain for part in self.parts):
                raise Unreadable("a part is encoded, or has more than one name")
            return ((_dotted(part.name), part.as_value()) for part in self.parts)
        if self.kind != FORM:
            return _json_pairs(self.json)
        text = self.text()
        if text.lstrip().startswith(("{", "[", "<")):
            raise Unreadable("it is declared as a form, but looks like something else")
        return _form_pairs(text)


def _at_most[T: (str, bytes)](limit: int, pieces: Iterable[T], subject: str) -> Iterator[T]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > limit:
            raise Unreadable(f"{subject} is over {limit >> 20} MiB")
        yield piece


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) != len(pairs):
        raise Unreadable("it repeats a key")
    return members


def _json_pairs(document: Any) -> Iterator[tuple[str, str]]:
    pending = [("", document)]
    while pending:
        name, value = pending.pop()
        if len(name) > LONGEST_NAME:
            raise Unreadable("it is nested too deeply")
        if isinstance(value, dict):
            pending += [(f"{name}.{key}" if name else key, item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(name, item) for item in reversed(value)]
        else:
            yield name, value if isinstance(value, str) else json.dumps(value)


def _in_every_item(document: Any, name: str) -> bool:
    """False if an item of a list leaves the field out, or if a key with a dot only looks like it."""
    level = [document]
    for key in name.split("."):
        for value in level:  # grows as it is walked
            if isinstance(value, list):
                level += value
            elif not (isinstance(value, dict) and key in value):
                return False
        level = [value[key] for value in level if isinstance(value, dict)]
    return True


def _overlap(key: str, name: str) -> bool:
    """Whether an origin might take one for the other, or for a part of it."""
    key, name = f"{key.strip().casefold()}.", f"{name.casefold()}."
    return key.startswith(name) or name.startswith(key)


def _form_pairs(text: str) -> list[tuple[str, str]]:
    if text.count("&") + text.count(";") > MOST_FIELDS:
        raise Unreadable("it has too many fields")
    pairs = parse_qsl(text, keep_blank_values=True)
    if ";" in text:
        # Some origins also split at semicolons. The others see nothing under a name that is found only so.
        seen, names = set(pairs), {name for name, _ in pairs}
        split = [pair for pair in parse_qsl(text.replace(";", "&")) if pair not in seen]
        pairs += split + [(name, "") for name, _ in split if name not in names]
    return [(_dotted(name), value) for name, value in pairs]


def _dotted(name: str) -> str:
    return re.sub(r"\[\d*]", "", name).replace("[", ".").replace("]", "")


def _gather(pairs: Iterable[tuple[str, str]]) -> Fields:
    fields = defaultdict(list)
    for count, (name, value) in enumerate(pairs):
        if count > MOST_FIELDS:
            raise Unreadable("it has too many fields")
        fields[name].append(value)
    return dict(fields)
