"""What an agent is told about its draft."""

from proxy_addons.model.lifecycle import Kind, State
from proxy_addons.model.records import Draft
from proxy_addons.model.verdict import HELD_PREFIX, Outcome, Reason, Verdict, fail, refuse
from proxy_addons.store.rows import timestamp

_NEXT = {
    Kind.REQUEST: "Once a person approves, the gateway sends it. Repeat the request to get the answer.",
    Kind.RETRY: "Once a person approves it, run the same command again.",
    Kind.TOOL: "Once a person approves, repeat the call to get its result.",
}


def draft_verdict(draft: Draft) -> Verdict:
    """For a draft that has no answer to give."""
    subject = f"Draft {draft.id} ({draft.summary})"
    match draft.state:
        case State.HELD:
            return Verdict(Outcome.HELD, Reason.HELD, _held(draft))
        case State.DENIED:
            reason = f": {draft.note}" if draft.note else ""
            reason += "" if reason.endswith((".", "!", "?")) else "."
            return refuse(Reason.DENIED, f"A person denied draft {draft.id}{reason} Do not try another way.")
        case State.UNKNOWN:
            advice = "It is refused until a person has checked. Ask the user."
            return refuse(Reason.OUTCOME_UNKNOWN, f"{subject} may or may not have taken effect. {advice}")
        case State.APPROVED if not draft.note:
            waits = f"{subject} is approved, and waits its turn to be sent."
            return Verdict(Outcome.HELD, Reason.HELD, f"{waits} Repeat the request to get the answer.")
        case State.APPROVED:
            advice = "It stays approved, and the gateway will try again."
            return fail(Reason.SECRET_UNAVAILABLE, f"{subject} has not been sent yet. {draft.note} {advice}")
        case State.EXPIRED if draft.note and not draft.decided_by:
            return refuse(Reason.DENIED, f"{subject} was not sent. {draft.note}")
        case State.EXPIRED:
            return refuse(Reason.DENIED, f"{subject} expired and was not sent. Repeat it to ask again.")
    return fail(Reason.CONNECT, f"{subject} was approved but not sent: {draft.note} Repeat it to ask again.")


def _held(draft: Draft) -> str:
    earlier = (
        f" The same was already sent at {timestamp(draft.earlier_sent_at)}." if draft.earlier_sent_at else ""
    )
    return (
        f"{HELD_PREFIX}{draft.summary}. {draft.why} It has not happened yet.{earlier} "
        f"{_NEXT[draft.kind_for_agent]} Carry on with other work. To wait for the outcome, run "
        f"`holdgate wait {draft.id}`, or add ?wait=60 to the URL. "
        f"Status: http://holdgate.internal/holds/{draft.id}"
    )
