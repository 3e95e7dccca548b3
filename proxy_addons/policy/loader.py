"""YAML to typed values, with mistakes reported by file, line and key."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from proxy_addons.model.text import printable
from proxy_addons.policy.schema import Policy

MAX_NODES = 1_000_000

_ADVICE = {
    "missing": "this key is required. Add it.",
    "model_type": "expected indented `key: value` lines here.",
}


class PolicyError(Exception):
    """The policy can't be used. The message has one line for each mistake."""


def load_policy(path: Path | None = None) -> Policy:
    """Read `path`, else ./policy.yaml, else take the built-in default."""
    path = path or find_policy()
    return load_document(Policy, path) if path else Policy.model_construct(version=1)


def find_policy() -> Path | None:
    """A folder of that name is no policy: a sandbox keeps one there, so that its command can't plant one."""
    path = Path("policy.yaml")
    return path if path.exists() and not path.is_dir() else None


def parse_policy(source: bytes | str) -> Policy:
    return parse_document(Policy, source, Path("policy.yaml"))


def load_document[T: BaseModel](model: type[T], path: Path) -> T:
    try:
        return parse_document(model, path.read_bytes(), path)
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from None


def parse_document[T: BaseModel](model: type[T], source: bytes | str, path: Path) -> T:
    root, data = _read_yaml(source, path)
    try:
        return model.model_validate(data, context={"folder": path.absolute().parent})
    except ValidationError as error:
        mistakes = (_describe(mistake, root, path) for mistake in error.errors())
        raise PolicyError("\n".join(dict.fromkeys(mistakes))) from None


class _Loader(yaml.SafeLoader):
    """Reads scalars as YAML 1.2 does, so `off`, `no`, `1:30` and `010` stay as they were typed."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        return str(super().construct_scalar(node)).encode().decode()  # raises for half a surrogate pair


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]{0,30})",
    "float": r"-?[0-9]+\.[0-9]+",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None)


def _read_yaml(source: bytes | str, path: Path) -> tuple[yaml.Node | None, object]:
    try:
        loader = _Loader(source)
        root = loader.get_single_node()
        if root is None:
            return None, None
        _check_nodes(root, path)
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "Indent with spaces, and quote a value that starts with * or has ': ' in it."
        raise PolicyError(f"{path}:{line}: this is not YAML: {error.problem}. {advice}") from None
    except yaml.reader.ReaderError as error:
        raise PolicyError(f"{path}: {error.reason} at byte {error.position}. Save it as UTF-8.") from None
    except RecursionError:
        raise PolicyError(f"{path}: it is nested too deeply.") from None
    except (ValueError, LookupError, AttributeError, OverflowError):  # PyYAML lets these out
        raise PolicyError(f"{path}: a value does not fit its !!tag, or an escape is no character.") from None


def _check_nodes(root: yaml.Node, path: Path) -> None:
    pending = [root]
    for _ in range(MAX_NODES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            lines: dict[str, int] = {}
            for key, value in node.value:
                name, line = printable(str(key.value)), key.start_mark.line + 1
                if name in lines:
                    raise PolicyError(f"{path}:{line}: {name}: already set on line {lines[name]}. Keep one.")
                lines[name] = line
                pending.append(value)
    raise PolicyError(f"{path}: with its aliases expanded it has over {MAX_NODES:,} values.")


def _describe(mistake: ErrorDetails, root: yaml.Node | None, path: Path) -> str:
    """A validator may name a place below its own, as `key` in its error's context."""
    below = mistake.get("ctx", {}).get("key", ())
    steps = (*mistake["loc"], *(below if isinstance(below, tuple) else [below]))
    line, key = _locate(root, steps)
    if mistake["type"] == "missing":
        key += f".{steps[-1]}"
    problem = _ADVICE.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
    return printable(f"{path}:{line}: {key.lstrip('.') or 'top level'}: {problem}")


def _locate(node: yaml.Node | None, steps: Sequence[int | str]) -> tuple[int, str]:
    line, key = 1, ""
    for step in steps:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line, key = node.start_mark.line + 1, f"{key}[{step}]"
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value == str(step):
                    node, line, key = value, name.start_mark.line + 1, f"{key}.{step}"
    return line, key
