"""What a person is told of how far a draft has got."""

from proxy_addons.model.lifecycle import Effect, Kind, State
from proxy_addons.model.records import Draft
from proxy_addons.model.text import relative

_ON_ITS_WAY = {
    Kind.REQUEST: "It is being sent.",
    Kind.RETRY: "It waits for the agent to try again.",
    Kind.TOOL: "It waits for the agent to run it.",
}


def progress(draft: Draft, *, timed: bool = True) -> str:
    """Such as "alice approved it 3 min ago. It was sent, and answered 200."."""
    if not (draft.decided_by and draft.decided_at):
        if draft.state is State.HELD:
            return "It waits for approval."
        return f"{draft.note} It was not sent." if draft.note else "It expired, and was not sent."
    verb = "denied" if draft.state is State.DENIED else "approved"
    when = f" {relative(draft.decided_at)}" if timed else ""
    return f"{draft.decided_by} {verb} it{when}. {_sequel(draft)}".strip()


def went_wrong(draft: Draft) -> bool:
    """It was approved, and did not do what its approver meant."""
    return draft.state in (State.FAILED, State.UNKNOWN) or draft.outcome is Effect.REJECTED


def _sequel(draft: Draft) -> str:
    match draft.state:
        case State.DENIED:
            return f"Reason: {draft.note}" if draft.note else ""
        case State.SENT if went_wrong(draft):
            return f"It was sent, but the origin turned it down: {draft.note or draft.status}"
        case State.SENT if draft.status:
            return f"It was sent, and answered {draft.status}."
        case State.SENT:
            return draft.note or ""
        case State.FAILED:
            return f"It did not go through: {draft.note}"
        case State.UNKNOWN:
            return draft.note or "It may or may not have taken effect."
        case State.EXPIRED:
            return "It expired before it was sent."
        case State.SENDING:
            return "It is being sent."
        case State.APPROVED if draft.leads and draft.retry_at:
            return "It is sent when the agent repeats its command or ends, and within five minutes."
    return _ON_ITS_WAY[draft.kind]
