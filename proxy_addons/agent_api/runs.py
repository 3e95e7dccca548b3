"""Starting and ending a run, and what became of its writes."""

import hmac
from dataclasses import asdict

from pydantic import ValidationError

from proxy_addons.agent_api.replies import as_json, internal_response, problem
from proxy_addons.agent_api.reports import Route
from proxy_addons.approvals.filters import Filter
from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import Response
from proxy_addons.model.target import INTERNAL
from proxy_addons.policy.approvers import Quorum
from proxy_addons.policy.runs import RunPlan
from proxy_addons.policy.secrets import placeholder_variables
from proxy_addons.runtime.async_store import AsyncStore

MOST_WRITES = 1000

_NO_RUN = problem(404, "This request is not part of a run.")


def is_about_own_run(flow: Flow) -> bool:
    """A sandbox asks on every connection, and every few seconds."""
    return flow.arrival.target == f"http://{INTERNAL}/run" and flow.arrival.method in ("GET", "HEAD")


class RunRoutes:
    def __init__(self, store: AsyncStore) -> None:
        self._store, self._runs = store, store.blocking.runs
        self.routes: list[Route] = [
            ("POST", r"/runs", self._start),
            ("HEAD", r"/run", self._greet),
            ("GET", r"/run", self._report),
            ("DELETE", r"/run", self._end),
            ("GET", r"/variables", self._variables),
        ]

    async def _start(self, flow: Flow) -> Response:
        """An agent's own password is not enough, or a marked agent could start afresh."""
        token = flow.egress.headers.get("authorization").removeprefix("Bearer ")
        is_approver = hmac.compare_digest(token.encode(), self._runs.starter.encode())
        agent = flow.principal.agent if is_approver else flow.config.directory.starter(token)
        if is_approver and not agent:
            return problem(403, "The policy lists its agents, and this is none of them. Give --agent.")
        if not agent or flow.principal.run:
            return problem(403, "Starting a run needs the run token of one of the policy's agents.")
        try:
            plan = RunPlan.model_validate_json(b"".join(flow.egress.body.chunks()))
        except ValidationError as error:
            mistake = error.errors()[0]
            return problem(400, f"The run is refused: {'.'.join(map(str, mistake['loc']))}: {mistake['msg']}")
        if plan.preset and not is_approver:
            return problem(403, "A run token can't choose a preset. Set `preset` in the policy.")
        if plan.preset and flow.config.policy.approvals.approvers != Quorum():
            return problem(403, "The policy limits who approves, so only its own `preset` can skip them.")
        principal, password = await self._store.call(agent, self._runs.open, agent, plan)
        return as_json({"name": principal.name, "password": password}, 201)

    async def _greet(self, flow: Flow) -> Response:
        return internal_response(204, "text/plain", b"") if flow.principal.run else _NO_RUN

    async def _report(self, flow: Flow) -> Response:
        if not flow.principal.run:
            return _NO_RUN
        name, requests = flow.principal.name, self._store.blocking.activity.requests
        shown = ("state", "draft", "method", "url", "summary", "reason", "status", "outcome")
        writes = map(
            asdict, reversed(await self._store.call(name, requests, Filter(agent=name), MOST_WRITES))
        )
        return as_json({"name": name, "writes": [{key: write[key] for key in shown} for write in writes]})

    async def _end(self, flow: Flow) -> Response:
        if not flow.principal.run:
            return _NO_RUN
        await self._store.call(flow.principal.name, self._runs.end, flow.principal.name)
        return as_json({})

    async def _variables(self, flow: Flow) -> Response:
        return as_json(placeholder_variables(flow.config.policy.secrets, flow.principal.agent))
