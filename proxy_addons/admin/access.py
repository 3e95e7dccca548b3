"""Who may use the API and the console."""

import hmac
from typing import Annotated
from urllib.parse import quote, urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from proxy_addons.admin.backend import Backend
from proxy_addons.approvals.approvers import Approver
from proxy_addons.policy.hosts import as_address

COOKIE = "holdgate_session"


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


def _session(backend: WithBackend, request: Request) -> Approver:
    if approver := backend.logins.by_session(request.cookies.get(COOKIE, "")):
        return approver
    back = request.url.path if request.method == "GET" else "/"
    raise HTTPException(303, "Sign in first.", {"Location": f"/login?next={quote(back)}"})


def csrf_token(backend: Backend, request: Request) -> str:
    return backend.store.cipher.digest("csrf", request.cookies.get(COOKIE, ""))


async def check_csrf(backend: WithBackend, request: Request) -> None:
    if request.method == "POST":
        given = str((await request.form()).get("csrf"))
        if not hmac.compare_digest(given.encode(), csrf_token(backend, request).encode()):
            raise HTTPException(403, "This form is out of date. Reload the page.")


Bearer = Annotated[Approver, Depends(_bearer)]
SignedIn = Annotated[Approver, Depends(_session)]
