"""What a `Guard` tells the gateway. An agent can claim what was approved for it, and count against itself."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from proxy_addons.agent_api.replies import as_json, problem
from proxy_addons.approvals import Draft, Kind, Refusal
from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import Response
from proxy_addons.model.verdict import Outcome, Reason, Stop, Verdict, refuse
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.reading import Untrusted, vouch
from proxy_addons.runtime.threads import RESPONSES, off_loop_if_large
from proxy_addons.screens.destinations import named_in
from proxy_addons.screens.leaks import mask_keys
from proxy_addons.screens.results import windows
from proxy_addons.tools.calls import Call

LONGEST_TEXT = 4000

type Route = tuple[str, str, Callable[..., Awaitable[Response]]]
"""A method, a pattern for the path, and a function of the flow and the pattern's groups."""


class _Outcome(BaseModel):
    ran: bool = True
    result: Any = None
    error: str | None = None
    collected: bool = False
    """The agent has the result, so the same call again is a new draft."""


class _Failure(BaseModel):
    step: str
    reason: Reason
    message: str


class _Trip(BaseModel):
    source: str
    excerpt: str


class _Reading(BaseModel):
    source: str
    text: str
    key: str = ""
    tool: str | None = None
    """With one, the text is untrusted only if the policy says that of the tool."""


class _Task(BaseModel):
    text: str
    key: str


class Reports:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self.routes: list[Route] = [
            ("POST", r"/holds/(\w+)/claim", self._claim),
            ("POST", r"/holds/(\w+)/outcome", self._outcome),
            ("POST", r"/failures", self._failure),
            ("POST", r"/marks", self._mark),
            ("POST", r"/readings", self._reading),
            ("POST", r"/tasks", self._task),
        ]

    async def _claim(self, flow: Flow, draft_id: str) -> Response:
        draft = await self._own_call(flow, draft_id)
        stored = await self._store.call(flow.principal.name, self._store.blocking.vault.request, draft.id)
        request = stored and await self._store.call(
            flow.principal.name, self._store.local_copy, stored, flow.principal.agent
        )
        if not (request and await self._store.claim_for_agent(draft, flow.config.policy.approvals.report)):
            return problem(409, "The draft is not approved, or has been claimed.")
        verdict = await off_loop_if_large(flow.config.judge.decide, request)
        if verdict.outcome is Outcome.REFUSED:
            await self._store.keep_trying(self._store.blocking.sending.fail, draft.id, verdict.message)
            raise Stop(verdict)
        call = Call.read(request)
        untrusted = flow.config.judge.sources.is_untrusted_tool(call.name)
        return as_json({"arguments": call.arguments, "untrusted": untrusted})

    async def _outcome(self, flow: Flow, draft_id: str) -> Response:
        outcome, draft = _read(_Outcome, flow), await self._own_call(flow, draft_id)
        sending = self._store.blocking.sending
        if outcome.ran:
            status = 200 if outcome.error is None else 500
            answer = as_json(
                {"result": outcome.result} if status == 200 else {"error": outcome.error}, status
            )
            await self._store.call(
                flow.principal.name,
                sending.finish,
                draft.id,
                status,
                answer,
                outcome.collected,
                outcome.error and _clean(flow, outcome.error),
            )
        else:
            await self._store.call(
                flow.principal.name, sending.fail, draft.id, _clean(flow, outcome.error or "")
            )
        self._store.poke()
        return as_json({})

    async def _failure(self, flow: Flow) -> Response:
        failure = _read(_Failure, flow)
        outcome = Outcome.FAILED if failure.reason is Reason.TOOL_ERROR else Outcome.REFUSED
        verdict = Verdict(outcome, failure.reason, _clean(flow, failure.message))
        refusal = Refusal(flow.principal.name, "GUARD", _clean(flow, failure.step), verdict, write=True)
        record, settings = self._store.blocking.refusals.record, flow.config.policy.approvals
        return as_json({"escalated": await self._store.call(flow.principal.name, record, refusal, settings)})

    async def _mark(self, flow: Flow) -> Response:
        trip, seconds = _read(_Trip, flow), flow.config.policy.screens.results.mark_for
        evidence = _clean(flow, trip.source), _clean(flow, trip.excerpt)
        await self._store.call(
            flow.principal.name, self._store.blocking.marks.set, flow.principal.name, *evidence, seconds
        )
        return as_json({})

    async def _reading(self, flow: Flow) -> Response:
        reading, rules = _read(_Reading, flow), flow.config.judge.sources
        if rules.in_use and (reading.tool is None or rules.is_untrusted_tool(reading.tool)):
            page = Untrusted(self._store, flow, _clean(flow, reading.source))
            proven = await vouch(self._store, flow, (), reading.key)
            for window in windows(reading.text):
                if not proven:
                    await page.ignore_links_to_known_hosts(window)
                await page.note(window)
        return as_json({})

    async def _task(self, flow: Flow) -> Response:
        task = _read(_Task, flow)
        if flow.config.judge.sources.in_use:
            named = await RESPONSES.run(flow.principal.agent, lambda: named_in(task.text))
            await vouch(self._store, flow, named, task.key)
        return as_json({})

    async def _own_call(self, flow: Flow, draft_id: str) -> Draft:
        draft = await self._store.call(flow.principal.name, self._store.blocking.drafts.get, draft_id)
        if not (draft and draft.agent == flow.principal.name and draft.kind is Kind.TOOL):
            raise Stop(refuse(Reason.MALFORMED, "This agent has no such draft of a function's call."))
        return draft


def _clean(flow: Flow, text: str) -> str:
    return mask_keys(flow.config.judge.leaks.redact(text[:LONGEST_TEXT]))


def _read[T: BaseModel](model: type[T], flow: Flow) -> T:
    try:
        if flow.egress.headers.get("content-type").startswith("application/json"):
            return model.model_validate_json(b"".join(flow.egress.body.chunks()))
    except ValidationError:
        pass
    fields = ", ".join(model.model_fields)
    raise Stop(refuse(Reason.MALFORMED, f"The report is refused. Send application/json with: {fields}."))
