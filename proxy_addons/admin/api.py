"""The JSON API. The command line uses nothing else. Wherever an id goes, its first characters are enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel, ConfigDict

from proxy_addons.admin.access import Bearer, WithBackend
from proxy_addons.admin.backend import Approval, Detail, Installation
from proxy_addons.admin.previews import PAGE, WHOLE
from proxy_addons.approvals import Draft, State, Terms
from proxy_addons.approvals.approvers import DEFAULT
from proxy_addons.model.lifecycle import UNFINISHED
from proxy_addons.model.records import Escalation, Grant, KeptRefusal, Mark
from proxy_addons.store.audit import Verification

Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[int | None, Query(ge=0, lt=1 << 62, description="The `next` of the page before.")]


async def _anyone(_: Bearer) -> None:
    """Every route needs a token, whether or not it asks whose."""


async def _default_approver(approver: Bearer) -> None:
    if approver.name != DEFAULT:
        raise HTTPException(403, f"Only {DEFAULT} may add or remove approvers.")


router = APIRouter(prefix="/api", dependencies=[Depends(_anyone)])


class Page[T](BaseModel):
    items: Sequence[T]
    next: int | None = None


class _Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


class GrantTerms(_Input):
    seconds: float | None = None
    uses: int | None = None


class Denial(_Input):
    reason: str | None = None


class Resolution(_Input):
    sent: bool


class NewApprover(_Input):
    name: str


@dataclass(frozen=True)
class Token:
    token: str


@dataclass(frozen=True)
class Link:
    path: str
    console_url: str | None


def _page[T](items: Sequence[T], limit: int, cursor: Callable[[T], int]) -> Any:
    return {"items": items, "next": cursor(items[-1]) if len(items) == limit else None}


@router.get("/holds", response_model=Page[Draft])
def list_drafts(
    backend: WithBackend,
    state: Annotated[list[State] | None, Query()] = None,
    agent: str | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Any:
    """Newest first. By default, those that are not finished."""
    return _page(
        backend.store.drafts.page(state or UNFINISHED, limit, cursor, agent), limit, lambda it: it.seq
    )


@router.get("/holds/{id}")
def show_draft(backend: WithBackend, id: str, full: bool = False) -> Detail:
    """With the request and the origin's answer made readable, and credentials masked."""
    return backend.detail(backend.draft(id), WHOLE if full else PAGE)


@router.post("/holds/{id}/approve")
def approve(backend: WithBackend, approver: Bearer, id: str, grant: GrantTerms | None = None) -> Approval:
    """With `seconds` or `uses`, also opens a grant. The other is then 10 uses or one hour."""
    return backend.approve(id, approver.name, Terms.given(grant.seconds, grant.uses) if grant else None)


@router.post("/holds/{id}/deny")
def deny(backend: WithBackend, approver: Bearer, id: str, denial: Denial | None = None) -> Draft:
    """The agent is shown the reason."""
    return backend.deny(id, approver.name, denial.reason if denial else None)


@router.post("/holds/{id}/resolve")
def resolve(backend: WithBackend, approver: Bearer, id: str, resolution: Resolution) -> Draft:
    """Says whether an `unknown` draft took effect. Nothing is sent."""
    return backend.resolve(id, approver.name, resolution.sent)


@router.get("/grants", response_model=Page[Grant])
def list_grants(backend: WithBackend) -> Any:
    return {"items": backend.store.grants.live()}


@router.delete("/grants/{id}", status_code=204)
def revoke(backend: WithBackend, approver: Bearer, id: str) -> None:
    backend.revoke(id, approver.name)


@router.get("/refusals", response_model=Page[KeptRefusal])
def list_refusals(
    backend: WithBackend, agent: str | None = None, limit: Limit = 100, cursor: Cursor = None
) -> Any:
    return _page(backend.store.refusals.recent(agent, limit, cursor), limit, lambda it: it.seq)


@router.get("/escalations", response_model=Page[Escalation])
def list_escalations(backend: WithBackend) -> Any:
    return {"items": backend.store.refusals.escalations()}


@router.delete("/escalations/{id}", status_code=204)
def dismiss(backend: WithBackend, approver: Bearer, id: str) -> None:
    backend.dismiss(id, approver.name)


@router.get("/marks", response_model=Page[Mark])
def list_marks(backend: WithBackend) -> Any:
    return {"items": backend.store.marks.live()}


@router.delete("/marks/{agent}", status_code=204)
def clear_mark(backend: WithBackend, approver: Bearer, agent: str) -> None:
    backend.clear_mark(agent, approver.name)


@router.get("/approvers", response_model=Page[str])
def list_approvers(backend: WithBackend) -> Any:
    return {"items": backend.store.approvers.names()}


@router.post("/approvers", dependencies=[Depends(_default_approver)])
def add_approver(backend: WithBackend, approver: Bearer, new: NewApprover) -> Token:
    """The token is shown only this once."""
    return Token(backend.store.approvers.add(new.name, approver.name))


@router.delete("/approvers/{name}", status_code=204, dependencies=[Depends(_default_approver)])
def remove_approver(backend: WithBackend, approver: Bearer, name: str) -> None:
    backend.store.approvers.remove(name, approver.name)


@router.get("/audit", response_model=Page[dict[str, Any]])
def list_audit(backend: WithBackend, limit: Limit = 1000, cursor: Cursor = None) -> Any:
    """Oldest first."""
    return _page(backend.store.audit.entries(cursor or 0, limit), limit, lambda it: it["seq"])


@router.get("/audit/verify")
def verify_audit(backend: WithBackend, head: str | None = None) -> Verification:
    """`head` is a hash noted earlier, which must still be in the chain."""
    return backend.store.audit.verify(head)


@router.post("/links")
def open_link(backend: WithBackend, approver: Bearer) -> Link:
    """A path on the console that signs this approver in, once, within two minutes."""
    return Link(f"/login?code={backend.logins.open_link(approver)}", backend.settings().console_url)


@router.get("/gateway")
def describe(backend: WithBackend) -> Installation:
    return backend.describe()


@router.get("/openapi.json", include_in_schema=False)
def openapi(request: Request) -> Any:
    return request.app.openapi()
