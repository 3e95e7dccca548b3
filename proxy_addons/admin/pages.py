"""Renders the templates. Every value is escaped, and whatever does not print is spelled out."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from proxy_addons.admin.access import SignedIn, WithBackend
from proxy_addons.admin.backend import Backend
from proxy_addons.approvals import State
from proxy_addons.approvals.approvers import Approver
from proxy_addons.approvals.progress import progress, went_wrong
from proxy_addons.model.text import printable, relative, span
from proxy_addons.store.rows import timestamp

if TYPE_CHECKING:
    import jinja2


@dataclass(frozen=True)
class _View:
    """Makes pages for the person who is signed in."""

    backend: Backend
    approver: Approver
    request: Request
    pulse: str
    """Taken before the page's contents are read, so that a change in between is not missed."""

    def page(self, name: str, **values: object) -> Response:
        counts = self.backend.store.drafts.stats().counts
        waiting = counts[State.HELD] + counts[State.UNKNOWN]
        return self.part(name, pulse=self.pulse, waiting=waiting, here=self.request.url.path, **values)

    def part(self, name: str, **values: object) -> Response:
        shared = {"approver": self.approver, "asked": self.request.query_params, "link": self._link}
        return HTMLResponse(render(name, policy=self.backend.policy(), **shared, **values))

    def _link(self, **changes: object) -> str:
        """To this list with another filter or cursor."""
        query = {**self.request.query_params, "cursor": None, **changes}
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.request.url.path}?{given}".removesuffix("?")


def _view(backend: WithBackend, approver: SignedIn, request: Request) -> _View:
    return _View(backend, approver, request, backend.store.pulse())


View = Annotated[_View, Depends(_view)]


def render(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.html").render(values)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # a gateway that nobody looks at never needs it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, finalize=_as_text, trim_blocks=True
    )
    environment.filters |= {
        "when": _when,
        "clock": _clock,
        "figure": _figure,
        "span": span,
        "progress": progress,
    }
    environment.tests |= {"wrong": went_wrong}
    return environment


def _as_text(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, value.split("\n")))
    return "" if value is None else value


def _when(seconds: float) -> Markup:
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(timestamp(seconds), relative(seconds))


def _clock(seconds: float) -> Markup:
    """The script puts it in the reader's own time zone."""
    return Markup('<time datetime="{0}" title="{0}" class="clock">{0}</time>').format(timestamp(seconds))


def _figure(value: str | float) -> str:
    """A float is a sum of amounts."""
    number = Decimal(f"{value:.2f}" if isinstance(value, float) else value)
    return f"{number:,f}" if number.is_finite() else "unknown"
