"""Rules: which requests they match, and what happens to those."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from proxy_addons.model.findings import Move
from proxy_addons.policy.approvers import Quorum
from proxy_addons.policy.conditions import FieldName, Method, PathPattern, Wanted
from proxy_addons.policy.hosts import Host
from proxy_addons.policy.values import AnyCase, Many, Name, Rate, Risk, Section, Size

type Action = Literal["allow", "hold", "refuse"]

_NARROWING = {"host", "methods", "path", "agent", "operation", "ref", "graphql", "mcp_tool"}
_NARROWING |= {"query", "body", "amount", "recipients", "currency", "repository", "push", "changes"}


def _from_the_root(path: str) -> str:
    """As in .gitignore, a path may start with a slash, and a folder may end with one."""
    path = path.removeprefix("./").removeprefix("/").replace("**/", "*")
    return f"{path}*" if path.endswith("/") else path


def _repository(text: str) -> str:
    name = text.lower().split("://")[-1].removesuffix("/").removesuffix(".git")
    if not re.match(r"[^/]*[.*:][^/]*(/|$)|localhost/", name):
        raise ValueError(f"'{text}' names no host. Write it like github.com/acme/app.")
    return name


Repository = Annotated[str, AfterValidator(_repository)]


class RuleLimits(Section):
    response_body: Size | None = None
    request_body: Size | None = None


class Trust(Section):
    """How far what a rule or a tool allows outlasts what the run has read."""

    until_untrusted: bool = False
    even_if_marked: bool = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.until_untrusted and self.even_if_marked:
            raise ValueError("give until_untrusted or even_if_marked, not both.")
        return self


class Rule(Trust):
    name: Name

    host: Many[Host] = ()
    methods: Many[Method] = ()
    path: Many[PathPattern] = ()
    agent: Many[str] = ()
    operation: Many[str] = ()
    repository: Many[Repository] = ()
    ref: Many[str] = ()
    push: Many[Annotated[Move, AnyCase]] = ()
    changes: Many[Annotated[str, AfterValidator(_from_the_root)]] = ()
    graphql: Many[str] = ()
    mcp_tool: Many[str] = ()
    query: dict[str, Wanted] = Field(default_factory=dict)
    body: dict[str, Wanted] = Field(default_factory=dict)
    amount: Wanted | None = None
    currency: Many[Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z]{3}$")]] = ()
    recipients: Wanted | None = None

    action: Annotated[Action, AnyCase] | None = None
    risk: Risk | None = None
    approvers: Quorum | None = None
    quiet: bool = False
    """Its refusals are logged, and no person hears of them."""
    use_instead: str | None = None
    amount_from: FieldName | None = None
    recipients_from: Many[FieldName] = ()
    replayable: bool = True
    rate: Rate | None = None
    limits: RuleLimits = RuleLimits.model_construct()
    websocket: bool = False
    stream: bool = False
    """gRPC calls may stream their requests."""
    strip_headers: Many[str] = ()
    credentials: Annotated[Literal["any", "gateway"], AnyCase] = "any"

    @model_validator(mode="after")
    def _one_effect(self) -> Self:
        if (self.action is None) == (self.risk is None):
            raise ValueError("give either action (allow, hold or refuse) or risk.")
        for key in sorted(self.model_fields_set & _NARROWING):
            if not getattr(self, key):
                raise ValueError(f"{key} is empty, which would match everything. Fill it in or remove it.")
        if "approvers" in self.model_fields_set and not self.approvers:
            raise ValueError("approvers is empty, which would let anyone approve. Fill it in or remove it.")
        if self.quiet and self.action != "refuse":
            raise ValueError("quiet applies only to `action: refuse`.")
        if "rate" in self.model_fields_set and not self.rate:
            raise ValueError("rate is empty, which would set no limit. Fill it in or remove it.")
        return self

    @property
    def effect(self) -> Action:
        return self.action or ("hold" if self.risk and self.risk.held else "allow")
