"""What rules and services say about a request's method, path and fields."""

import re
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from proxy_addons.policy.values import Many, Section


def _method(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z-]+", text):
        raise ValueError(f"'{text}' is not a method. Write a list like [POST, PUT].")
    return text.upper()


def _path(text: str) -> str:
    if not text.startswith(("/", "*")):
        raise ValueError(f"'{text}' is not a path. Start it with a slash, like /refunds*.")
    if not text.isprintable():
        raise ValueError(f"'{text}' is not a path: it has a character that does not print.")
    if "?" in text:
        raise ValueError("a path has no query. Put its fields under the key `query`.")
    return text


def _field(text: str) -> str:
    if not text.startswith(("body.", "query.")):
        raise ValueError(f"say where '{text}' is: write body.{text} or query.{text}.")
    return text


Method = Annotated[str, AfterValidator(_method)]
PathPattern = Annotated[str, AfterValidator(_path)]
FieldName = Annotated[str, AfterValidator(_field)]
Literally = Annotated[
    str, BeforeValidator(lambda value: str(value).lower() if type(value) is bool else value)
]


class Condition(Section):
    """A value, a list of values (each may have a `*`), or numeric bounds."""

    one_of: Many[Literally] = ()
    min: Decimal | None = None
    max: Decimal | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.one_of and self.min is None and self.max is None:
            raise ValueError("give a value, a list of values, or bounds like {max: 20}.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so nothing would match.")
        return self


def _spelled_out(value: Any) -> Any:
    return value if isinstance(value, dict | Condition) else {"one_of": value}


Wanted = Annotated[
    Condition,
    BeforeValidator(_spelled_out, json_schema_input_type=Condition | str | float | bool | list[Any]),
]
