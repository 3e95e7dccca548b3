"""What a check answers. One named reason feeds the message, the log line and the metric."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from decimal import Decimal

    from proxy_addons.model.request import Request
    from proxy_addons.policy.rules import Rule
    from proxy_addons.policy.values import Risk

type Lookup = Literal["git-push", "github-ids", "github-run", "stripe-payment"]


class Outcome(StrEnum):
    """In order of strictness."""

    ALLOWED = auto()
    FLAGGED = auto()  # only text is flagged; the request that fetched it counts as allowed
    HELD = auto()
    REFUSED = auto()
    FAILED = auto()


class Reason(StrEnum):
    # Allowed
    READ = auto()
    CLEAN = auto()
    GRANT = auto()
    PRESET = auto()
    OBSERVED = auto()
    APPROVED = auto()
    INTERNAL = auto()
    # Who asks
    UNKNOWN_AGENT = auto()
    RATE_LIMIT = auto()
    BUDGET = auto()
    # Where to
    SCHEME = auto()
    CREDENTIALS = auto()
    PORT = auto()
    ADDRESS = auto()
    LOCAL_NAME = auto()
    MALFORMED = auto()
    DENIED_HOST = auto()
    HOST_MISMATCH = auto()
    REDIRECT_LIMIT = auto()
    # What it does
    WRITE = auto()
    RULE = auto()
    COMMAND = auto()
    ADDON = auto()
    # What it carries
    REQUEST_TOO_LARGE = auto()
    RESPONSE_TOO_LARGE = auto()
    RESPONSE_WITHHELD = auto()
    TOO_LARGE = auto()
    SECRET = auto()
    PERSONAL_DATA = auto()
    UNSCREENED = auto()
    INJECTION = auto()
    BLOCKLIST = auto()
    UNSAFE = auto()
    OFF_TOPIC = auto()
    MODERATION = auto()
    FORMAT = auto()
    FALSE_CLAIM = auto()
    # Drafts
    HELD = auto()
    DENIED = auto()
    OUTCOME_UNKNOWN = auto()
    DRAFT_LIMIT = auto()
    # Failures
    DNS = auto()
    CONNECT = auto()
    TLS = auto()
    TIMEOUT = auto()
    ORIGIN = auto()
    CLIENT_GONE = auto()
    STORE = auto()
    SECRET_UNAVAILABLE = auto()
    CLASSIFIER = auto()
    TOOL_ERROR = auto()
    NO_GATEWAY = auto()
    GATEWAY_ERROR = auto()


@dataclass(frozen=True, slots=True)
class Operation:
    """What a request or a tool call does, whatever its method."""

    name: str
    """Such as `stripe.refund`; `http.read` or `http.write` when no service knows it."""
    write: bool
    summary: str
    """One line for a person. It quotes the agent's text, and never a credential."""
    target: str
    """What a grant is confined to: a repository and ref, a bucket and key, a URL without its query."""
    risk: Risk | None = None
    amount: Decimal | None = None
    """Infinite when the operation has an amount that can't be read."""
    recipients: Decimal | None = None
    replayable: bool = True
    """False when the stored request can't be sent later, so approval lets the agent's retry through."""
    step: bool = False
    """One of the many requests of an upload or a deploy, which an approval of its start covers unseen."""
    closes: bool = False
    """The request that follows those steps, and ends the approval."""
    opens: str | None = None
    """In words, the later steps that approving this lets through."""
    scope: str | None = None
    """The targets of those steps, one a line. They may name less than this request does."""
    inference: bool = False
    """A model call, whose body is a conversation."""
    sign_in: bool = False
    """A request for a token, whose body holds a credential."""
    lookup: Lookup | None = None
    """What must be found out about it before its verdict is final."""
    currency: str | None = None
    """Of `amount`. It is "" if that is not known."""
    minor_units: bool = False
    """`amount` counts a unit of unknown worth, so it is within no rule's bounds."""
    once: bool = False
    """It destroys history, so no grant covers it."""
    slot: str | None = None
    """A later write with the same slot replaces this one's draft."""
    routine_in: str | None = None
    """The run's repository, if the `coding` preset would let this pass."""


@dataclass(frozen=True, slots=True)
class Step:
    """A write that a tool's call will make, and the verdict that it would get by itself."""

    request: Request
    verdict: Verdict
    foreseen: bool = True
    """False if it may quote the answer to an earlier request."""


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    reason: Reason
    message: str = ""
    """What was stopped, why, and what to use instead."""
    rule: Rule | None = None
    operation: Operation | None = None
    excerpt: str = ""
    """Of a flagged text, the passage that tripped the wire."""
    steps: tuple[Step, ...] = ()
    rivals: tuple[Rule | None, ...] = ()
    """Other rules that might hold the request, were it read another way. None stands for the default."""

    @property
    def allowed(self) -> bool:
        return self.outcome is Outcome.ALLOWED

    @property
    def strictness(self) -> int:
        return _STRICTNESS[self.outcome]

    @property
    def decided_by(self) -> str | None:
        """The name of the policy's rule, or else of the operation."""
        source = self.rule or self.operation
        return source.name if source else None


_STRICTNESS = {outcome: rank for rank, outcome in enumerate(Outcome)}

CLEAN = Verdict(Outcome.ALLOWED, Reason.CLEAN)
HELD_PREFIX = "DRAFTED and HELD for approval: "
STOP_AND_ASK = "This step has now failed repeatedly, and a person has been told. Stop and ask the user."


def refuse(reason: Reason, message: str) -> Verdict:
    return Verdict(Outcome.REFUSED, reason, message)


def fail(reason: Reason, message: str) -> Verdict:
    return Verdict(Outcome.FAILED, reason, message)


class Stop(Exception):
    """Carries a verdict out of code that has no other way to answer."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict
