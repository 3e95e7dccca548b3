"""A draft's bodies, beyond what its card shows."""

from typing import Annotated

from fastapi import Form, Query, Response

from proxy_addons.admin import contents
from proxy_addons.admin.access import SignedIn, WithBackend, pages_router
from proxy_addons.admin.contents import Side
from proxy_addons.admin.pages import View

Ordinal = Query(ge=1, le=1 << 30)

router = pages_router()


@router.get("/holds/{id}/text")
def read_page(
    backend: WithBackend,
    view: View,
    id: str,
    side: Side = "request",
    page: Annotated[int, Ordinal] = 1,
    file: Annotated[int | None, Ordinal] = None,
) -> Response:
    draft = backend.draft(id)
    return view.page("text", draft=draft, page=contents.read_page(backend, draft, side, page, file))


@router.get("/holds/{id}/body")
def download(backend: WithBackend, approver: SignedIn, id: str, side: Side = "request") -> Response:
    return contents.download(backend, approver, backend.draft(id), side)


@router.post("/holds/{id}/reveal")
def reveal(
    backend: WithBackend,
    approver: SignedIn,
    view: View,
    id: str,
    row: Annotated[str, Form()],
    side: Annotated[Side, Form()] = "request",
) -> Response:
    return view.part(
        "revealed", row=row, values=contents.reveal(backend, approver, backend.draft(id), side, row)
    )
