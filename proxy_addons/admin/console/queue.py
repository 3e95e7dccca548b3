"""The queue, and a draft's own page."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import PlainTextResponse

from proxy_addons.admin.access import SignedIn, WithBackend, pages_router
from proxy_addons.admin.console.choices import choices_for
from proxy_addons.admin.pages import View
from proxy_addons.admin.searching import Cursor, Search, page_of
from proxy_addons.approvals import State
from proxy_addons.previews import Extent

ROWS = 50
CROWD, CROWD_AMONG = 10, 5000
"""This many like drafts from one agent, among the newest, raise the alarm."""
MISHAP_SECONDS = 3 * 86400

router = pages_router()


@router.get("/pulse")
def pulse(backend: WithBackend) -> Response:
    return PlainTextResponse(backend.store.pulse())


@router.get("/")
def queue(
    backend: WithBackend, approver: SignedIn, view: View, wanted: Search, cursor: Cursor = None
) -> Response:
    store = backend.store
    held = page_of(lambda n: store.lists.drafts([State.HELD], wanted, n, cursor), ROWS)
    unknown = [] if cursor else store.lists.drafts([State.UNKNOWN], wanted, ROWS)
    return view.page(
        "queue",
        crowds=store.drafts.crowds(CROWD, CROWD_AMONG),
        marks=store.marks.live(),
        escalations=store.refusals.escalations(),
        mishaps=store.lists.mishaps(MISHAP_SECONDS, 10),
        agents=store.lists.waiting(ROWS),
        cards=[
            (backend.contents(choices.draft, Extent.GLANCE), choices)
            for choices in choices_for(backend, approver, [*unknown, *held.items])
        ],
        page=held,
    )


@router.get("/holds/{id}")
def draft(backend: WithBackend, approver: SignedIn, view: View, id: str, full: bool = False) -> Response:
    draft = backend.draft(id)
    return view.page(
        "draft",
        detail=backend.contents(draft, Extent.WHOLE if full else Extent.PAGE),
        choices=choices_for(backend, approver, [draft])[0],
        timeline=backend.store.activity.timeline(draft.id),
        full=full,
    )


@router.get("/decisions")
def decisions(
    backend: WithBackend, approver: SignedIn, view: View, id: Annotated[list[str], Query(max_length=300)]
) -> Response:
    """The foot of each card that a page shows, so that it can be kept true without moving anything."""
    drafts = [draft for each in id for draft in backend.store.drafts.starting_with(each)[:1]]
    return view.part("decided", feet=choices_for(backend, approver, drafts))
