"""Tools that agents call by name: ratings for their own functions, and HTTP tools that the gateway runs."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from proxy_addons.policy.approvers import Quorum
from proxy_addons.policy.conditions import Method
from proxy_addons.policy.rules import Trust
from proxy_addons.policy.values import AnyCase, Many, Risk, Section, suggest

TOOL_NAME = r"[A-Za-z0-9_.-]{1,128}"
SLOT = re.compile(r"\$\{([\w.-]+)\}")
"""`${title}` is an argument, and `${commit.tree.sha}` is from the answer to the request named `commit`."""
EACH, ITEM = "$each", "item"

_BODIES = ("json_body", "form", "text", "mail")
_SET_BY_GATEWAY = ("host", "content-length", "transfer-encoding", "connection", "upgrade")


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("this is not a URL. Write it like https://api.example.com/orders/${id}.")
    if "$" in parts.netloc:
        raise ValueError("the host can't come from an argument. Write it out.")
    return text


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or name.lower() in _SET_BY_GATEWAY:
            raise ValueError(f"a tool can't set the header '{name}'.")
        if SLOT.search(value) or not (value.isascii() and value.isprintable()):
            raise ValueError(f"{name} must be one fixed line of ASCII: a caller can set no header.")
    return headers


Headers = Annotated[dict[str, str], AfterValidator(_headers)]


class Mail(Section):
    to: str
    subject: str
    body: str


class Step(Section):
    """One request of a tool."""

    name: str | None = None
    method: Method = "GET"
    url: Annotated[str, AfterValidator(_url)]
    headers: Headers = Field(default_factory=dict)
    json_body: Any = Field(default=None, alias="json")
    form: dict[str, str] | None = None
    text: str | None = None
    mail: Mail | None = None

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        bodies = [key for key in _BODIES if getattr(self, key) is not None]
        if len(bodies) > 1:
            raise ValueError("give one of json, form, text and mail.")
        if bodies and "method" not in self.model_fields_set:
            raise ValueError("a request with a body needs a method, such as POST.")
        return self


class Tool(Trust):
    name: Annotated[str, StringConstraints(pattern=f"^{TOOL_NAME}$")]
    action: Annotated[Literal["allow", "hold", "refuse"], AnyCase] | None = None
    risk: Risk | None = None
    approvers: Quorum | None = None
    use_instead: str | None = None
    amount_from: str | None = None
    recipients_from: Many[str] = ()

    description: str = ""
    parameters: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """A JSON Schema for each. One with a `default` is optional."""
    headers: Headers = Field(default_factory=dict)
    requests: Many[Step] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.action and self.risk:
            raise ValueError("give either action (allow, hold or refuse) or risk.")
        if self.name == "web_write" and (self.requests or self.action not in ("hold", "refuse")):
            raise ValueError("web_write always asks first. It takes only `action: refuse`.")
        known = list(self.parameters)
        for step in self.requests:
            for name in _names_used(step.model_dump()):
                if name not in known:
                    hint = suggest(name, known) if known else "Add it under parameters."
                    raise ValueError(f"${{{name}}} is no parameter or earlier request. {hint}")
            if step.name in known:
                raise ValueError(f"the name '{step.name}' is taken. Give the request another.")
            known += [step.name] if step.name else []
        return self


def _names_used(template: object) -> Iterator[str]:
    if isinstance(template, str):
        yield from (slot.partition(".")[0] for slot in SLOT.findall(template))
    elif isinstance(template, dict):
        if EACH in template and set(template) != {EACH, "as"}:
            raise ValueError(f"write {{{EACH}: '${{files}}', as: TEMPLATE}}, with no other key.")
        names = _names_used(list(template.values()))
        yield from (name for name in names if not (EACH in template and name == ITEM))
    elif isinstance(template, list):
        for part in template:
            yield from _names_used(part)
