"""Signing in, by link, token or OpenID Connect, and signing out."""

import asyncio
import json
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from proxy_addons.admin.access import COOKIE, SignedIn, WithBackend, check_origin
from proxy_addons.admin.backend import Backend
from proxy_addons.admin.logins import SESSION_SECONDS
from proxy_addons.admin.pages import render
from proxy_addons.approvals import Conflict
from proxy_addons.approvals.approvers import Approver
from proxy_addons.notify.trust import trusting
from proxy_addons.store.database import StoreUnavailable

if TYPE_CHECKING:
    from proxy_addons.admin.oidc import Person, Provider

CALLBACK = "/login/oidc/callback"
ATTEMPT = "holdgate_attempt"
"""The cookie that ties the provider's answer to the browser that asked for it."""
ATTEMPT_SECONDS = 600

router = APIRouter(include_in_schema=False, dependencies=[Depends(check_origin)])


@router.get("/login")
def login_page(
    backend: WithBackend, request: Request, code: str | None = None, next: str = "/", undecided: bool = False
) -> Response:
    if code is None:
        ended = "Your session had ended, so nothing was decided. Sign in to go back and decide again."
        return _form(backend, next, ended if undecided else None, 200)
    if approver := backend.logins.by_link(code):
        return _enter(backend, request, approver, next)
    if backend.logins.by_session(request.cookies.get(COOKIE, "")):
        return RedirectResponse(_on_this_site(next), 303)
    return _form(backend, next, "That link is used up or too old.")


@router.post("/login")
def login(
    backend: WithBackend,
    request: Request,
    token: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    approver = backend.store.approvers.by_token(token)
    return (
        _enter(backend, request, approver, next)
        if approver
        else _form(backend, next, "No approver has that token.")
    )


@router.get("/login/oidc")
async def go_to_provider(backend: WithBackend, request: Request, next: str = "/") -> Response:
    provider = await asyncio.to_thread(_provider, backend, request)
    try:
        url, attempt = await provider.begin(ATTEMPT_SECONDS)
    except Conflict as problem:
        return _form(backend, next, str(problem), 502)
    response = RedirectResponse(url, 303)
    sealed = backend.store.cipher.seal(ATTEMPT, json.dumps(attempt | {"next": _on_this_site(next)}).encode())
    _set_cookie(backend, request, response, ATTEMPT, sealed.hex(), ATTEMPT_SECONDS)
    return response


@router.get(CALLBACK)
async def come_back(backend: WithBackend, request: Request) -> Response:
    attempt = {"next": "/"}
    with suppress(ValueError, StoreUnavailable):
        attempt = json.loads(
            backend.store.cipher.open(ATTEMPT, bytes.fromhex(request.cookies.get(ATTEMPT, "")))
        )
    provider = await asyncio.to_thread(_provider, backend, request)
    try:
        person = await provider.finish(attempt, request.query_params)
        response = await asyncio.to_thread(_admit, backend, request, person, attempt["next"])
    except Conflict as problem:
        response = _form(backend, attempt["next"], str(problem))
    response.delete_cookie(ATTEMPT)
    return response


@router.post("/logout", status_code=204)
def logout(backend: WithBackend, _: SignedIn, request: Request, response: Response) -> None:
    backend.logins.close_session(request.cookies[COOKIE])
    response.delete_cookie(COOKIE)


def _provider(backend: Backend, request: Request) -> "Provider":
    from proxy_addons.admin.oidc import Provider  # Authlib is large, and most gateways do without it

    config = backend.config()
    settings = config.policy.approvals
    if not settings.oidc:
        raise HTTPException(404, "Single sign-on is not set up. See approvals.oidc.")
    trust = trusting(config.policy.network.upstream_ca)
    return Provider(settings.oidc, config.oidc_secret, _console_url(backend, request) + CALLBACK, trust)


def _admit(backend: Backend, request: Request, person: "Person", next: str) -> Response:
    if approver := backend.store.approvers.vouch(person.subject, person.name, person.role):
        return _enter(backend, request, approver, next)
    return _form(backend, next, f"{person.name} is in none of the groups that may use this console.", 403)


def _form(backend: Backend, next: str, problem: str | None, status: int = 401) -> Response:
    page = render("login", next=_on_this_site(next), problem=problem, oidc=backend.settings().oidc)
    return HTMLResponse(page, status)


def _enter(backend: Backend, request: Request, approver: Approver, next: str) -> Response:
    """The only answer that holds the session's key."""
    session = backend.logins.open_session(approver)
    response = HTMLResponse(render("shell", key=backend.logins.key_of(session), next=_on_this_site(next)))
    _set_cookie(backend, request, response, COOKIE, session, SESSION_SECONDS)
    return response


def _set_cookie(
    backend: Backend, request: Request, response: Response, name: str, value: str, seconds: int
) -> None:
    secure = _console_url(backend, request).startswith("https:")
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=secure)


def _console_url(backend: Backend, request: Request) -> str:
    return (backend.settings().console_url or str(request.base_url)).rstrip("/")


def _on_this_site(path: str) -> str:
    ours = re.fullmatch(r"/((?!login)\w[\w/]*)?(\?[\w=&%+.~*-]*)?", path, re.ASCII)
    return path if ours and len(path) < 1000 else "/"
