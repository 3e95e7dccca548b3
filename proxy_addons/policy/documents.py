"""A YAML file as plain values, with the places that they came from."""

import codecs
import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from proxy_addons.policy.mistakes import PolicyError, Source

MAX_NODES = 1_000_000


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


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from None


def read_yaml(saved: bytes | str, path: Path) -> tuple[Source, Any]:
    source = Source(path, saved if isinstance(saved, str) else _decoded(saved, path))
    try:
        loader = _Loader(source.text)
        if (root := loader.get_single_node()) is None:
            return source, None
        _check_nodes(root, source)
        return Source(path, source.text, root), loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "Indent with spaces, and quote a value that starts with * or has ': ' in it."
        raise PolicyError(source.at(line, f"this is not YAML: {error.problem}. {advice}")) from None
    except yaml.reader.ReaderError as error:
        line = source.text.count("\n", 0, error.position) + 1
        raise PolicyError(source.at(line, f"{error.reason}. Save it as UTF-8.")) from None
    except RecursionError:
        raise PolicyError(f"{path}: it is nested too deeply.") from None
    except (ValueError, LookupError, AttributeError, OverflowError):  # PyYAML lets these out
        raise PolicyError(f"{path}: a value does not fit its !!tag, or an escape is no character.") from None


def _decoded(saved: bytes, path: Path) -> str:
    wide = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return saved.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise PolicyError(f"{path}: {error.reason} at byte {error.start}. Save it as UTF-8.") from None


def _check_nodes(root: yaml.Node, source: Source) -> None:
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
                name, line = str(key.value), key.start_mark.line + 1
                if name in lines:
                    raise PolicyError(
                        source.at(line, f"{name}: already set on line {lines[name]}. Keep one.")
                    )
                lines[name] = line
                pending.append(value)
    raise PolicyError(f"{source.path}: with its aliases expanded it has over {MAX_NODES:,} values.")
