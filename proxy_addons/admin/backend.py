"""What the API and the console both work with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fastapi import HTTPException

from proxy_addons.admin.logins import Logins
from proxy_addons.approvals import Conflict, Draft, State, Terms
from proxy_addons.approvals.previews import preview_of
from proxy_addons.approvals.quorums import Quorums
from proxy_addons.model.records import Evidence, Grant
from proxy_addons.policy import Policy
from proxy_addons.policy.approvals import Approvals
from proxy_addons.previews import Extent, Preview, preview_answer
from proxy_addons.runtime.config import Config
from proxy_addons.runtime.store import Store


@dataclass(frozen=True)
class Installation:
    """Where the gateway listens, and what a sandbox on the same machine must hide."""

    listen: str
    state: str
    policy: str | None
    addon_files: list[str]
    secret_variables: list[str]
    secret_files: list[str]
    loopback_ports: list[int]
    """Those of this machine that the policy lets agents reach, and that a sandbox can stand in for."""
    run_token: str


@dataclass(frozen=True)
class Detail:
    draft: Draft
    evidence: Evidence | None
    request: Preview | None
    answer: Preview | None
    tally: str = ""
    """Who has approved a held draft, and who must."""
    offer: str | None = None
    """The preset that may be given with its approval."""


@dataclass(frozen=True)
class Approval:
    draft: Draft
    grant: Grant | None
    tally: str
    """Who has approved. Until they are enough, the draft is still held."""


@dataclass(frozen=True)
class Backend:
    store: Store
    config: Callable[[], Config]
    describe: Callable[[], Installation]
    metrics: Callable[[], bytes]
    ready: Callable[[], bool]
    changed: Callable[[], None]

    @property
    def logins(self) -> Logins:
        return Logins(self.store)

    def policy(self) -> Policy:
        return self.config().policy

    def settings(self) -> Approvals:
        return self.policy().approvals

    def quorums(self) -> Quorums:
        return Quorums.of(self.policy())

    def redact(self, text: str) -> str:
        return self.config().judge.leaks.redact(text)

    def draft(self, prefix: str) -> Draft:
        return only(self.store.drafts.starting_with(prefix), "draft")

    def contents(self, draft: Draft, extent: Extent) -> Detail:
        """Without the tally and the offer."""
        vault = self.store.vault
        answer = vault.answer(draft.id) if draft.status else None
        return Detail(
            draft,
            self.store.marks.behind(draft.id),
            preview_of(vault, draft, extent, self.redact),
            preview_answer(answer, self.redact).abridged(extent) if answer else None,
        )

    def detail(self, draft: Draft, extent: Extent) -> Detail:
        detail, decisions = self.contents(draft, extent), self.store.decisions
        if draft.state is not State.HELD:
            return detail
        ballot = decisions.ballot(draft, self.quorums())
        return replace(
            detail, tally=ballot.tally, offer="coding" if decisions.offers_preset(draft, ballot) else None
        )

    def approve(self, prefix: str, approver: str, terms: Terms | None) -> Approval:
        decisions, quorums = self.store.decisions, self.quorums()
        draft, grant = decisions.approve(self.draft(prefix).id, approver, self.settings(), terms, quorums)
        self.changed()
        return Approval(draft, grant, decisions.ballot(draft, quorums).tally)

    def deny(self, prefix: str, approver: str, reason: str | None) -> Draft:
        draft = self.store.decisions.deny(self.draft(prefix).id, approver, reason, self.quorums())
        self.changed()
        return draft

    def resolve(self, prefix: str, approver: str, sent: bool) -> Draft:
        return self.store.decisions.resolve(
            self.draft(prefix).id, approver, sent=sent, quorums=self.quorums()
        )

    def take_note(self, prefix: str, approver: str) -> None:
        self.store.decisions.take_note(self.draft(prefix), approver)

    def revoke(self, prefix: str, approver: str) -> None:
        self.store.grants.revoke(only(self.store.grants.live(prefix), "grant").id, approver)

    def dismiss(self, prefix: str, approver: str) -> None:
        self.store.refusals.dismiss(only(self.store.refusals.escalations(prefix), "escalation").id, approver)

    def clear_mark(self, agent: str, approver: str) -> None:
        if not self.store.marks.clear(agent, approver):
            raise HTTPException(404, "That agent is not marked.")


def only[T](found: Sequence[T], noun: str) -> T:
    if not found:
        raise HTTPException(404, f"No {noun} has that id.")
    if len(found) > 1:
        raise Conflict(f"More than one {noun} has an id that starts like that. Give more of it.")
    return found[0]
