"""What a person can do with a draft. Their right to do it is checked in the transaction that does it."""

import json
import time
from dataclasses import astuple, dataclass

import sqlalchemy as sa

from proxy_addons.approvals.approvers import Approver, Approvers
from proxy_addons.approvals.conflict import Conflict, Forbidden
from proxy_addons.approvals.drafts import Drafts
from proxy_addons.approvals.grants import Grants, grant_terms
from proxy_addons.approvals.progress import progress
from proxy_addons.approvals.quorums import NO_QUORUMS, Ballot, Quorums
from proxy_addons.approvals.runs import is_running
from proxy_addons.decision.grants import is_grantable
from proxy_addons.model.lifecycle import Event, Kind, State
from proxy_addons.model.records import Draft, Grant
from proxy_addons.model.text import printable, shorten
from proxy_addons.policy.approvals import Approvals
from proxy_addons.store.audit import Audit
from proxy_addons.store.database import Database
from proxy_addons.store.rows import load
from proxy_addons.store.tables import drafts, votes

LONGEST_GRANT = 30 * 86400
MOST_USES = 10_000
RERUN_PATIENCE = 300
"""How long an approved draft that `leads` waits for its command to be repeated."""

_RUN_OVER = "That run has ended. Approve its draft without the preset."
_BALLOT = (
    sa.select(drafts.c.owner, drafts.c.quorums, votes.c.approver)
    .outerjoin_from(drafts, votes, votes.c.draft == drafts.c.id)
    .where(drafts.c.id == sa.bindparam("id"))
)


@dataclass(frozen=True, slots=True)
class Terms:
    """Of a grant. It is always bounded in both, and in each field less is narrower."""

    seconds: float = 3600
    uses: int = 10
    preset: bool = False
    """It covers all of the run's routine work, and not only the draft's operation."""

    @classmethod
    def given(cls, seconds: float | None, uses: int | None) -> "Terms | None":
        if seconds is None and uses is None:
            return None
        default = cls()
        terms = cls(default.seconds if seconds is None else seconds, default.uses if uses is None else uses)
        if not (0 < terms.seconds <= LONGEST_GRANT and 0 < terms.uses <= MOST_USES):
            raise Conflict(f"A grant lasts up to 30 days and has 1 to {MOST_USES:,} uses.")
        return terms

    def __str__(self) -> str:
        return (
            "the coding preset, until the run ends" if self.preset else grant_terms(self.uses, self.seconds)
        )


WHOLE_RUN = Terms(LONGEST_GRANT, MOST_USES, preset=True)


class Decisions:
    """Without the `quorums` of the policy in force, a draft answers to those that it was made under."""

    def __init__(
        self, database: Database, audit: Audit, drafts: Drafts, grants: Grants, approvers: Approvers
    ) -> None:
        self._database, self._audit = database, audit
        self._drafts, self._grants, self._approvers = drafts, grants, approvers

    def ballot(self, draft: Draft, quorums: Quorums) -> Ballot:
        with self._database.reading() as connection:
            return self._ballot(connection, draft, quorums)

    def offers_preset(self, draft: Draft, ballot: Ballot) -> bool:
        if draft.state is not State.HELD or bar_to_granting(draft, ballot, WHOLE_RUN):
            return False
        with self._database.reading() as connection:
            return is_running(connection, draft.agent)

    def approve(
        self,
        draft_id: str,
        approver: str,
        settings: Approvals,
        terms: Terms | None = None,
        quorums: Quorums = NO_QUORUMS,
    ) -> tuple[Draft, Grant | None]:
        """The draft stays held until enough people have approved it."""
        with self._database.writing() as connection:
            draft = _in_state(connection, draft_id, State.HELD)
            ballot = self._ballot(connection, draft, quorums)
            _forbid(ballot.bar_to_approving(self._person(connection, approver)))
            _forbid(bar_to_granting(draft, ballot, terms) if terms else None)
            running = is_running(connection, draft.agent)
            _forbid(_RUN_OVER if terms and terms.preset and not running else None)
            agreed = list(dict.fromkeys([*ballot.agreed, approver]))
            terms_of_all = _vote(connection, draft, approver, terms, agreed)
            if len(agreed) < ballot.needed:
                facts = {"hold": draft.id, "agent": draft.agent, "summary": draft.summary}
                self._audit.append(connection, "agreed", **facts, by=approver, note=terms and str(terms))
                return draft, None
            retry = draft.kind is Kind.RETRY
            until = time.time() + (settings.retry if retry else settings.expire)
            changes: dict[str, object] = {"decided_by": " and ".join(agreed), "expires_at": until}
            if draft.leads and running:
                changes["retry_at"] = time.time() + min(RERUN_PATIENCE, settings.expire / 2)
            draft = self._move(connection, draft, Event.APPROVE, approver, **changes)
            if retry:
                self._grants.open(connection, draft, approver, settings.retry, 1, for_retry=True)
            if not (terms := terms_of_all):
                return draft, None
            return draft, self._grants.open(
                connection, draft, approver, terms.seconds, terms.uses, for_retry=False, preset=terms.preset
            )

    def deny(
        self, draft_id: str, approver: str, reason: str | None = None, quorums: Quorums = NO_QUORUMS
    ) -> Draft:
        """One denial is enough, however many have approved."""
        note = printable(shorten(reason.strip(), 500)) if reason else None
        with self._database.writing() as connection:
            draft = _in_state(connection, draft_id, State.HELD)
            _forbid(
                self._ballot(connection, draft, quorums).bar_to_denying(self._person(connection, approver))
            )
            return self._move(connection, draft, Event.DENY, approver, decided_by=approver, note=note)

    def resolve(self, draft_id: str, approver: str, *, sent: bool, quorums: Quorums = NO_QUORUMS) -> Draft:
        event, found = (Event.CONFIRM, "took effect") if sent else (Event.DISCARD, "did not take effect")
        with self._database.writing() as connection:
            draft = _in_state(connection, draft_id, State.UNKNOWN)
            _forbid(
                self._ballot(connection, draft, quorums).bar_to_resolving(self._person(connection, approver))
            )
            return self._move(connection, draft, event, approver, note=f"{approver} found that it {found}.")

    def take_note(self, draft: Draft, approver: str) -> None:
        """Of an approved draft that went wrong, which then leaves the queue."""
        with self._database.writing() as connection:
            self._audit.append(connection, "dismissed", hold=draft.id, agent=draft.agent, by=approver)

    def _person(self, connection: sa.Connection, name: str) -> Approver:
        for approver in self._approvers.named(connection, [name]):
            return approver
        raise Forbidden(f"{name} is not an approver.")

    def _ballot(self, connection: sa.Connection, draft: Draft, quorums: Quorums) -> Ballot:
        rows = connection.execute(_BALLOT, {"id": draft.id}).all()
        (owner, notes, _), voters = rows[0], [row.approver for row in rows if row.approver]
        return Ballot(
            quorums.over(draft.rule, draft.operation, notes), owner, self._approvers.named(connection, voters)
        )

    def _move(
        self, connection: sa.Connection, draft: Draft, event: Event, by: str, **changes: object
    ) -> Draft:
        if moved := self._drafts.move(connection, draft.id, event, by=by, **changes):
            return moved
        raise Conflict(f"Draft {draft.id} has expired.")


def bar_to_granting(draft: Draft, ballot: Ballot, terms: Terms | None = None) -> str | None:
    """Why the draft can give no grant, or none on these terms."""
    largest = Terms(ballot.longest_grant, ballot.most_uses)
    if not (largest.uses and largest.seconds):
        return "The policy allows no grant for this draft. Approve it without one."
    if terms and terms.preset and not draft.routine_in:
        return "This draft is not ordinary work on its run's repository. Approve it without the preset."
    if draft.once:
        return "Each push like this one needs an approval of its own. Approve it without a grant."
    if not is_grantable(draft):
        problem = "This draft does not state its amount or recipients, so a grant would have no bound."
        return f"{problem} Approve it without one."
    if terms and (terms.uses > largest.uses or terms.seconds > largest.seconds):
        return f"The policy allows this draft a grant of at most {largest}, and you asked for {terms}."
    return None


def _in_state(connection: sa.Connection, draft_id: str, needed: State) -> Draft:
    [draft] = load(Draft, connection, drafts.select().filter_by(id=draft_id))
    if draft.state is not needed:
        raise Conflict(f"Draft {draft.id} is {draft.state}, so nothing was changed. {progress(draft)}")
    if needed is State.HELD and (draft.expires_at or 0) <= time.time():
        raise Conflict(f"Draft {draft.id} has expired.")
    return draft


def _forbid(bar: str | None) -> None:
    if bar:
        raise Forbidden(bar)


def _vote(
    connection: sa.Connection, draft: Draft, approver: str, terms: Terms | None, agreed: list[str]
) -> Terms | None:
    """Records the approval. Gives the widest grant that everyone who has agreed asked for."""
    connection.execute(votes.delete().filter_by(draft=draft.id, approver=approver))
    row = {"draft": draft.id, "approver": approver, "terms": json.dumps(terms and astuple(terms))}
    connection.execute(votes.insert(), row)
    theirs = sa.select(votes.c.terms).where(votes.c.draft == draft.id, votes.c.approver.in_(agreed))
    asked = list(map(json.loads, connection.scalars(theirs)))
    return Terms(*map(min, zip(*asked, strict=True))) if all(asked) else None
