"""A stored message made readable for a person, with credentials masked and omissions stated."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from proxy_addons.admin.masking import mask, mask_labelled, names_credential
from proxy_addons.decision.credentials import is_placeholder
from proxy_addons.formats.content import FORM, MULTIPART, Content, Unreadable, is_json
from proxy_addons.formats.encoding import take
from proxy_addons.model.request import Request, Response
from proxy_addons.model.target import Target
from proxy_addons.model.text import printable
from proxy_addons.screens.leaks import mask_keys
from proxy_addons.services import git

GLANCE, PAGE, WHOLE = 600, 20_000, 2_000_000
"""How many characters of each part are shown."""

_DEEPEST = 100
_ROW = 40
"""What a row costs besides its text."""

type Rows = list[tuple[str, str]]


@dataclass
class Preview:
    size: int
    headers: Rows = field(default_factory=list)
    query: Rows = field(default_factory=list)
    fields: Rows = field(default_factory=list)
    text: str = ""
    omitted: list[str] = field(default_factory=list)
    """What is not shown. When this is empty, the person sees everything but the masked values."""


class Previewer:
    def __init__(self, redact: Callable[[str], str], room: int) -> None:
        self._redact, self._room = redact, room

    def of_answer(self, answer: Response) -> Preview:
        return self.of_request(Request("", Target("https", "", 443), answer.headers, answer.body))

    def of_request(self, request: Request) -> Preview:
        preview = Preview(request.body.size)
        preview.headers = [self._row(*header) for header in request.headers.fields]
        preview.query = self._rows(_form(request.target.query or ""), preview, "query")
        if request.body.size:
            self._add_body(Content(request), preview)
        return preview

    def _add_body(self, content: Content, preview: Preview) -> None:
        with suppress(Unreadable):
            if self._is_light(content):
                preview.fields = self._rows(_fields(content, preview), preview, "body")
                return
        try:
            data, whole = take(content.chunks(), self._room)
        except Unreadable as error:
            preview.omitted.append(f"The body is not shown: {error}.")
            return
        text = data.decode(errors="backslashreplace")
        preview.text = "\n".join(map(self._clean, text.replace("\r\n", "\n").expandtabs().split("\n")))
        if not whole:
            preview.omitted.append(f"Only the first {len(data):,} bytes of the body are shown.")

    def _is_light(self, content: Content) -> bool:
        """Whether its fields can be read in bounded time and memory, however far it expands."""
        streamed = content.kind == MULTIPART and "content-encoding" not in content.request.headers
        return (
            streamed or content.kind == git.PUSH or take(content.chunks(), max(self._room * 100, 1 << 20))[1]
        )

    def _rows(self, pairs: Iterable[tuple[str, str]], preview: Preview, part: str) -> Rows:
        rows, room = [], self._room
        for name, value in pairs:
            if room <= 0:
                preview.omitted.append(f"The {part} has more fields than are shown.")
                break
            most = self._room + 1000
            cut = max(len(name), len(value)) > most  # masking may then make the rest fit
            name, value = self._row(name[:most], value[:most])
            if cut or len(name) + len(value) > room + _ROW:
                name, value = name[: max(room, _ROW)], value[:room] + "..."
                preview.omitted.append(f"A long value in the {part} is cut short.")
            rows.append((name, value))
            room -= len(name) + len(value) + _ROW
        return rows

    def _row(self, name: str, value: str) -> tuple[str, str]:
        secret = names_credential(name) and not is_placeholder(value)
        return self._clean(name), mask(value) if secret else "\n".join(map(self._clean, value.split("\n")))

    def _clean(self, text: str) -> str:
        return printable(mask_labelled(mask_keys(self._redact(text))))


def _fields(content: Content, preview: Preview) -> Iterable[tuple[str, str]]:
    if content.kind == git.PUSH:
        push = git.read_push(content)
        preview.omitted.append("The commits themselves are not shown. A force push looks like any other.")
        changes = [(ref, f"{old[:12]} -> {new[:12]}") for old, new, ref in push.commands]
        return changes + [("option", option) for option in push.options]
    if content.kind == MULTIPART and all(part.is_plain for part in content.parts):
        if any(part.filename or part.size > len(part.start) for part in content.parts):
            preview.omitted.append("Files and long parts are shown only by name and size.")
        return [(part.name, part.as_value()) for part in content.parts]
    if is_json(content.kind):
        return _leaves(content.json)
    if content.kind == FORM and content.body is not None:
        return _form(content.text())
    raise Unreadable("it has no fields")


def _form(text: str) -> Rows:
    return parse_qsl(text, keep_blank_values=True, errors="backslashreplace")


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """A name is joined only for a row that is shown: a long key over a long list would fill the memory."""
    if len(path) > _DEEPEST:
        raise Unreadable("it is nested too deeply")
    if value and isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*path, f".{key}" if path else key))
    elif value and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(item, (*path, f"[{index}]"))
    else:
        yield "".join(path), value if isinstance(value, str) else json.dumps(value)
