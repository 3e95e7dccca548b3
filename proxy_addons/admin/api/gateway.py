"""The gateway itself."""

from dataclasses import replace
from typing import Any

from fastapi import Request

from proxy_addons.admin.access import Bearer, WithBackend, api_router
from proxy_addons.admin.backend import Installation

router = api_router()


@router.get("/gateway")
def describe(backend: WithBackend, approver: Bearer) -> Installation:
    """Someone who may only read gets no `run_token`."""
    return replace(backend.describe(), run_token="") if approver.bar else backend.describe()


@router.get("/openapi.json", include_in_schema=False)
def openapi(request: Request) -> Any:
    return request.app.openapi()
