"""A request as the gateway recorded it, without its query, headers or body."""

from dataclasses import dataclass

from proxy_addons.decision.judge import Judge
from proxy_addons.model.principal import Principal
from proxy_addons.model.request import Request
from proxy_addons.model.target import INTERNAL, Target
from proxy_addons.model.verdict import Stop, Verdict

_NOT_AS_SENT = ("***", "[secret]", "...")


@dataclass(frozen=True, slots=True)
class Recorded:
    agent: str
    method: str
    url: str
    outcome: str
    reason: str
    decided_by: str | None = None

    @property
    def target(self) -> Target | None:
        """None for a call of a tool, and for a URL that was masked or cut short."""
        if any(mark in self.url for mark in _NOT_AS_SENT):
            return None
        try:
            target = Target.parse(self.url)
        except Stop:
            return None
        return None if target.host == INTERNAL else target

    def possible(self, judge: Judge, target: Target) -> list[Verdict]:
        if refusal := judge.network.check_target(target):
            return [refusal]
        request = Request(self.method, target, principal=Principal(self.agent))
        return judge.rulebook.possible(request, self.decided_by)
