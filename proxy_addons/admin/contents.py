"""What a preview leaves out. Reading past a mask goes on the record, and takes the right to decide."""

from typing import Literal

from fastapi import HTTPException, Response
from fastapi.responses import StreamingResponse

from proxy_addons.admin.backend import Backend
from proxy_addons.approvals import Draft
from proxy_addons.approvals.approvers import Approver
from proxy_addons.formats.content import Unreadable
from proxy_addons.model.request import Request
from proxy_addons.previews.reading import BodyPage, page_of, revealed
from proxy_addons.services.asking import content_of

type Side = Literal["request", "answer"]


def read_page(backend: Backend, draft: Draft, side: Side, number: int, file: int | None) -> BodyPage:
    try:
        page = page_of(_message(backend, draft, side), backend.redact, number, file)
    except Unreadable as error:
        raise HTTPException(422, f"The body can't be read: {error}. Download it instead.") from None
    if not page:
        raise HTTPException(404, "It has no such page or file.")
    return page


def download(backend: Backend, approver: Approver, draft: Draft, side: Side) -> Response:
    """The bytes as they are sent, with nothing masked."""
    body = _message(backend, draft, side).body
    _record(backend, approver, draft, "downloaded", f"the {side}'s body")
    headers = {
        "Content-Disposition": f'attachment; filename="{draft.id}-{side}.bin"',
        "Content-Length": str(body.size),
    }
    return StreamingResponse(body.chunks(), headers=headers, media_type="application/octet-stream")


def reveal(backend: Backend, approver: Approver, draft: Draft, side: Side, row: str) -> list[str]:
    leaks = backend.config().judge.leaks
    if not (values := revealed(_message(backend, draft, side), leaks.redact, leaks.redact_own, row)):
        raise HTTPException(
            404, "It has no such row. Give a name like headers.Authorization or fields.token."
        )
    _record(backend, approver, draft, "revealed", f"{row[:200]} of the {side}")
    return values


def _message(backend: Backend, draft: Draft, side: Side) -> Request:
    vault = backend.store.vault
    if side == "request" and (request := vault.request(draft.id)):
        return request
    if side == "answer" and (answer := vault.answer(draft.id)):
        return content_of(answer).request
    raise HTTPException(404, f"The draft's {side} is not kept.")


def _record(backend: Backend, approver: Approver, draft: Draft, event: str, what: str) -> None:
    if approver.bar:
        raise HTTPException(403, approver.bar)
    with backend.store.database.writing() as connection:
        facts = {"hold": draft.id, "agent": draft.agent, "summary": draft.summary}
        backend.store.audit.append(connection, event, **facts, by=approver.name, note=what)
