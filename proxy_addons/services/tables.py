"""The tables made from vendors' specs: the operations that are not what their method suggests.

A table has a section for each API, headed `[its names]`. A line is an effect, a method, perhaps something
that the request needs, and patterns. `?name=value` needs that in the query, and `+name` needs a field
that is switched on. In a pattern, `*` stays within a segment, and `**` does not.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import re2

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import SAFE_METHODS

type Effect = Literal["read", "secret", "write"]

FOLDER = Path(__file__).with_name("generated")
ACTION, RPC = "ACTION", "RPC"
"""In place of a method: the patterns are names of AWS actions, or of gRPC methods."""

_BY_STRICTNESS: tuple[Effect, ...] = ("write", "secret", "read")


class _Row(NamedTuple):
    effect: Effect
    need: str
    pattern: str

    def matches(self, name: str) -> bool:
        """What stops a request ignores case and a final slash, as many origins do."""
        pattern = self.pattern
        if self.effect != "read":
            pattern, name = pattern.lower().removesuffix("/"), name.lower().removesuffix("/")
        if "*" not in pattern:
            return pattern == name
        # Few patterns get past this, so few are ever compiled.
        likely = all(piece in name for piece in pattern.split("*"))
        return likely and _compiled(pattern).fullmatch(name.encode(errors="replace")) is not None


def strictest(effects: Iterable[Effect | None]) -> Effect | None:
    found = set(effects)
    return next((effect for effect in _BY_STRICTNESS if effect in found), None)


def look_up(vendor: str, api: str | None, method: str, name: str, content: Content | None) -> Effect | None:
    """What the table says of a path or an action. Without `content`, whatever is needed is taken as given."""
    if api not in _sections(vendor):
        return None
    rows, method = _rows(vendor, api), "GET" if method in SAFE_METHODS else method
    near = [*rows.get((method, _last_word(name)), ()), *rows.get((method, None), ())]
    return strictest(row.effect for row in near if row.matches(name) and _is_met(row.need, content))


def _is_met(need: str, content: Content | None) -> bool:
    if not (need and content):
        return True
    name, _, value = need[1:].partition("=")
    if need.startswith("?"):
        return content.query.get(name) == [value]
    if content.body is None:
        return True
    fields = [*content.query.items(), *content.body.items()]
    return any(key.casefold() == name.casefold() and set(values) != {"false"} for key, values in fields)


@cache
def _sections(vendor: str) -> dict[str, str]:
    parts = (FOLDER / f"{vendor}.txt").read_text().split("\n[")[1:]
    return {api: text for part in parts for apis, text in [part.split("]\n")] for api in apis.split(" ")}


@cache
def _rows(vendor: str, api: str) -> dict[tuple[str, str | None], list[_Row]]:
    """By method and last word, or under None if that can vary."""
    rows = defaultdict(list)
    for line in _sections(vendor)[api].strip().splitlines():
        effect, method, *patterns = line.split()
        need = patterns.pop(0) if patterns[0].startswith(("?", "+")) else ""
        for pattern in patterns:
            word = _last_word(pattern)
            rows[method, None if "*" in word else word].append(_Row(cast(Effect, effect), need, pattern))
    return dict(rows)


def _last_word(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].rpartition(":")[2].lower()


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(
        b"(?s)" + re2.escape(pattern.encode()).replace(rb"\*\*", b".*").replace(rb"\*", b"[^/]*")
    )
