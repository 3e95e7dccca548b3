"""What becomes of a write that the rules did not refuse. The first of these that applies decides.

1. Its own draft is denied, unknown, on its way or answered: the write shares that draft's fate.
2. A person approved this very write, and it was left for the retry to send: it goes.
3. An unsettled draft has the same method, URL and content: only a person may let it go.
4. A rule allows it, the rule's rate has room, and nothing that the run has read speaks against it: it goes.
5. A grant covers it: it goes.
6. It is held.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from proxy_addons.decision.grants import covers, is_approval_of
from proxy_addons.model.lifecycle import Kind, State
from proxy_addons.model.records import Draft, Grant, Mark
from proxy_addons.model.sources import UNEXPOSED, Exposure
from proxy_addons.model.verdict import Reason, Verdict
from proxy_addons.policy.approvals import Approvals
from proxy_addons.policy.rules import Rule

BEYOND_GRANTS = (Reason.PERSONAL_DATA, Reason.UNSCREENED, Reason.ADDON)
"""Holds for something that the grant's approver never saw."""

_MARKED = "This agent has read text that looks like a planted instruction."
_ALIKE = {
    State.DENIED: "A person denied the same content in draft {}.",
    State.UNKNOWN: "The same content may already have taken effect, as draft {}.",
    State.SENT: "The same content was sent as draft {}, and the agent never got the answer.",
    State.SENDING: "The same content is being sent as draft {}.",
    State.APPROVED: "The same content is already approved as draft {}.",
    State.HELD: "The same content is already waiting as draft {}.",
}


class NextAction(Enum):
    SEND = auto()  # now, by the caller; with a draft, the caller must report the outcome
    HELD = auto()
    COLLECT = auto()  # the draft is on its way, or its answer is waiting
    REFUSE = auto()


@dataclass(frozen=True, slots=True)
class Facts:
    """What the store knows about one agent and one write."""

    now: float
    twin: Draft | None = None
    """The latest draft that this write is a retry of."""
    alike: Sequence[Draft] = ()
    """Drafts with the same method, URL and content, whatever their headers. Newest first."""
    grants: Sequence[Grant] = ()
    """Live ones, in the order that they should be spent."""
    mark: Mark | None = None
    passes: Mapping[str, int] = field(default_factory=dict)
    """How many writes each of `rated_rules` has let by within its period."""
    exposure: Exposure = UNEXPOSED
    shown: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each grant, the destinations from untrusted text that its approver was warned of."""


@dataclass(frozen=True, slots=True)
class Ruling:
    action: NextAction
    draft: Draft | None = None
    """The write's own draft. A hold without one makes a new draft."""
    grant: Grant | None = None
    """What a send spends. With no grant, it spends a pass of each of `rated_rules`."""
    why: str = ""
    """Of a hold."""


def admit(verdict: Verdict, facts: Facts, settings: Approvals) -> Ruling:
    twin = facts.twin
    if twin and (fate := _fate(twin, facts.now, settings)):
        return Ruling(fate, twin)
    unsent = twin if twin and twin.state in (State.HELD, State.APPROVED) else None
    if twin and (approval := next((it for it in facts.grants if is_approval_of(it, twin)), None)):
        return Ruling(NextAction.SEND, unsent, approval)
    objection, warning = _objection(verdict, facts), _warning(facts)
    if not warning:
        if not objection:
            return Ruling(NextAction.SEND, unsent)
        if grant := _grant(verdict, facts):
            return Ruling(NextAction.SEND, unsent, grant)
    waiting = twin if twin and twin.state is State.HELD else None
    return Ruling(NextAction.HELD, waiting, why=f"{objection} {warning}".strip())


def rated_rules(verdict: Verdict) -> list[Rule]:
    """The rules that count this write against their rate. A tool's call has one for each of its steps."""
    verdicts = [step.verdict for step in verdict.steps] or [verdict]
    return [each.rule for each in verdicts if each.allowed and each.rule and each.rule.rate]


def _fate(twin: Draft, now: float, settings: Approvals) -> NextAction | None:
    if _is_denied(twin, now) or twin.state is State.UNKNOWN:
        return NextAction.REFUSE
    answered = twin.collectable and now < (twin.sent_at or 0) + settings.collect
    ours_to_send = twin.kind is not Kind.RETRY
    if twin.state is State.SENDING or (ours_to_send and (answered or twin.state is State.APPROVED)):
        return NextAction.COLLECT
    return None


def _objection(verdict: Verdict, facts: Facts) -> str:
    """Why the rules alone don't let the write go, or "" if they do."""
    held = "" if verdict.allowed else verdict.message or "It needs approval."
    marked = _MARKED if facts.mark and not facts.exposure.even_if_marked else ""
    return " ".join(filter(None, [held or _past_rate(verdict, facts), facts.exposure.why, marked]))


def _past_rate(verdict: Verdict, facts: Facts) -> str:
    rules = rated_rules(verdict)
    for rule in rules:
        if (rate := rule.rate) and facts.passes.get(rule.name, 0) + rules.count(rule) > rate.times:
            return f"Rule '{rule.name}' has let its {rate.times:,} pass in {rate.seconds:g} seconds."
    return ""


def _warning(facts: Facts) -> str:
    """Names the gravest draft that this write might repeat, or slip past."""
    unsettled = {draft.state: draft.id for draft in reversed(facts.alike) if _is_unsettled(draft, facts)}
    return next((text.format(unsettled[state]) for state, text in _ALIKE.items() if state in unsettled), "")


def _is_unsettled(draft: Draft, facts: Facts) -> bool:
    twin = facts.twin
    if draft.state is State.SENT:
        # A person who was told of that send has since approved this write again, and the agent knows it went.
        repeated = twin and twin.state is State.SENT and not twin.sent_unawares and twin.seq > draft.seq
        return draft.sent_unawares and not repeated
    if draft.state in (State.HELD, State.APPROVED):
        return not (twin and twin.id == draft.id) and (draft.expires_at or 0) > facts.now
    return draft.state in (State.SENDING, State.UNKNOWN) or _is_denied(draft, facts.now)


def _is_denied(draft: Draft, now: float) -> bool:
    return draft.state is State.DENIED and (draft.expires_at or 0) > now


def _grant(verdict: Verdict, facts: Facts) -> Grant | None:
    # A part of an archive can never be opened. Approving an upload's start accepts its parts unseen.
    is_part = verdict.reason is Reason.UNSCREENED and bool(verdict.operation and verdict.operation.step)
    if verdict.reason in BEYOND_GRANTS and not is_part:
        return None
    suspects = set(facts.exposure.evidence.destinations if facts.exposure.evidence else ())
    for grant in (it for it in facts.grants if it.for_retry or not is_part):
        # An upload that was approved after the mark was approved in sight of it.
        trusted = not facts.mark or (grant.for_retry and grant.created_at > facts.mark.created_at)
        if trusted and suspects.issubset(facts.shown.get(grant.id, ())) and covers(grant, verdict):
            return grant
    return None
