"""A mistake in words: its line, its key, the value that was wrong, and what can't be seen."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic_core import ErrorDetails

from proxy_addons.model.text import printable, shorten

type Steps = Sequence[int | str]

_ADVICE = {
    "missing": "this key is required. Add it.",
    "model_type": "expected indented `key: value` lines here.",
}
_MAY_HOLD_A_SECRET = re.compile(r"passw|secret|token|agents|headers|options|command|key$|env$|url$")
_LOGIN = re.compile(r"(?:^|(?<=//)|(?<=[ ']))[^\s/:@']*:(?!//)\S+@")


class PolicyError(Exception):
    """The policy can't be used. The message has one line for each mistake."""


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    root: yaml.Node | None = None

    def describe(self, mistake: ErrorDetails, steps: Steps) -> str:
        line, key, node = _locate(self.root, steps)
        if mistake["type"] == "missing":
            key += f".{steps[-1]}"
        problem = _ADVICE.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
        if isinstance(node, yaml.ScalarNode) and mistake["type"] not in ("missing", "unknown_key"):
            problem = _with_value(problem, node.value, key)
        return self.at(line, f"{key.lstrip('.') or 'top level'}: {problem}")

    def at(self, line: int, problem: str) -> str:
        """A mistake often shows a line after its cause, or at the key above it."""
        nearby = (self._invisible(number) for number in (line, line - 1, line + 1))
        cause = next(filter(None, nearby), "")
        return printable(f"{self.path}:{line}: {_LOGIN.sub('***@', problem)}{cause}")

    def _invisible(self, number: int) -> str:
        line = "".join(self.text.split("\n")[number - 1 : number])
        for column, character in enumerate(re.split(r"(?:^| )#", line)[0], 1):
            if not (character.isprintable() or character in "\t\r"):
                name = unicodedata.name(character, "control character").lower()
                where = f"(U+{ord(character):04X}) at line {number}, column {column}"
                return f" The likely cause is an invisible {name} {where}. Retype it."
        return ""


def steps_to(mistake: ErrorDetails) -> Steps:
    """A validator may name a place below its own, as `key` in its error's context."""
    below = mistake.get("ctx", {}).get("key", ())
    return (*mistake["loc"], *(below if isinstance(below, tuple) else [below]))


def _with_value(problem: str, value: str, key: str) -> str:
    shown = re.sub(r"(?s)^(\w+://)?.*:.*@", r"\1***@", value)
    if f"'{value.strip()}'" in problem:
        return problem.replace(value.strip(), shown.strip())
    if _MAY_HOLD_A_SECRET.search(key.rpartition(".")[2]) or ".headers." in key:
        return problem
    return f"{problem.removesuffix('.')}. It is " + (f"'{shorten(shown, 80)}'." if value else "empty.")


def _locate(node: yaml.Node | None, steps: Steps) -> tuple[int, str, yaml.Node | None]:
    line, key = 1, ""
    for step in steps:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line, key = node.start_mark.line + 1, f"{key}[{step}]"
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value == str(step):
                    node, line, key = value, name.start_mark.line + 1, f"{key}.{step}"
    return line, key, node
