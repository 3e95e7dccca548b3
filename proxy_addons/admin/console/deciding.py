"""The console's forms. Each answers with the parts of the page that it changed, and a line on what it did."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from fastapi import Form, HTTPException, Response

from proxy_addons.admin.access import SignedIn, WithBackend, pages_router
from proxy_addons.admin.backend import Backend
from proxy_addons.admin.console.choices import choices_for
from proxy_addons.admin.console.queue import CROWD_AMONG
from proxy_addons.admin.pages import View
from proxy_addons.approvals import Conflict, Draft, State, Terms
from proxy_addons.approvals.decisions import WHOLE_RUN
from proxy_addons.policy.values import parse_duration

Text = Annotated[str, Form()]
type Action = Literal["approve", "grant", "preset", "deny", "sent", "unsent"]

_DONE = {
    "approve": "Approved",
    "grant": "Approved",
    "preset": "Approved",
    "deny": "Denied",
    "sent": "Resolved",
    "unsent": "Resolved",
}

router = pages_router()


@router.post("/decide")
def decide(
    backend: WithBackend,
    approver: SignedIn,
    view: View,
    verb: Annotated[Action, Form()],
    ids: Annotated[list[str], Form(alias="draft", default_factory=list, max_length=300)],
    reason: Text = "",
    duration: Text = "",
    uses: Text = "",
    confirmed: Annotated[bool, Form()] = False,
) -> Response:
    """An approval is first shown back to its giver, unless it is a click on one draft's own button."""
    if not (drafts := [backend.draft(each) for each in dict.fromkeys(ids)]):
        raise HTTPException(422, "No draft is selected, so nothing was decided. Tick one or more first.")
    terms = _terms(duration, uses) if verb == "grant" else WHOLE_RUN if verb == "preset" else None
    name = approver.name
    if verb in ("approve", "grant", "preset") and not confirmed:
        return view.part("confirm", drafts=drafts, verb=verb, terms=terms)
    acts: dict[Action, Callable[[str], object]] = {
        "approve": lambda it: backend.approve(it, name, None),
        "grant": lambda it: backend.approve(it, name, terms),
        "preset": lambda it: backend.approve(it, name, terms),
        "deny": lambda it: backend.deny(it, name, reason),
        "sent": lambda it: backend.resolve(it, name, True),
        "unsent": lambda it: backend.resolve(it, name, False),
    }
    problems = _each(acts[verb], drafts)
    feet = choices_for(backend, approver, [backend.draft(draft.id) for draft in drafts])
    said = _report(_DONE[verb], [it.draft for it in feet], problems)
    return view.part("decided", feet=feet, said=said, wrong=bool(problems))


@router.post("/deny-crowd")
def deny_crowd(
    backend: WithBackend,
    approver: SignedIn,
    view: View,
    agent: Text,
    kind: Text,
    newest: Annotated[int, Form(ge=0, lt=1 << 62)],
    reason: Text = "",
) -> Response:
    """Only drafts that the alarm counted. There is no such button for approving."""
    held = backend.store.drafts.page([State.HELD], CROWD_AMONG, newest + 1, agent)
    crowd = [draft for draft in held if kind == (draft.rule or draft.operation)]
    problems = _each(lambda it: backend.deny(it, approver.name, reason), crowd)
    said = f"Denied {len(crowd) - len(problems):,} drafts. {next(iter(problems), '')}"
    return view.part("decided", said=said, wrong=bool(problems), reload=True)


def _clearing(path: str, act: Callable[[Backend, str, str], None], said: str) -> None:
    """A form that takes one thing off a page."""

    @router.post(path)
    def clear(backend: WithBackend, approver: SignedIn, view: View, subject: Text) -> Response:
        act(backend, subject, approver.name)
        return view.part("decided", said=said, reload=True)


_clearing("/revoke", Backend.revoke, "The grant is revoked.")
_clearing("/dismiss", Backend.dismiss, "Dismissed.")
_clearing("/take-note", Backend.take_note, "Dismissed. It stays in History.")
_clearing("/clear-mark", Backend.clear_mark, "The mark is cleared.")


def _each(act: Callable[[str], object], drafts: Sequence[Draft]) -> list[str]:
    """Why it could not be done, for each draft where it could not."""
    problems = []
    for draft in drafts:
        try:
            act(draft.id)
        except Conflict as conflict:
            problems.append(str(conflict))
    return problems


def _report(done: str, drafts: Sequence[Draft], problems: Sequence[str]) -> str:
    if len(drafts) == 1:
        waits = " It needs another approval." if drafts[0].state is State.HELD else ""
        return problems[0] if problems else f"{done}: {drafts[0].summary}.{waits}"
    left = f" The other {len(problems):,} could not be. {problems[0]}" if problems else ""
    return f"{done} {len(drafts) - len(problems):,} drafts.{left}"


def _terms(duration: str, uses: str) -> Terms | None:
    if not (duration.strip() and uses.strip().isdecimal() and len(uses) < 10):
        raise HTTPException(
            422, "Nothing was approved. Say how long the grant lasts, and its number of uses."
        )
    try:
        return Terms.given(parse_duration(duration), int(uses))
    except ValueError as error:
        raise HTTPException(422, f"Nothing was approved: {error}") from None
