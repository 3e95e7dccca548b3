"""Drafts and grants."""

from typing import Annotated

from fastapi import Query

from proxy_addons.admin.access import Bearer, WithBackend, api_router
from proxy_addons.admin.api.inputs import Input, Limit
from proxy_addons.admin.backend import Approval, Detail
from proxy_addons.admin.searching import Cursor, Page, Wanted, page_of
from proxy_addons.approvals import Conflict, Draft, State, Terms
from proxy_addons.approvals.activity import Entry
from proxy_addons.approvals.decisions import WHOLE_RUN
from proxy_addons.model.lifecycle import UNFINISHED
from proxy_addons.model.records import Grant
from proxy_addons.policy.runs import Preset
from proxy_addons.previews import Extent

router = api_router()


class GrantTerms(Input):
    seconds: float | None = None
    uses: int | None = None
    preset: Preset | None = None

    def terms(self) -> Terms | None:
        given = Terms.given(self.seconds, self.uses)
        if self.preset and given:
            raise Conflict("The preset lasts until the run ends, so give it no time or number of uses.")
        return WHOLE_RUN if self.preset else given


class Denial(Input):
    reason: str | None = None


class Resolution(Input):
    sent: bool


@router.get("/holds")
def list_drafts(
    backend: WithBackend,
    wanted: Wanted,
    state: Annotated[list[State] | None, Query()] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Draft]:
    """Newest first. By default, those that are not finished."""
    return page_of(lambda n: backend.store.lists.drafts(state or UNFINISHED, wanted, n, cursor), limit)


@router.get("/holds/{id}")
def show_draft(backend: WithBackend, id: str, full: bool = False) -> Detail:
    """With the request and the origin's answer made readable, and credentials masked."""
    return backend.detail(backend.draft(id), Extent.WHOLE if full else Extent.PAGE)


@router.get("/holds/{id}/timeline")
def show_timeline(backend: WithBackend, id: str) -> Page[Entry]:
    """The first 200 things that happened to the draft and its grant."""
    return Page(backend.store.activity.timeline(backend.draft(id).id))


@router.post("/holds/{id}/approve")
def approve(backend: WithBackend, approver: Bearer, id: str, grant: GrantTerms | None = None) -> Approval:
    """With `seconds` or `uses`, also opens a grant. The other is then 10 uses or one hour.

    With `preset`, which a draft's `offer` names, the rest of its run's routine work passes too.
    """
    return backend.approve(id, approver.name, grant.terms() if grant else None)


@router.post("/holds/{id}/deny")
def deny(backend: WithBackend, approver: Bearer, id: str, denial: Denial | None = None) -> Draft:
    """The agent is shown the reason."""
    return backend.deny(id, approver.name, denial.reason if denial else None)


@router.post("/holds/{id}/resolve")
def resolve(backend: WithBackend, approver: Bearer, id: str, resolution: Resolution) -> Draft:
    """Says whether an `unknown` draft took effect. Nothing is sent."""
    return backend.resolve(id, approver.name, resolution.sent)


@router.get("/grants")
def list_grants(backend: WithBackend) -> Page[Grant]:
    """Those in force."""
    return Page(backend.store.grants.live())


@router.delete("/grants/{id}", status_code=204)
def revoke(backend: WithBackend, approver: Bearer, id: str) -> None:
    backend.revoke(id, approver.name)
