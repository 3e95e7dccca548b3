"""The kinds of value that a policy is made of, accepted as people type them."""

import difflib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Protocol

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError


class Section(BaseModel):
    """A mapping in the policy. It is frozen, and an unknown key is an error."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if value is None:
            return {}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in value if isinstance(value, dict) else ():
            if key not in known:
                context = {"key": key, "hint": suggest(str(key), known)}
                raise PydanticCustomError("unknown_key", "unknown key. {hint}", context)
        return value


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    if close := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Use one of: {', '.join(choices)}."


def _listed(value: Any) -> Any:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


type Many[T] = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""A list, or one value where a list goes."""

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
"""Marks a choice of words: `Annotated[Literal["follow", "relay"], AnyCase]`."""

Name = Annotated[str, StringConstraints(min_length=1, max_length=100)]


def _beside_policy(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


File = Annotated[Path, AfterValidator(_beside_policy)]
"""A path; a relative one starts at the policy's folder."""


def _spellings(units: Mapping[str, float]) -> dict[str, float]:
    return {name: factor for names, factor in units.items() for name in names.split()}


_BYTES = _spellings(
    {"b byte bytes": 1}
    | {f"{prefix} {prefix}b": 1000**power for power, prefix in enumerate("kmgt", 1)}
    | {f"{prefix}i {prefix}ib": 1024**power for power, prefix in enumerate("kmgt", 1)}
)
_SECONDS = _spellings(
    {
        "ms": 0.001,
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86400,
        "w week weeks": 604800,
    }
)
_TERM = r"(\d+(?:\.\d+)?)\s*([a-z]+)\s*"


def _quantity(value: object, units: Mapping[str, float], kind: str) -> float:
    text = str(value).strip().lower()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text)
    terms = re.findall(_TERM, text) if re.fullmatch(f"(?:{_TERM})+", text) else []
    if not terms or any(unit not in units for _, unit in terms):
        raise ValueError(f"'{value}' is not {kind}")
    return sum(float(number) * units[unit] for number, unit in terms)


def parse_size(value: object) -> int:
    return round(_quantity(value, _BYTES, "a size. Write it like 500KB, 10 MB or 4GiB."))


def parse_duration(value: object) -> float:
    return _quantity(value, _SECONDS, "a duration. Write it like 30s, 10 min or 1h30m.")


def format_size(size: int) -> str:
    for unit in ("GiB", "GB", "MiB", "MB", "KiB", "KB"):
        if size and size % _BYTES[unit.lower()] == 0:
            return f"{size // _BYTES[unit.lower()]} {unit}"
    return f"{size:,} bytes"


class PerPeriod(NamedTuple):
    times: int
    seconds: float


def _parse_rate(value: object) -> PerPeriod:
    match = re.fullmatch(r"(\d+)\s*(?:/|per |an? )\s*(\d*)(.+)", str(value).strip().lower())
    if not match or not (seconds := parse_duration((match[2] or "1") + match[3])):
        raise ValueError(f"'{value}' is not a rate. Write it like 5/hour or 100/10s.")
    return PerPeriod(int(match[1]), seconds)


Size = Annotated[int, PlainValidator(parse_size, json_schema_input_type=int | str)]
"""In bytes."""
Duration = Annotated[float, PlainValidator(parse_duration, json_schema_input_type=float | str)]
"""In seconds."""
Rate = Annotated[PerPeriod, PlainValidator(_parse_rate, json_schema_input_type=str)]


class _Named(Protocol):
    @property
    def name(self) -> str: ...


def _unique_names[T: _Named](items: tuple[T, ...]) -> tuple[T, ...]:
    seen = set()
    for index, item in enumerate(items):
        if item.name in seen:
            context = {"key": index, "name": item.name}
            raise PydanticCustomError("repeated_name", "the name '{name}' is taken. Choose another.", context)
        seen.add(item.name)
    return items


UniqueNames = AfterValidator(_unique_names)


class Risk(Section):
    """What is left unsaid is taken at its worst, except that money and secrets must be declared."""

    write: bool = True
    reversible: bool = False
    money: bool = False
    secret: bool = False
    """Its answer holds a stored secret."""

    @property
    def held(self) -> bool:
        return self.secret or (self.write and (not self.reversible or self.money))
