"""Example requests with the verdicts that they should get."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from proxy_addons.model.findings import Move
from proxy_addons.model.verdict import Reason
from proxy_addons.policy.conditions import Method
from proxy_addons.policy.values import AnyCase, Many, Section

_PARTICIPLES = {"allow": "allowed", "hold": "held", "refuse": "refused"}


class Example(Section):
    name: str | None = None
    method: Method = "GET"
    url: str
    headers: dict[str, str] = Field(default_factory=dict)
    body: str | dict[str, Any] | list[Any] | None = None
    push: Many[str] = ()
    kind: Annotated[Move, AnyCase] = Move.FAST_FORWARD
    changes: Many[str] = ()
    currency: str = ""
    agent: str = ""
    expect: Annotated[
        Literal["allowed", "held", "refused", "allow", "hold", "refuse"],
        AfterValidator(lambda it: _PARTICIPLES.get(it, it)),
        AnyCase,
    ]
    reason: Reason | None = None
    rule: str | None = None


class Examples(Section):
    tests: Many[Example]
