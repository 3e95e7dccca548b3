"""Lets a push with LFS objects complete after one approval.

git uploads the objects before it pushes, and gives up if it can't. A person could then be asked only about
bare hashes. So a batch that needs approval is answered with "nothing to upload", and the push that follows
is held, whatever would have let it by. Its approval lets the agent's retry through, uploads included.
"""

import hashlib
import time
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from proxy_addons.approvals.admission import APPROVED
from proxy_addons.approvals.previews import approved_lfs_objects
from proxy_addons.engine.bodies import BodyReader
from proxy_addons.engine.flow import Flow
from proxy_addons.engine.readers import Capped, Decoded
from proxy_addons.model.findings import NO_FINDINGS, Findings
from proxy_addons.model.request import Bytes
from proxy_addons.model.verdict import Outcome, Reason, Stop, refuse
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.threads import off_loop_if_large
from proxy_addons.services import lfs

LARGEST_ANSWER = 8 << 20
REMEMBERED, REMEMBER_SECONDS = 1000, 60

_VOUCHED = Findings(vouched=True)
_FORGED = refuse(
    Reason.WRITE, "The LFS upload is refused: its ticket is old, or is for other content. Push again."
)


class LfsTickets:
    """Before the judge, so that it can know an upload that an allowed batch asked for."""

    def __init__(self, store: AsyncStore) -> None:
        self._sign = partial(store.blocking.cipher.digest, "lfs ticket")

    def requestheaders(self, flow: Flow) -> None:
        if lfs.ticketed(flow.egress, self._sign, time.time()):
            flow.egress = replace(flow.egress, findings=_VOUCHED)

    async def request(self, flow: Flow) -> None:
        if flow.egress.findings is not _VOUCHED:
            return
        flow.take_edits()
        named = lfs.ticketed(flow.egress, self._sign, time.time())
        if named is None or not await off_loop_if_large(lambda it: lfs.carries_only(it, *named), flow.egress):
            flow.egress = replace(flow.egress, findings=NO_FINDINGS)
            raise Stop(_FORGED)
        flow.egress = replace(flow.egress, headers=flow.egress.headers.without(lfs.TICKET.lower()))

    async def answered(self, flow: Flow) -> None:
        if not (flow.origin_status == 200 and _is(flow, lfs.UPLOAD) and flow.verdict.allowed):
            return
        headers, answer = flow.head.headers, bytearray()
        reader = Capped(Decoded(flow.reader, headers.pop("content-encoding", "")), LARGEST_ANSWER)
        while data := await reader.read():
            answer += data
        add = partial(lfs.with_tickets, answer=bytes(answer), sign=self._sign, now=time.time())
        body = await off_loop_if_large(add, flow.egress)
        headers["content-length"], flow.reader = str(len(body)), BodyReader(Bytes(body))


class LfsPushes:
    """After the judge, and before a write is admitted."""

    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._pushing: OrderedDict[str, float] = OrderedDict()
        """When each push began. `git lfs push` begins none, and must never be told that it has succeeded."""

    async def request(self, flow: Flow) -> None:
        if flow.egress.target.query == "service=git-receive-pack":
            self._pushing.pop(_place(flow), None)
            self._pushing[_place(flow)] = time.monotonic()
            if len(self._pushing) > REMEMBERED:
                self._pushing.popitem(last=False)
        elif _is(flow, lfs.UPLOAD):
            await self._batch(flow)
        elif (push := flow.egress.findings.push) and push.lfs_objects and not flow.approved:
            await self._push(flow, push.lfs_objects)

    async def _batch(self, flow: Flow) -> None:
        if not (objects := await off_loop_if_large(lfs.objects_in, flow.egress)):
            return
        agent, repository = flow.principal.name, lfs.repository(flow.egress.target.url)
        if flow.verdict.allowed:
            await self._put_off(flow, objects, False)
        elif objects.keys() <= await self._store.call(
            agent, approved_lfs_objects, self._store.blocking, agent, repository
        ):
            flow.overrule(APPROVED)
        elif time.monotonic() < self._pushing.get(_place(flow), -REMEMBER_SECONDS) + REMEMBER_SECONDS:
            await self._put_off(flow, objects, True)
            flow.answer(lfs.nothing_to_upload(objects))

    async def _push(self, flow: Flow, objects: Collection[str]) -> None:
        verdict, waiting = flow.verdict, await self._put_off(flow, objects, None)
        if waiting and verdict.operation:
            opens = "the content of the LFS objects that it points to. They are screened as they go."
            operation = replace(verdict.operation, replayable=False, once=True, opens=opens)
            why = f"{verdict.message} Its LFS objects have not been uploaded.".strip()
            flow.verdict = replace(
                verdict, outcome=Outcome.HELD, reason=Reason.UNSCREENED, message=why, operation=operation
            )

    async def _put_off(self, flow: Flow, objects: Collection[str], put_off: bool | None) -> bool:
        """Whether any of the objects' uploads had been put off. Unless given None, it sets that for all."""
        settings, counters = flow.config.policy.approvals, self._store.blocking.counters
        until = time.time() + settings.expire + settings.retry
        names = [f"lfs {hashlib.sha256(f'{_place(flow)} {it}'.encode()).hexdigest()}" for it in objects]
        before = await self._store.call(flow.principal.name, counters.add, dict.fromkeys(names, 0), until)
        if put_off is not None:
            changes = {name: put_off - before.get(name, 0) for name in names}
            await self._store.call(flow.principal.name, counters.add, changes, until)
        return any(before.values())


def _is(flow: Flow, operation: str) -> bool:
    return flow.verdict.operation is not None and flow.verdict.operation.name == operation


def _place(flow: Flow) -> str:
    return f"{flow.principal.name} {lfs.repository(flow.egress.target.url)}"
