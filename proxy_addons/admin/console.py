"""The console's pages and forms. All of it works without JavaScript, which adds keys and live updates."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse

from proxy_addons.admin.access import COOKIE, SignedIn, WithBackend, check_csrf, check_origin, csrf_token
from proxy_addons.admin.api import Cursor
from proxy_addons.admin.backend import Backend, Detail
from proxy_addons.admin.logins import SESSION_SECONDS
from proxy_addons.admin.pages import render
from proxy_addons.admin.previews import GLANCE, PAGE, WHOLE
from proxy_addons.approvals import Conflict, Draft, State, Terms
from proxy_addons.approvals.approvers import Approver
from proxy_addons.policy.values import parse_duration

ROWS = 50
CROWD, CROWD_AMONG = 10, 5000
"""This many like drafts from one agent, among the newest, raise the alarm."""
LIGHT_BODY = 1 << 20

Text = Annotated[str, Form()]
Back = Annotated[str, Form(alias="next")]


async def _signed_in(_: SignedIn) -> None:
    """Every page needs a session, whether or not it asks whose."""


door = APIRouter(include_in_schema=False, dependencies=[Depends(check_origin)])
router = APIRouter(
    include_in_schema=False, dependencies=[Depends(check_origin), Depends(_signed_in), Depends(check_csrf)]
)


async def _page_maker(backend: WithBackend, approver: SignedIn, request: Request) -> Callable[..., Response]:
    def page(name: str, values: Callable[[], Mapping[str, object]]) -> Response:
        pulse = backend.store.pulse()  # first, so that a change while the page is made is not missed
        shared = {"approver": approver.name, "csrf": csrf_token(backend, request), "here": request.url.path}
        counts = backend.store.drafts.stats().counts
        return HTMLResponse(render(name, pulse=pulse, held=counts[State.HELD], **shared, **values()))

    return page


Page = Annotated[Callable[[str, Callable[[], Mapping[str, object]]], Response], Depends(_page_maker)]


def problem(request: Request, status: int, message: str, headers: Mapping[str, str] | None) -> Response:
    return HTMLResponse(render("problem", message=message), status, headers)


@door.get("/login")
def login_page(backend: WithBackend, code: str | None = None, next: str = "/") -> Response:
    if code is None:
        return HTMLResponse(render("login", next=next))
    return _enter(backend, backend.logins.by_link(code), next, "That link is used up or too old.")


@door.post("/login")
def login(backend: WithBackend, token: Text = "", back: Back = "/") -> Response:
    return _enter(backend, backend.store.approvers.by_token(token), back, "No approver has that token.")


@router.post("/logout")
def logout(backend: WithBackend, request: Request) -> Response:
    backend.logins.close_session(request.cookies[COOKIE])
    return _go("/login")


@router.get("/pulse")
def pulse(backend: WithBackend) -> Response:
    return PlainTextResponse(backend.store.pulse())


@router.get("/")
def queue(backend: WithBackend, page: Page, cursor: Cursor = None, agent: str | None = None) -> Response:
    store = backend.store
    return page(
        "queue",
        lambda: {
            "crowds": store.drafts.crowds(CROWD, CROWD_AMONG),
            "marks": store.marks.live(),
            "escalations": store.refusals.escalations(),
            "unknown": store.drafts.page([State.UNKNOWN], ROWS),
            "details": [_glance(backend, it) for it in store.drafts.page([State.HELD], ROWS, cursor, agent)],
            "agent": agent,
            "rows": ROWS,
        },
    )


@router.get("/holds/{id}")
def draft(backend: WithBackend, page: Page, id: str, full: bool = False) -> Response:
    return page(
        "draft", lambda: {"detail": backend.detail(backend.draft(id), WHOLE if full else PAGE), "full": full}
    )


@router.get("/history")
def history(backend: WithBackend, page: Page, cursor: Cursor = None) -> Response:
    decided = set(State) - {State.HELD}
    return page("history", lambda: {"drafts": backend.store.drafts.page(decided, ROWS, cursor), "rows": ROWS})


@router.get("/refusals")
def refusals(backend: WithBackend, page: Page, cursor: Cursor = None) -> Response:
    return page(
        "refusals", lambda: {"refusals": backend.store.refusals.recent(None, ROWS, cursor), "rows": ROWS}
    )


@router.get("/grants")
def grants(backend: WithBackend, page: Page) -> Response:
    return page("grants", lambda: {"grants": backend.store.grants.live()})


@router.post("/decide")
def decide(
    backend: WithBackend,
    approver: SignedIn,
    action: Annotated[Literal["approve", "grant", "deny", "sent", "unsent"], Form()],
    ids: Annotated[list[str], Form(alias="id", default_factory=list)],
    reason: Text = "",
    duration: Text = "1h",
    uses: Annotated[int, Form()] = 5,
    back: Back = "/",
) -> Response:
    terms = _terms(duration, uses) if action == "grant" else None
    act: Callable[[str], object] = {
        "approve": lambda it: backend.approve(it, approver.name, None),
        "grant": lambda it: backend.approve(it, approver.name, terms),
        "deny": lambda it: backend.deny(it, approver.name, reason),
        "sent": lambda it: backend.resolve(it, approver.name, True),
        "unsent": lambda it: backend.resolve(it, approver.name, False),
    }[action]
    conflicts = []
    for draft_id in ids:
        try:
            act(draft_id)
        except Conflict as conflict:
            conflicts.append(str(conflict))
    if conflicts:
        raise Conflict(f"{len(ids) - len(conflicts)} of {len(ids)} went through. {' '.join(conflicts)}")
    return _go(back)


@router.post("/deny-crowd")
def deny_crowd(
    backend: WithBackend,
    approver: SignedIn,
    agent: Text,
    name: Text,
    newest: Annotated[int, Form()],
    reason: Text = "",
) -> Response:
    """Only drafts that the alarm counted. There is no such button for approving."""
    for held in backend.store.drafts.page([State.HELD], CROWD_AMONG, newest + 1, agent):
        if name == (held.rule or held.operation):
            with suppress(Conflict):
                backend.deny(held.id, approver.name, reason)
    return _go("/")


@router.post("/revoke")
def revoke(backend: WithBackend, approver: SignedIn, id: Text) -> Response:
    backend.revoke(id, approver.name)
    return _go("/grants")


@router.post("/dismiss")
def dismiss(backend: WithBackend, approver: SignedIn, id: Text) -> Response:
    backend.dismiss(id, approver.name)
    return _go("/")


@router.post("/clear-mark")
def clear_mark(backend: WithBackend, approver: SignedIn, agent: Text) -> Response:
    backend.clear_mark(agent, approver.name)
    return _go("/")


def _glance(backend: Backend, held: Draft) -> Detail:
    if held.size > LIGHT_BODY:
        return Detail(held, backend.store.marks.behind(held.id), None, None)
    return backend.detail(held, GLANCE)


def _terms(duration: str, uses: int) -> Terms | None:
    try:
        return Terms.given(parse_duration(duration), uses)
    except ValueError as error:
        raise HTTPException(422, str(error)) from None


def _enter(backend: Backend, approver: Approver | None, back: str, otherwise: str) -> Response:
    if not approver:
        return HTMLResponse(render("login", next=back, problem=otherwise), 401)
    response = _go(back)
    secure = urlsplit(backend.settings().console_url or "").scheme == "https"
    session = backend.logins.open_session(approver)
    response.set_cookie(COOKIE, session, SESSION_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response


def _go(path: str) -> Response:
    on_this_site = path.startswith("/") and path.replace("/", "").isalnum() and "//" not in path
    return RedirectResponse(path if on_this_site else "/", 303)
