"""What becomes of a write that the rules did not refuse.

It is matched against the agent's drafts before any rule or grant can allow it, so that a retry can't pass
round its own draft. All of that is one transaction.
"""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

import sqlalchemy as sa

from proxy_addons.approvals.lifecycle import UNFINISHED, Event, Kind, State
from proxy_addons.approvals.records import Draft, Grant, Mark
from proxy_addons.approvals.wording import draft_verdict
from proxy_addons.formats.redaction import safe_url
from proxy_addons.model.request import Request
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Operation, Outcome, Reason, Verdict, refuse
from proxy_addons.policy.approvals import Approvals
from proxy_addons.policy.values import format_size
from proxy_addons.screens.leaks import mask_keys
from proxy_addons.store import notices
from proxy_addons.store.counters import take_pass
from proxy_addons.store.rows import load, new_id
from proxy_addons.store.tables import drafts

if TYPE_CHECKING:
    from proxy_addons.runtime.store import Store

APPROVED = Verdict(Outcome.ALLOWED, Reason.APPROVED)
GRANTED = Verdict(Outcome.ALLOWED, Reason.GRANT)

_MARKED = "This agent has read text that looks like a planted instruction."
_UNAWARE = "The agent never got the answer to the same write."


class NextAction(Enum):
    SEND = auto()  # now, by the caller; with a draft, the caller must report the outcome
    HELD = auto()
    COLLECT = auto()  # the draft is on its way, or its answer is waiting
    REFUSE = auto()


@dataclass(frozen=True)
class Write:
    fingerprint: str
    verdict: Verdict
    request: Request
    kind: Kind
    redact: Callable[[str], str] = mask_keys

    @property
    def agent(self) -> str:
        return self.request.principal.name

    @cached_property
    def operation(self) -> Operation:
        """As it is stored and shown. Targets that differ only in a secret still differ."""
        operation = self.verdict.operation
        assert operation
        target = self.redact(operation.target)
        if target != operation.target:
            target += f" {hashlib.sha256(operation.target.encode()).hexdigest()[:32]}"
        return replace(operation, summary=self.redact(operation.summary), target=target)

    @property
    def rule(self) -> str | None:
        return self.verdict.rule.name if self.verdict.rule else None

    @property
    def url(self) -> str:
        return printable(shorten(self.redact(safe_url(self.request.target)), 500))


@dataclass(frozen=True, slots=True)
class Admission:
    action: NextAction
    verdict: Verdict
    draft: Draft | None = None


def admit(store: "Store", write: Write, settings: Approvals) -> Admission:
    """A body is stored only when it must be, and outside the transaction that decides."""
    with store.database.writing() as connection:
        if admission := _Case(store, connection, write, settings).decide(None):
            return admission
    stored = store.vault.put(write.request)
    with store.database.writing() as connection:
        admission = _Case(store, connection, write, settings).decide(stored)
        store.vault.erase_unattached(connection, stored)
    assert admission
    return admission


def _sent_unawares(draft: Draft) -> bool:
    """The agent takes it for unsent, so no rule or grant may repeat it before the agent has been told."""
    return draft.state is State.SENT and (draft.collectable or draft.status is None)


class _Case:
    def __init__(self, store: "Store", connection: sa.Connection, write: Write, settings: Approvals) -> None:
        self._store, self._connection, self._write, self._settings = store, connection, write, settings
        self._now = time.time()
        self._fingerprint = store.cipher.digest("fingerprint", f"{write.agent} {write.fingerprint}")
        self._mark: Mark | None = store.marks.on(connection, write.agent)

    def decide(self, stored: str | None) -> Admission | None:
        """None if this makes a new draft, and its request is not yet `stored`."""
        twin = self._twin()
        if twin and (bound := self._bound_by(twin)):
            return bound
        held = twin if twin and twin.state is State.HELD else None
        leave = _UNAWARE if twin and _sent_unawares(twin) else self._leave()
        if not isinstance(leave, str):
            return self._let_through(leave, held)
        if held:
            return Admission(NextAction.HELD, draft_verdict(held), held)
        if refusal := self._over_cap():
            return Admission(NextAction.REFUSE, refusal)
        return self._hold(leave, twin, stored) if stored else None

    def _twin(self) -> Draft | None:
        latest = (
            drafts.select().filter_by(fingerprint=self._fingerprint).order_by(drafts.c.seq.desc()).limit(1)
        )
        for twin in load(Draft, self._connection, latest):
            overdue = twin.expires_at is not None and twin.expires_at <= self._now
            return (overdue and self._store.drafts.move(self._connection, twin.id, Event.EXPIRE)) or twin
        return None

    def _bound_by(self, twin: Draft) -> Admission | None:
        still_denied = twin.state is State.DENIED and (twin.expires_at or 0) > self._now
        if still_denied or twin.state is State.UNKNOWN:
            return Admission(NextAction.REFUSE, draft_verdict(twin), twin)
        waiting = twin.collectable and self._now < (twin.sent_at or 0) + self._settings.collect
        under_way = twin.state is State.SENDING or (
            twin.state is State.APPROVED and twin.kind is not Kind.RETRY
        )
        if waiting or under_way:
            return Admission(NextAction.COLLECT, APPROVED, twin)
        return None

    def _leave(self) -> Grant | Verdict | str:
        """What lets the write go without a person, or else why it must wait for one."""
        write, mark = self._write, self._mark
        why, rule = write.verdict.message, write.verdict.rule
        if write.verdict.allowed and mark:
            why = _MARKED
        elif write.verdict.allowed:
            if not (rule and rule.rate) or take_pass(self._connection, write.agent, rule.name, rule.rate):
                return write.verdict
            why = f"Rule '{rule.name}' has let its {rule.rate.times:,} pass in {rule.rate.seconds:g} seconds."
        for grant in self._store.grants.find(self._connection, write.agent, write.rule, write.operation):
            # An approval given after the mark was given in sight of it.
            excused = grant.for_retry and (not mark or grant.created_at > mark.created_at)
            if excused or not (mark or write.verdict.reason in (Reason.PERSONAL_DATA, Reason.ADDON)):
                self._store.grants.use(self._connection, grant, write.operation)
                return grant
        return f"{why} {_MARKED}" if mark and why != _MARKED else why

    def _let_through(self, leave: Grant | Verdict, held: Draft | None) -> Admission:
        connection, move = self._connection, self._store.drafts.move
        grant, verdict = (leave, GRANTED) if isinstance(leave, Grant) else (None, leave)
        self._record(verdict, grant=grant and grant.id, hold=held and held.id)
        if held:
            by = f"grant {grant.id}" if grant else f"rule {verdict.decided_by}"
            held = move(
                connection,
                held.id,
                Event.APPROVE,
                decided_by=by,
                expires_at=self._now + self._settings.expire,
            )
        if held and held.kind is not Kind.RETRY:
            return Admission(NextAction.COLLECT, verdict, held)
        retried = held.id if held else grant and grant.for_retry and grant.draft
        claimed = self._store.sending.claim_in(connection, retried) if retried else None
        return Admission(NextAction.SEND, verdict, claimed)

    def _over_cap(self) -> Verdict | None:
        settings, write = self._settings, self._write
        usage = sa.select(sa.func.count(), sa.func.coalesce(sa.func.sum(drafts.c.size), 0))
        count, size = self._connection.execute(
            usage.where(drafts.c.state.in_(UNFINISHED), drafts.c.agent == write.agent)
        ).one()
        if count < settings.max_drafts and size + write.request.body.size <= settings.max_bytes:
            return None
        caps = f"{settings.max_drafts:,} drafts and {format_size(settings.max_bytes)}"
        why = f"an agent may have {caps} waiting, and this would pass that"
        return refuse(
            Reason.DRAFT_LIMIT, f"The write is refused: {why}. Ask the user to decide on the others."
        )

    def _hold(self, why: str, twin: Draft | None, stored: str) -> Admission:
        write, operation, risk = self._write, self._write.operation, self._write.operation.risk
        creating = drafts.insert().values(
            id=new_id(),
            state=State.HELD,
            kind=write.kind,
            agent=write.agent,
            fingerprint=self._fingerprint,
            summary=operation.summary,
            why=why,
            method=write.request.method,
            url=write.url,
            rule=write.rule,
            operation=operation.name,
            target=operation.target,
            reversible=risk and risk.reversible,
            money=risk and risk.money,
            amount=None if operation.amount is None else f"{operation.amount:f}",
            recipients=None if operation.recipients is None else f"{operation.recipients:f}",
            step=operation.step,
            size=write.request.body.size,
            evidence=self._mark and self._store.marks.seal(self._mark.evidence),
            created_at=self._now,
            expires_at=self._now + self._settings.expire,
            earlier_sent_at=twin and (twin.sent_at if twin.state is State.SENT else twin.earlier_sent_at),
            collectable=False,
            erased=False,
        )
        [draft] = load(Draft, self._connection, creating.returning(drafts))
        self._store.vault.attach(self._connection, stored, draft.id, "request")
        verdict = draft_verdict(draft)
        self._record(replace(verdict, message=why), hold=draft.id)
        notices.post(self._connection, State.HELD, draft.id, draft.agent, draft.summary)
        return Admission(NextAction.HELD, verdict, draft)

    def _record(self, verdict: Verdict, **more: object) -> None:
        write = self._write
        self._store.audit.append(
            self._connection,
            verdict.outcome,
            reason=verdict.reason,
            agent=write.agent,
            method=write.request.method,
            url=write.url,
            rule=write.verdict.decided_by,
            summary=write.operation.summary,
            **more,
        )
