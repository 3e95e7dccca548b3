"""What one person can do with one draft. It only shapes the page: the store checks every decision again."""

from dataclasses import dataclass

from proxy_addons.admin.backend import Backend
from proxy_addons.approvals import Draft, Terms
from proxy_addons.approvals.approvers import Approver
from proxy_addons.approvals.decisions import bar_to_granting

OFFERED = Terms(3600, 5)


@dataclass(frozen=True)
class Choices:
    """Each `bar` says why that can't be done."""

    draft: Draft
    tally: str
    needed: int
    bar_to_approving: str | None
    bar_to_denying: str | None
    bar_to_granting: str | None
    bar_to_resolving: str | None
    offered: Terms
    most_uses: int
    offers_preset: bool


def choices_for(backend: Backend, approver: Approver, drafts: list[Draft]) -> list[Choices]:
    quorums = backend.quorums()

    def of(draft: Draft) -> Choices:
        ballot = backend.store.decisions.ballot(draft, quorums)
        return Choices(
            draft,
            ballot.tally,
            ballot.needed,
            ballot.bar_to_approving(approver),
            ballot.bar_to_denying(approver),
            bar_to_granting(draft, ballot),
            ballot.bar_to_resolving(approver),
            Terms(min(OFFERED.seconds, ballot.longest_grant), min(OFFERED.uses, ballot.most_uses)),
            ballot.most_uses,
            backend.store.decisions.offers_preset(draft, ballot),
        )

    return list(map(of, drafts))
