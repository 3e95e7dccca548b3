"""Approvers, and links that sign them in."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from pydantic import Field, StringConstraints

from proxy_addons.admin.access import Bearer, WithBackend, api_router
from proxy_addons.admin.api.inputs import Input
from proxy_addons.admin.searching import Page
from proxy_addons.approvals.approvers import DEFAULT, Role

Group = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]

router = api_router()
for_viewers_too = APIRouter(prefix="/api")


async def _admin(approver: Bearer) -> None:
    if not approver.is_admin:
        raise HTTPException(403, f"Only {DEFAULT} may add, change or remove approvers.")


class NewRole(Input):
    groups: list[Group] = Field(default_factory=list, max_length=100)
    read_only: bool = False

    @property
    def role(self) -> Role:
        return Role(tuple(sorted(set(self.groups))), self.read_only)


class NewApprover(NewRole):
    name: str


@dataclass(frozen=True)
class Person:
    name: str
    groups: tuple[str, ...]
    read_only: bool
    single_sign_on: bool


@dataclass(frozen=True)
class Token:
    token: str


@dataclass(frozen=True)
class Link:
    path: str
    console_url: str | None


@router.get("/approvers")
def list_approvers(backend: WithBackend) -> Page[Person]:
    everyone = backend.store.approvers.everyone()
    return Page(
        [Person(it.name, it.role.groups, it.role.read_only, bool(it.vouched_until)) for it in everyone]
    )


@router.post("/approvers", dependencies=[Depends(_admin)])
def add_approver(backend: WithBackend, approver: Bearer, new: NewApprover) -> Token:
    """The token is shown only this once."""
    return Token(backend.store.approvers.add(new.name, approver.name, new.role))


@router.put("/approvers/{name}", status_code=204, dependencies=[Depends(_admin)])
def change_approver(backend: WithBackend, approver: Bearer, name: str, new: NewRole) -> None:
    """Replaces their groups and role. If that takes anything away, their grants end."""
    backend.store.approvers.change(name, approver.name, new.role)


@router.delete("/approvers/{name}", status_code=204, dependencies=[Depends(_admin)])
def remove_approver(backend: WithBackend, approver: Bearer, name: str) -> None:
    backend.store.approvers.remove(name, approver.name)


@for_viewers_too.post("/links")
def open_link(backend: WithBackend, approver: Bearer) -> Link:
    """A path on the console that signs this approver in, once, within two minutes."""
    return Link(f"/login?code={backend.logins.open_link(approver)}", backend.settings().console_url)
