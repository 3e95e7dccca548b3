"""What agents have done and run into, and the audit record."""

from typing import Annotated, Any

from fastapi import Query

from proxy_addons.admin.access import Bearer, WithBackend, api_router
from proxy_addons.admin.api.inputs import Limit
from proxy_addons.admin.searching import Cursor, Page, Search, Wanted, page_of
from proxy_addons.approvals.activity import Entry, HostRead
from proxy_addons.model.records import Escalation, KeptRefusal, Mark
from proxy_addons.store.audit import LATEST, Verification

router = api_router()


@router.get("/activity")
def list_writes(
    backend: WithBackend, wanted: Search, limit: Limit = 100, cursor: Cursor = None
) -> Page[Entry]:
    """Every write, whatever became of it. Newest first."""
    return page_of(lambda n: backend.store.activity.requests(wanted, n, cursor), limit)


@router.get("/reads")
def list_hosts_read(backend: WithBackend, wanted: Wanted, limit: Limit = 1000) -> Page[HostRead]:
    """The hosts that were read most."""
    return Page(backend.store.activity.hosts_read(wanted, limit))


@router.get("/refusals")
def list_refusals(
    backend: WithBackend, wanted: Search, limit: Limit = 100, cursor: Cursor = None
) -> Page[KeptRefusal]:
    """A refusal's `state` is its reason."""
    return page_of(lambda n: backend.store.lists.refusals(wanted, n, cursor), limit)


@router.get("/escalations")
def list_escalations(backend: WithBackend) -> Page[Escalation]:
    return Page(backend.store.refusals.escalations())


@router.delete("/escalations/{id}", status_code=204)
def dismiss(backend: WithBackend, approver: Bearer, id: str) -> None:
    backend.dismiss(id, approver.name)


@router.get("/marks")
def list_marks(backend: WithBackend) -> Page[Mark]:
    return Page(backend.store.marks.live())


@router.delete("/marks/{agent:path}", status_code=204)
def clear_mark(backend: WithBackend, approver: Bearer, agent: str) -> None:
    backend.clear_mark(agent, approver.name)


@router.get("/audit")
def list_audit(
    backend: WithBackend,
    limit: Limit = 1000,
    cursor: Cursor = None,
    since: Annotated[float | None, Query(ge=0, le=LATEST)] = None,
) -> Page[dict[str, Any]]:
    """Oldest first. `since` is in seconds since the epoch."""
    record = backend.store.audit
    after = cursor or (record.last_before(since) if since else 0)
    return page_of(lambda n: record.entries(after, n), limit, lambda it: it["seq"])


@router.get("/audit/verify")
def verify_audit(backend: WithBackend, head: str | None = None) -> Verification:
    """`head` is a hash noted earlier, which must still be in the chain."""
    return backend.store.audit.verify(head)
