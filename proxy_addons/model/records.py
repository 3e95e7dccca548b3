"""What the store hands out."""

from collections.abc import Sequence
from dataclasses import dataclass

from proxy_addons.model.lifecycle import Effect, Kind, State
from proxy_addons.model.principal import agent_in


@dataclass(frozen=True, slots=True)
class Draft:
    id: str
    seq: int
    state: State
    kind: Kind
    agent: str
    summary: str
    why: str
    method: str
    url: str
    rule: str | None
    operation: str
    target: str
    scope: str | None
    opens: str | None
    """What an approval lets through besides this request, unseen."""
    reversible: bool | None
    money: bool | None
    amount: str | None
    recipients: str | None
    step: bool
    once: bool | None
    """It destroys history, so it can't be the start of a grant."""
    size: int
    keys: int
    """How many different random idempotency keys it was asked for with."""
    created_at: float
    expires_at: float | None
    earlier_sent_at: float | None
    decided_by: str | None
    decided_at: float | None
    note: str | None
    """The person's reason for a denial, the cause of a failure, or the origin's reason for a rejection."""
    sent_at: float | None
    status: int | None
    outcome: Effect | None
    collectable: bool
    erased: bool
    retry_at: float | None = None
    """When it is tried again, if it has been postponed."""
    routine_in: str | None = None
    """The repository for which its approver may give the run the `coding` preset."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "state", State(self.state))
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "outcome", self.outcome and Effect(self.outcome))

    @property
    def leads(self) -> bool:
        """gh follows this write with others, but its rerun gives up if the pull request exists.

        So once it is approved, its run gets a while to repeat the command before the gateway sends it.
        """
        return self.agent != agent_in(self.agent) and self.target.split()[1:2] == ["createPullRequest"]

    @property
    def kind_for_agent(self) -> Kind:
        return Kind.RETRY if self.leads else self.kind

    @property
    def sent_unawares(self) -> bool:
        """It went out, and the agent may take it for unsent."""
        return self.state is State.SENT and (self.collectable or self.status is None)


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    agent: str
    rule: str | None
    operation: str
    target: str
    scope: str | None
    amount: str | None
    recipients: str | None
    for_retry: bool
    uses_left: int
    steps_left: int
    draft: str
    approver: str
    created_at: float
    expires_at: float


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a run read that tripped the wire, or that named where its request goes."""

    page: str
    excerpt: str
    destinations: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Mark:
    agent: str
    evidence: Evidence
    created_at: float
    expires_at: float


@dataclass(frozen=True, slots=True)
class KeptRefusal:
    seq: int
    at: float
    agent: str
    method: str
    url: str
    reason: str
    message: str
    suggestion: str | None


@dataclass(frozen=True, slots=True)
class Escalation:
    id: str
    agent: str
    method: str
    url: str
    reason: str
    message: str
    times: int
    created_at: float
