"""An agent's settings, in JSON or TOML. A key is a path with dots in it, where `*` is any one step."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit

type Key = tuple[str, ...]

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_VARIABLE_TABLES = ("env", "headers", "http_headers")
_ABSENT = object()


@dataclass(frozen=True)
class Settings:
    is_toml: bool
    harmless: Sequence[Key]
    """The command's changes to these keys last. They can't make the agent run anything."""
    withheld: Sequence[Key] = ()
    is_key: Callable[[str, str], bool] = lambda name, value: False

    def inward(self, real: bytes) -> bytes:
        """Without the keys of other services, such as those that MCP servers are started with."""
        document = self._read(real)
        secrets = [*_matching(document, self.withheld), *self._keys_in(document, ())]
        for key in secrets:
            _put(document, key, _ABSENT)
        return self._write(document) if secrets else real

    def outward(self, before: bytes, after: bytes, real: bytes) -> bytes:
        old, new = self._read(before), self._read(after)
        keys = {*_matching(old, self.harmless), *_matching(new, self.harmless)}
        if not (changed := [key for key in keys if _at(old, key) != _at(new, key)]):
            return real
        document = self._read(real, losing_comments=False)
        for key in sorted(changed):
            _put(document, key, _at(new, key))
        return self._write(document)

    def tidy(self, before: bytes, after: bytes) -> bytes:
        """`after` if it adds nothing but harmless keys, and otherwise `before`."""
        try:
            old, new = self._read(before), self._read(after)
        except ValueError:
            return before
        for key in list(_matching(new, self.harmless)):
            _put(new, key, _ABSENT)
        return after if all(old.get(name) == value or value == {} for name, value in new.items()) else before

    def _read(self, data: bytes, losing_comments: bool = True) -> MutableMapping[str, Any]:
        text = data.decode("utf-8-sig")
        try:
            if self.is_toml:
                return tomlkit.parse(text)
            bare = _STRING_OR_COMMENT.sub(lambda match: match[1] or "", text) if losing_comments else text
            if isinstance(document := json.loads(bare.strip() or "{}"), dict):
                return document
        except (RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            raise ValueError(error) from None
        raise ValueError("these are not settings")

    def _write(self, document: Mapping[str, Any]) -> bytes:
        return (tomlkit.dumps(document) if self.is_toml else json.dumps(document, indent=2) + "\n").encode()

    def _keys_in(self, table: Mapping[str, Any], above: Key) -> Iterator[Key]:
        for name, value in table.items():
            if isinstance(value, Mapping):
                yield from self._keys_in(value, (*above, name))
            elif above and above[-1] in _VARIABLE_TABLES and self.is_key(name, str(value)):
                yield (*above, name)


def _matching(table: object, patterns: Sequence[Key]) -> Iterator[Key]:
    for first, *rest in patterns:
        for name, value in table.items() if isinstance(table, Mapping) else ():
            if first in ("*", name):
                yield from ((name, *key) for key in (_matching(value, [tuple(rest)]) if rest else [()]))


def _at(value: Any, key: Key) -> Any:
    for step in key:
        value = value.get(step, _ABSENT) if isinstance(value, Mapping) else _ABSENT
    return value


def _put(table: Any, key: Key, value: object) -> None:
    for step in key[:-1]:
        if step not in table:
            table[step] = {}
        if not isinstance(table := table[step], MutableMapping):
            raise ValueError(f"{step} is not a table")
    if value is _ABSENT:
        table.pop(key[-1], None)
    else:
        table[key[-1]] = value
