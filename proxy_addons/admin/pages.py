"""Renders the templates. Every value is escaped, and whatever does not print is spelled out."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from proxy_addons.model.text import printable, relative
from proxy_addons.store.rows import timestamp

if TYPE_CHECKING:
    import jinja2


def render(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.html").render(values)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # a gateway that nobody looks at never needs it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, finalize=_as_text, trim_blocks=True
    )
    environment.filters |= {"when": _when, "figure": _figure}
    return environment


def _as_text(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, value.split("\n")))
    return "" if value is None else value


def _when(seconds: float) -> Markup:
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(timestamp(seconds), relative(seconds))


def _figure(value: str | float) -> str:
    number = Decimal(str(round(value, 2) if isinstance(value, float) else value))
    return f"{number:,f}" if number.is_finite() else "unknown"
