"""Matches a write against the agent's drafts, holds it if it is risky, and collects a draft's answer."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from email.utils import formatdate
from functools import partial

from proxy_addons.addons.sources import exposure_of
from proxy_addons.addons.user import as_written
from proxy_addons.agent_api.outcomes import rejection_in
from proxy_addons.approvals import Draft, Kind, NextAction, State, Write
from proxy_addons.approvals.admission import APPROVED
from proxy_addons.approvals.wording import draft_verdict
from proxy_addons.decision.admission import BEYOND_GRANTS
from proxy_addons.decision.judge import as_sent
from proxy_addons.engine.flow import Flow
from proxy_addons.engine.messages import from_wire
from proxy_addons.formats import grpc
from proxy_addons.model.request import NO_HEADERS, Bytes, Message, Request, Response
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.threads import off_loop_if_large
from proxy_addons.services.outcomes import LONGEST

ENTRY = "entry"
"""The number of the audit entry that let this write through."""

_MARKED_MEANWHILE = refuse(
    Reason.INJECTION,
    "This agent may have read a planted instruction. Connect again to ask a person.",
)
_UNDER_WAY = (State.APPROVED, State.SENDING)
_COLLECTING = "collecting"
"""The response is a draft's stored answer, which no other request may collect meanwhile."""
_RETRYING = "retrying"
"""This is the retry that a draft's approval lets through, so its outcome is the draft's."""
_TAP = "tap"


class Holds:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store

    async def request(self, flow: Flow) -> None:
        if flow.approved:
            if not (flow.granted and flow.verdict.reason in BEYOND_GRANTS):
                flow.overrule(APPROVED)
        elif _needs_admission(flow) and not flow.egress.tool:  # its call was admitted
            write = await off_loop_if_large(partial(_as_write, flow), flow.egress)
            while not await self._admit(flow, write):
                pass

    def answered(self, flow: Flow) -> None:
        if not (flow.metadata.get(_RETRYING) and flow.draft):
            return
        flow.reader = flow.metadata[_TAP] = _Tap(flow)
        if (
            flow.origin_status == 101 or flow.egress.streams
        ):  # opening it was the write, however long it lasts
            flow.metadata[_RETRYING] = False
            self._store.keep_trying(self._report, flow, flow.draft, True)

    async def message(self, flow: Flow, message: Message) -> None:
        """A rule or an approval stops covering a stream when its agent is marked, as it would a new write."""
        if message.outward and flow.writes:
            agent = flow.principal.name
            if await self._store.call(agent, self._store.blocking.marks.since, agent, flow.timestamp_created):
                raise Stop(_MARKED_MEANWHILE)

    def response(self, flow: Flow) -> None:
        if flow.metadata.get(_COLLECTING):
            self._store.keep_trying(self._store.blocking.sending.end_collecting, flow.draft, flow.delivered)
        if flow.metadata.get(_RETRYING) and flow.draft:
            self._store.keep_trying(self._report, flow, flow.draft, flow.delivered)

    def _report(self, flow: Flow, draft: str, delivered: bool) -> None:
        sending, tap = self._store.blocking.sending, flow.metadata.get(_TAP)
        if flow.origin_status:
            end = sending.finish if delivered else sending.miss
            end(draft, flow.origin_status, rejection=tap and rejection_in(flow, tap.answer))
        else:
            (sending.lose if flow.sent else sending.fail)(draft, flow.verdict.message)

    async def _admit(self, flow: Flow, write: Write) -> bool:
        """False if the draft changed meanwhile, so that the write must be admitted again."""
        settings = flow.config.policy.approvals
        admission = await self._store.call_to_completion(
            flow.principal.name, self._store.blocking.admit, write, settings
        )
        draft = admission.draft
        flow.overrule(admission.verdict)
        flow.draft = draft.id if draft else None
        if admission.action is NextAction.SEND:
            flow.metadata |= {_RETRYING: draft is not None, ENTRY: admission.entry}
            return True
        if admission.action is NextAction.REFUSE or not draft:
            raise Stop(admission.verdict)
        if admission.action is NextAction.HELD:
            await self._wait_for_decision(flow, draft)
        if draft.kind is Kind.RETRY:
            await self._store.wait_while(draft.id, [State.SENDING])
            return False
        if draft.kind is Kind.TOOL and await self._store.claim_for_agent(draft, settings.report):
            flow.overrule(APPROVED)
            return True
        return await self._collect(flow, draft)

    async def _wait_for_decision(self, flow: Flow, draft: Draft) -> None:
        # A gRPC caller that runs out of time never hears of the draft, and tries again.
        patience = min(flow.config.policy.approvals.wait, grpc.deadline(flow.egress.headers) / 2)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self._store.wait_while(draft.id, [State.HELD])
                return
        raise Stop(flow.verdict)

    async def _collect(self, flow: Flow, draft: Draft) -> bool:
        waited = draft.state is not State.SENT
        if waited:
            draft = await self._wait_for_sender(flow, draft)
        if draft.state is not State.SENT:
            raise Stop(draft_verdict(draft))
        answer = await self._store.call_to_completion(flow.principal.name, self._fetch, flow, draft, waited)
        if not answer:
            await self._store.tick()  # another request is collecting it
            return False
        headers = answer.headers.with_field("Holdgate-Hold", draft.id)
        headers = headers.with_field("Holdgate-Outcome", draft.outcome) if draft.outcome else headers
        if not waited:
            headers = headers.with_field("Holdgate-Replayed", formatdate(draft.sent_at, usegmt=True))
        flow.overrule(APPROVED)
        flow.mark_sent(draft.status)
        flow.answer(replace(answer, headers=headers))
        return True

    async def _wait_for_sender(self, flow: Flow, draft: Draft) -> Draft:
        """Until the draft has ended, or has been postponed, which only a look at it can tell."""
        store = self._store.blocking
        if draft.retry_at or draft.leads:
            await self._store.call(flow.principal.name, store.sending.hurry, draft.id)
        self._store.poke()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(1 if flow.config.keyring.may_fail else None):
                    await self._store.wait_while(draft.id, _UNDER_WAY)
            latest: Draft | None = await self._store.call(flow.principal.name, store.drafts.get, draft.id)
            if not latest or latest.retry_at or latest.state not in _UNDER_WAY:
                return latest or draft

    def _fetch(self, flow: Flow, draft: Draft, waited: bool) -> Response | None:
        """Clients that waited together all get the answer. Of those that come later, only the first does."""
        flow.metadata[_COLLECTING] = True  # even if the database's reply is lost
        first = flow.metadata[_COLLECTING] = self._store.blocking.sending.start_collecting(draft.id)
        answer = self._store.blocking.vault.answer(draft.id) if first or waited else None
        return answer and self._store.local_copy(answer, flow.principal.agent)


class _Tap:
    """Keeps the start of an answer that goes straight to the client, to tell what it means."""

    def __init__(self, flow: Flow) -> None:
        self._source, self._start = flow.reader, bytearray()
        self._head = flow.head

    @property
    def answer(self) -> Response:
        head, body = self._head, Bytes(bytes(self._start))
        trailers = from_wire(head.trailers) if head.trailers else NO_HEADERS
        return Response(head.status_code, head.reason, from_wire(head.headers), body, trailers)

    async def read(self) -> bytes:
        data = await self._source.read()
        self._start += data[: LONGEST - len(self._start)]
        return data


def _needs_admission(flow: Flow) -> bool:
    return flow.writes or not flow.verdict.allowed or bool(exposure_of(flow).why)


def _as_write(flow: Flow, request: Request) -> Write:
    written = as_written(flow)
    written = written and as_sent(written, flow.verdict)
    write = Write.of(request, flow.verdict, flow.config.judge.leaks.redact, written)
    return replace(write, exposure=exposure_of(flow))
