"""Who may decide a draft: the quorums that apply to it, and how far its approvals have got."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from proxy_addons.approvals.approvers import Approver
from proxy_addons.model.verdict import Verdict
from proxy_addons.policy import Policy
from proxy_addons.policy.approvers import Quorum


def noted(verdict: Verdict) -> str:
    """What a draft keeps of the rules that had a say in it, so that renaming one does not open it to all."""
    verdicts = [step.verdict for step in verdict.steps] or [verdict]
    notes: dict[str, object] = {}
    for rule in (rule for each in verdicts for rule in (each.rule, *each.rivals)):
        quorum = rule and rule.approvers
        notes[rule.name if rule else ""] = quorum and quorum.model_dump(by_alias=True, exclude_unset=True)
    return json.dumps(notes)


@dataclass(frozen=True, slots=True)
class Quorums:
    """Those of the policy in force."""

    rules: Mapping[str, Quorum | None] = field(default_factory=dict)
    tools: Mapping[str, Quorum | None] = field(default_factory=dict)
    default: Quorum = field(default_factory=Quorum.model_construct)

    @classmethod
    def of(cls, policy: Policy) -> Self:
        return cls(
            {rule.name: rule.approvers for rule in policy.rules},
            {tool.name: tool.approvers for tool in policy.tools},
            policy.approvals.approvers,
        )

    def over(self, rule: str | None, operation: str, notes: str | None) -> list[Quorum]:
        """A tool's call answers to its own entry, and to the rule of each request that it sends."""
        then = json.loads(notes) if notes else {rule or "": None}
        named = [
            self.rules.get(name, None if quorum is None else Quorum.model_validate(quorum))
            for name, quorum in then.items()
        ]
        tool = self.tools.get(operation)
        return list(
            dict.fromkeys([*(quorum or tool or self.default for quorum in named), *filter(None, [tool])])
        )


NO_QUORUMS = Quorums()


@dataclass(frozen=True, slots=True)
class Ballot:
    quorums: Sequence[Quorum]
    owner: str | None
    voters: Sequence[Approver]
    """Those who have approved, and are still approvers."""

    @property
    def needed(self) -> int:
        return max(quorum.count for quorum in self.quorums)

    @property
    def agreed(self) -> list[str]:
        """An approval counts only for as long as its giver could give it again."""
        return [voter.name for voter in self.voters if not self._bar_to_counting(voter)]

    @property
    def most_uses(self) -> int:
        return min(quorum.grant.uses for quorum in self.quorums)

    @property
    def longest_grant(self) -> float:
        return min(quorum.grant.seconds for quorum in self.quorums)

    @property
    def tally(self) -> str:
        """For people, when not just anyone's approval will do."""
        groups = " and ".join(dict.fromkeys(" or ".join(it.groups) for it in self.quorums if it.groups))
        among = f" from {groups}" if groups else ""
        if agreed := self.agreed:
            return f"{len(agreed)} of {self.needed} approvals{among}: {', '.join(agreed)}."
        if self.needed > 1:
            return f"It needs {self.needed} approvals{among}."
        return f"It needs an approval{among}." if groups else ""

    def bar_to_approving(self, approver: Approver) -> str | None:
        repeated = approver.name in self.agreed and len(self.agreed) < self.needed
        return "You have approved it. Someone else must too." if repeated else self._bar_to_counting(approver)

    def bar_to_denying(self, approver: Approver) -> str | None:
        """Stopping a write is safe, so the run's owner and the admin may always do it."""
        exempt = not approver.bar and (approver.is_admin or self._is_owner(approver))
        return None if exempt else self._bar_to_deciding(approver)

    def bar_to_resolving(self, approver: Approver) -> str | None:
        return None if approver.is_admin else self._bar_to_deciding(approver)

    def _bar_to_counting(self, approver: Approver) -> str | None:
        own = self._is_owner(approver) and not all(quorum.owner for quorum in self.quorums)
        return self._bar_to_deciding(approver) or (
            "Someone else must approve your run's draft." if own else None
        )

    def _bar_to_deciding(self, approver: Approver) -> str | None:
        if approver.bar:
            return approver.bar
        for quorum in self.quorums:
            if quorum.groups and not approver.is_in(quorum.groups):
                return f"Only {' or '.join(quorum.groups)} may decide this draft."
        return None

    def _is_owner(self, approver: Approver) -> bool:
        """A run's owner is a login name, and a provider's name for the same person is often an address."""
        name, owner = approver.name.casefold(), (self.owner or "").casefold()
        return owner in (name, name.partition("@")[0])
