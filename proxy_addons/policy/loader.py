"""YAML to typed values, with the files that a policy includes."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from proxy_addons.model.places import find_policy
from proxy_addons.policy.documents import read_bytes, read_yaml
from proxy_addons.policy.mistakes import PolicyError, Source, steps_to
from proxy_addons.policy.schema import Included, Includes, Policy

__all__ = ["PolicyError", "load_document", "load_policy", "parse_policy"]

type _Origins = dict[int | str, list[tuple[Source, int]]]
"""For each item of a list that several files add to: its file, and its index there."""


def load_policy(path: Path | None = None) -> Policy:
    """Read `path`, else the user's own policy, else take the built-in default."""
    path = path or find_policy()
    return parse_policy(read_bytes(path), path) if path else Policy.model_construct(version=1)


def parse_policy(saved: bytes | str, path: Path = Path("policy.yaml")) -> Policy:
    source, data = read_yaml(saved, path)
    if not (isinstance(data, dict) and data.get("include")):
        return _validated(Policy, data, source)
    files = _validated(Includes, {"include": data["include"]}, source).include
    parts = [_included(file) for file in files]
    origins: _Origins = {}
    for key in Included.model_fields.keys() - {"version"}:
        own = data.get(key) or []
        lists = [(it, getattr(part, key)) for it, part in parts]
        lists.append((source, own if isinstance(own, list) else [own]))
        data[key] = [item for _, items in lists for item in items]
        origins[key] = [(it, index) for it, items in lists for index in range(len(items))]
    return _validated(Policy, data, source, origins)


def load_document[T: BaseModel](model: type[T], path: Path) -> T:
    source, data = read_yaml(read_bytes(path), path)
    return _validated(model, data, source)


def _included(path: Path) -> tuple[Source, Included]:
    source, data = read_yaml(read_bytes(path), path)
    if data is None:  # as a failed command leaves it, and its refusals would silently be gone
        raise PolicyError(f"{path}: this included file is empty. If that is meant, write `rules: []` in it.")
    return source, _validated(Included, data, source)


def _validated[T: BaseModel](model: type[T], data: Any, source: Source, origins: _Origins | None = None) -> T:
    try:
        return model.model_validate(data, context={"folder": source.path.absolute().parent})
    except ValidationError as error:
        lines = []
        for mistake in error.errors():
            where, steps = source, steps_to(mistake)
            match steps:
                case (key, int(number), *below) if origins and key in origins:
                    where, index = origins[key][number]
                    steps = (key, index, *below)
            lines.append(where.describe(mistake, steps))
        raise PolicyError("\n".join(dict.fromkeys(lines))) from None
