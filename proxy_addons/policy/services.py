"""Services: what requests to a known API mean. The built-in ones are written in the same form."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from proxy_addons.model.verdict import Lookup
from proxy_addons.policy.conditions import FieldName, Method, PathPattern, Wanted
from proxy_addons.policy.hosts import Host
from proxy_addons.policy.values import Many, Name, Risk, Section

type Parser = Literal[
    "git-fetch",
    "git-push",
    "git-lfs",
    "graphql",
    "mcp",
    "aws",
    "s3",
    "gcs",
    "stripe",
    "inference",
    "oauth",
    "mail",
    "telegram",
]

Listing = Annotated[
    str,
    StringConstraints(
        pattern=r"^(anthropic|aws|cloudflare|github|google|openai|slack|stripe)\.(read|secret|write)$"
    ),
]
"""What one of the tables made from vendors' specs must say of a request."""


class Endpoint(Section):
    """Requests that are one operation. It is a risky write unless `read` or `risk` says otherwise."""

    name: Name

    host: Many[str] = ()
    methods: Many[Method] = ()
    path: Many[PathPattern] = ()
    query: dict[str, Wanted] = Field(default_factory=dict)
    body: dict[str, Wanted] = Field(default_factory=dict)
    any_host: bool = False
    listed: Listing | None = None
    parser: Parser | None = None
    lookup: Lookup | None = None
    facts: dict[str, str] = Field(default_factory=dict)

    read: bool = False
    risk: Risk = Risk.model_construct()
    summary: str = "{method} {host}{path}"
    target: str = "{method} {origin}{path}"
    amount_from: FieldName | None = None
    amount_decimals: Annotated[int, Field(ge=0, le=18)] = 0
    currency_from: FieldName | None = None
    recipients_from: Many[FieldName] = ()
    replaces: str | None = None
    replayable: bool = True
    step: bool = False
    closes: bool = False
    opens: str | None = None
    scope: Many[str] = ()
    inference: bool = False

    @model_validator(mode="after")
    def _read_or_risk(self) -> Self:
        if self.read and "risk" in self.model_fields_set:
            raise ValueError("a read has no risk. Give one or the other.")
        return self


class Service(Section):
    name: Name
    hosts: Many[Host] = ()
    base_paths: Many[PathPattern] = ()
    operations: Many[Endpoint] = ()
    enabled: bool = True


class Catalogue(Section):
    services: Many[Service]
