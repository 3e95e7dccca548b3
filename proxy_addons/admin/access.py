"""Who may use the API and the console.

A browser sends a cookie to every port of a host, so an agent's own web server may be handed the session's.
The console therefore also wants the session's key. The page's script keeps that in the browser's storage,
which other ports can't read, and sends it as a header, which other sites can't.
"""

import hmac
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from proxy_addons.admin.backend import Backend
from proxy_addons.approvals import Forbidden
from proxy_addons.approvals.approvers import Approver
from proxy_addons.policy.hosts import as_address

COOKIE = "holdgate_session"
KEY = "Holdgate-Key"


class WithoutKey(Exception):
    """A browser has opened a page by itself. It gets an empty one, whose script asks again with the key."""


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


WithBackend = Annotated[Backend, Depends(_backend)]


def _bearer(
    backend: WithBackend,
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> Approver:
    if not (approver := given and backend.store.approvers.by_token(given.credentials)):
        raise HTTPException(401, "This needs an approver's token.", {"WWW-Authenticate": "Bearer"})
    return approver


def _session(backend: WithBackend, request: Request) -> Approver:
    if request.method == "GET" and KEY not in request.headers:
        raise WithoutKey
    session, key = request.cookies.get(COOKIE, ""), request.headers.get(KEY, "")
    has_key = hmac.compare_digest(key.encode(), backend.logins.key_of(session).encode())
    if approver := has_key and backend.logins.by_session(session):
        return approver
    raise HTTPException(401, "Sign in first.")


Bearer = Annotated[Approver, Depends(_bearer)]
SignedIn = Annotated[Approver, Depends(_session)]


async def check_origin(backend: WithBackend, request: Request) -> None:
    """Another site's name that resolves here (DNS rebinding) is refused, and so is a form on another site."""
    public = urlsplit(backend.settings().console_url or "")
    host = request.url.hostname or ""
    if not (host in ("localhost", public.hostname) or as_address(host)):
        raise HTTPException(421, "The console does not answer to this name. Set approvals.console_url to it.")
    origin = request.headers.get("origin")
    ours = filter(None, (request.url.netloc, public.netloc))
    if request.method == "POST" and origin and urlsplit(origin).netloc not in ours:
        raise HTTPException(403, "This form was sent from another site.")


def check_role(approver: Approver, request: Request) -> None:
    """Any method but GET changes something, so no route can forget the read-only role."""
    if request.method != "GET" and approver.bar:
        raise Forbidden(approver.bar)


def api_router() -> APIRouter:
    """Each route needs a token, whether or not it asks whose."""

    async def allowed(approver: Bearer, request: Request) -> None:
        check_role(approver, request)

    return APIRouter(prefix="/api", dependencies=[Depends(allowed)])


def pages_router() -> APIRouter:
    """For the console's pages and forms. Each needs a session, whether or not it asks whose."""

    async def allowed(approver: SignedIn, request: Request) -> None:
        check_role(approver, request)

    return APIRouter(include_in_schema=False, dependencies=[Depends(check_origin), Depends(allowed)])
