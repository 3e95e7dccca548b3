"""What the store hands out."""

from dataclasses import dataclass

from proxy_addons.approvals.lifecycle import Kind, State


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
    reversible: bool | None
    money: bool | None
    amount: str | None
    recipients: str | None
    step: bool
    size: int
    created_at: float
    expires_at: float | None
    earlier_sent_at: float | None
    decided_by: str | None
    decided_at: float | None
    note: str | None
    """The person's reason for a denial, or the cause of a failure."""
    sent_at: float | None
    status: int | None
    collectable: bool
    erased: bool

    def __post_init__(self) -> None:
        object.__setattr__(self, "state", State(self.state))
        object.__setattr__(self, "kind", Kind(self.kind))


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    agent: str
    rule: str | None
    operation: str
    target: str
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
    """What tripped the wire."""

    page: str
    excerpt: str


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
