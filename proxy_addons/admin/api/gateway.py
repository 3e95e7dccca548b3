"""The gateway itself."""

from typing import Any

from fastapi import Request

from proxy_addons.admin.access import WithBackend, api_router
from proxy_addons.admin.backend import Installation

router = api_router()


@router.get("/gateway")
def describe(backend: WithBackend) -> Installation:
    return backend.describe()


@router.get("/openapi.json", include_in_schema=False)
def openapi(request: Request) -> Any:
    return request.app.openapi()
