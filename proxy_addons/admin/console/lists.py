"""The pages that say what happened."""

from fastapi import Response

from proxy_addons.admin.access import WithBackend, pages_router
from proxy_addons.admin.console.queue import ROWS
from proxy_addons.admin.pages import View
from proxy_addons.admin.searching import Cursor, Search, page_of

AGENTS, HOSTS = 50, 200

router = pages_router()


@router.get("/activity")
def activity(backend: WithBackend, view: View, wanted: Search, cursor: Cursor = None) -> Response:
    record = backend.store.activity
    return view.page(
        "activity",
        page=page_of(lambda n: record.of_agents(wanted, n, cursor), ROWS),
        hosts=record.hosts_read(wanted, HOSTS),
        agents=record.agents(AGENTS),
    )


@router.get("/history")
def history(backend: WithBackend, view: View, wanted: Search, cursor: Cursor = None) -> Response:
    page = page_of(lambda n: backend.store.lists.decided(wanted, n, cursor), ROWS)
    return view.page("history", page=page, agents=backend.store.activity.agents(AGENTS))


@router.get("/refusals")
def refusals(backend: WithBackend, view: View, wanted: Search, cursor: Cursor = None) -> Response:
    store = backend.store
    page = page_of(lambda n: store.lists.refusals(wanted, n, cursor), ROWS)
    return view.page(
        "refusals", page=page, agents=store.activity.agents(AGENTS), reasons=store.lists.reasons()
    )


@router.get("/grants")
def grants(backend: WithBackend, view: View, wanted: Search, cursor: Cursor = None) -> Response:
    page = page_of(lambda n: backend.store.lists.grants(wanted, n, cursor), ROWS)
    return view.page("grants", page=page, agents=backend.store.activity.agents(AGENTS))
