"""A draft's bodies, beyond what its preview shows."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response

from proxy_addons.admin import contents
from proxy_addons.admin.access import Bearer, WithBackend, api_router
from proxy_addons.admin.api.inputs import Input
from proxy_addons.admin.contents import Side
from proxy_addons.previews.reading import BodyPage

Ordinal = Query(ge=1, le=1 << 30)

router = api_router()


class Masked(Input):
    row: str
    side: Side = "request"


@dataclass(frozen=True)
class Revealed:
    values: list[str]


@router.get("/holds/{id}/text")
def read_page(
    backend: WithBackend,
    id: str,
    side: Side = "request",
    page: Annotated[int, Ordinal] = 1,
    file: Annotated[int | None, Ordinal] = None,
) -> BodyPage:
    """A page of the body, or of one of an upload's `files`, with credentials masked. Both count from 1."""
    return contents.read_page(backend, backend.draft(id), side, page, file)


@router.get("/holds/{id}/body")
def download(backend: WithBackend, approver: Bearer, id: str, side: Side = "request") -> Response:
    """The whole body, with nothing masked. The audit record says who fetched it."""
    return contents.download(backend, approver, backend.draft(id), side)


@router.post("/holds/{id}/reveal")
def reveal(backend: WithBackend, approver: Bearer, id: str, masked: Masked) -> Revealed:
    """The values of a row that the preview lists as `masked`. The audit record says who saw them."""
    return Revealed(contents.reveal(backend, approver, backend.draft(id), masked.side, masked.row))
