"""Gathers the facts about a write, has them ruled on, and carries the ruling out, in one transaction."""

import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import sqlalchemy as sa

from proxy_addons.approvals.previews import put_preview
from proxy_addons.approvals.wording import draft_verdict
from proxy_addons.approvals.writes import Write
from proxy_addons.decision.admission import Facts, NextAction, Ruling, admit, rated_rules
from proxy_addons.model.lifecycle import UNFINISHED, Event, Kind, State
from proxy_addons.model.records import Draft, Evidence, Grant
from proxy_addons.model.verdict import Outcome, Reason, Verdict, refuse
from proxy_addons.policy.approvals import Approvals
from proxy_addons.policy.values import format_size
from proxy_addons.store import notices
from proxy_addons.store.counters import count_passes, take_pass
from proxy_addons.store.rows import load, new_id
from proxy_addons.store.tables import drafts
from proxy_addons.store.vault import Role

if TYPE_CHECKING:
    from proxy_addons.runtime.store import Store

type _Stored = dict[Role, str]

APPROVED = Verdict(Outcome.ALLOWED, Reason.APPROVED)
GRANTED = Verdict(Outcome.ALLOWED, Reason.GRANT)


@dataclass(frozen=True, slots=True)
class Admission:
    action: NextAction
    verdict: Verdict
    draft: Draft | None = None
    entry: int | None = None
    """Of a send, its number in the audit record."""


def is_granted(draft: Draft) -> bool:
    """Whether a grant or a rule let it go, and not a person who saw it."""
    return (draft.decided_by or "").startswith(("grant ", "rule "))


def settle(store: "Store", write: Write, settings: Approvals) -> Admission:
    """A body is stored only when it must be, and outside the transaction that decides."""
    with store.database.writing() as connection:
        if admission := _Transaction(store, connection, write, settings).run(None):
            return admission
    stored: _Stored = {}
    try:
        stored["preview"] = put_preview(store.vault, write.preview())
        stored["request"] = store.vault.put(write.request)
        with store.database.writing() as connection:
            admission = _Transaction(store, connection, write, settings).run(stored)
            for name in stored.values():
                store.vault.erase_unattached(connection, name)
    except Exception:
        for name in stored.values():
            store.vault.discard(name)
        raise
    assert admission
    return admission


class _Transaction:
    def __init__(self, store: "Store", connection: sa.Connection, write: Write, settings: Approvals) -> None:
        self._store, self._connection, self._write, self._settings = store, connection, write, settings
        self._now = time.time()

    def run(self, stored: _Stored | None) -> Admission | None:
        """None if this write must be stored first."""
        facts = self._gather()
        ruling = admit(self._write.verdict, facts, self._settings)
        if ruling.action is NextAction.SEND:
            if ruling.draft and ruling.draft.state is State.HELD:
                if not stored:
                    return None
                self._take_place_of(ruling.draft, stored)
            return self._let_through(ruling)
        if ruling.draft:
            draft = self._store.twins.join(self._connection, ruling.draft, self._write.fingerprint)
            verdict = APPROVED if ruling.action is NextAction.COLLECT else draft_verdict(draft)
            return Admission(ruling.action, verdict, draft)
        if refusal := self._over_cap():
            return Admission(NextAction.REFUSE, refusal)
        evidence = facts.exposure.evidence or (facts.mark.evidence if facts.mark else None)
        return self._hold(ruling.why, facts.twin, evidence, stored) if stored else None

    def _gather(self) -> Facts:
        store, connection, write = self._store, self._connection, self._write
        twin, alike = store.twins.find(connection, write.agent, write.fingerprint)
        rules = rated_rules(write.verdict)
        grants = store.grants.find(connection, write.agent, write.operation, twin)
        warned = {it.id: store.marks.behind_in(connection, it.draft) for it in grants if write.exposure.why}
        return Facts(
            now=self._now,
            twin=twin,
            alike=alike,
            grants=grants,
            mark=store.marks.on(connection, write.agent),
            passes={rule.name: count_passes(connection, write.agent, rule.name) for rule in rules},
            exposure=write.exposure,
            shown={grant: evidence.destinations for grant, evidence in warned.items() if evidence},
        )

    def _take_place_of(self, draft: Draft, stored: _Stored) -> None:
        """The draft may have been held for just what a retry can differ in, and only the retry is allowed."""
        self._store.vault.erase_drafts(self._connection, [draft.id])
        self._connection.execute(drafts.update().filter_by(id=draft.id).values(self._write.columns()))
        self._attach(draft, stored)

    def _attach(self, draft: Draft, stored: _Stored) -> None:
        for role, name in stored.items():
            self._store.vault.attach(self._connection, name, draft.id, role)

    def _let_through(self, ruling: Ruling) -> Admission:
        grant, draft = ruling.grant, ruling.draft
        verdict = GRANTED if grant else self._write.verdict
        self._spend(grant)
        self._replace_older(draft)
        entry = self._record(verdict, grant=grant and grant.id, hold=draft and draft.id)
        if draft and draft.state is State.HELD:
            by = f"grant {grant.id}" if grant else f"rule {verdict.decided_by}"
            until = self._now + self._settings.expire
            draft = self._store.drafts.move(
                self._connection, draft.id, Event.APPROVE, decided_by=by, expires_at=until
            )
        if draft and draft.kind is not Kind.RETRY:
            return Admission(NextAction.COLLECT, verdict, draft)
        claimed = draft and self._store.sending.claim_in(self._connection, draft.id)
        return Admission(NextAction.SEND, verdict, claimed, entry)

    def _replace_older(self, own: Draft | None) -> None:
        if slot := self._write.operation.slot:
            self._store.drafts.replace_older(
                self._connection, self._write.agent, slot, own.id if own else None
            )

    def _spend(self, grant: Grant | None) -> None:
        if grant:
            self._store.grants.use(self._connection, grant, self._write.operation)
        else:
            for rule in rated_rules(self._write.verdict):
                take_pass(self._connection, self._write.agent, rule)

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

    def _hold(self, why: str, twin: Draft | None, evidence: Evidence | None, stored: _Stored) -> Admission:
        write = self._write
        creating = drafts.insert().values(
            **write.columns(),
            **self._store.twins.columns(write.agent, write.fingerprint),
            id=new_id(),
            state=State.HELD,
            why=why,
            evidence=evidence and self._store.marks.seal(evidence),
            created_at=self._now,
            expires_at=self._now + self._settings.expire,
            earlier_sent_at=twin and (twin.sent_at if twin.state is State.SENT else twin.earlier_sent_at),
            collectable=False,
            erased=False,
        )
        [draft] = load(Draft, self._connection, creating.returning(drafts))
        self._attach(draft, stored)
        self._replace_older(draft)
        verdict = draft_verdict(draft)
        # The note marks a write that the rules alone would have let pass.
        note = {"note": why} if write.verdict.allowed else {}
        self._record(replace(verdict, message=why), hold=draft.id, **note)
        notices.post(self._connection, State.HELD, draft.id, draft.agent, draft.summary)
        return Admission(NextAction.HELD, verdict, draft)

    def _record(self, verdict: Verdict, **more: object) -> int:
        write = self._write
        return self._store.audit.append(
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
