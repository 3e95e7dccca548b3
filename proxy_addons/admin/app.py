"""Puts the admin port's routes together, with the headers and errors that they share."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from proxy_addons.admin import api, console, slack
from proxy_addons.admin.access import WithoutKey
from proxy_addons.admin.backend import Backend
from proxy_addons.admin.pages import render
from proxy_addons.approvals import Conflict, Forbidden
from proxy_addons.store.database import StoreUnavailable

LARGEST_BODY = 1 << 20

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUS: dict[type[Exception], int] = {Conflict: 409, Forbidden: 403, StoreUnavailable: 503}


def create_app(backend: Backend) -> ASGIApp:
    app = FastAPI(title="Holdgate", version="1", openapi_url=None)
    app.state.backend = backend

    @app.get("/healthz", include_in_schema=False)
    async def alive() -> Response:
        return PlainTextResponse("ok\n")

    @app.get("/readyz", include_in_schema=False)
    async def ready() -> Response:
        """Not the store's health: reads go on without it."""
        return PlainTextResponse(*(("ok\n", 200) if backend.ready() else ("not ready\n", 503)))

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(backend.metrics(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    for router in (*api.ROUTERS, *console.ROUTERS, slack.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(WithoutKey, lambda *_: HTMLResponse(render("shell")))
    app.add_exception_handler(RequestValidationError, _explain_input)
    for kind in (*_STATUS, HTTPException):
        app.add_exception_handler(kind, _explain)
    return _Hardened(app)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    else:
        status, message, headers = _STATUS[type(error)], str(error), None
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status, headers)
    return HTMLResponse(render("problem", message=message), status, headers)


async def _explain_input(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    if request.url.path.startswith("/api/"):
        return await request_validation_exception_handler(request, error)
    message = " ".join(f"{mistake['loc'][-1]}: {mistake['msg']}." for mistake in error.errors())
    return _explain(request, HTTPException(422, message))


class _Hardened:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > LARGEST_BODY:
                raise HTTPException(413, "The request is over 1 MiB.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, bounded, with_headers)
