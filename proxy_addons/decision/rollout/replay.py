"""Which recorded requests another policy would judge differently."""

from typing import NamedTuple

from proxy_addons.decision.judge import Judge
from proxy_addons.decision.rollout.recorded import Recorded
from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Outcome, Reason
from proxy_addons.policy import Policy
from proxy_addons.policy.hosts import HostSet
from proxy_addons.services.describing import PLAIN_WRITE

_BY_HOST = {Reason.DENIED_HOST, Reason.ADDRESS, Reason.LOCAL_NAME}
_BY_POLICY = {Reason.READ, Reason.OBSERVED, Reason.RULE, Reason.WRITE, Reason.PORT, Reason.DENIED_HOST}
_BY_POLICY |= {Reason.LOCAL_NAME}
_BY_APPROVAL = {Reason.HELD, Reason.GRANT, Reason.APPROVED, Reason.DENIED}


class Replayed(NamedTuple):
    was: str
    now: str | None
    """None if it could not be judged."""
    why: str


def replay(judge: Judge, record: Recorded) -> Replayed:
    was = Outcome.HELD if record.reason in _BY_APPROVAL else record.outcome
    if not (target := record.target):
        return Replayed(was, None, "it is a tool's call, or its URL was not recorded whole")
    verdicts = record.possible(judge, target)
    now, by = verdicts[-1].outcome, verdicts[-1].decided_by or verdicts[-1].reason
    dressed_as_read = record.method in SAFE_METHODS and record.decided_by == PLAIN_WRITE
    if any(verdict.outcome is not now for verdict in verdicts) or dressed_as_read:
        return Replayed(was, None, "it depends on the query, headers or body, which are not recorded")
    if record.reason not in _BY_POLICY | _BY_APPROVAL and now not in (was, Outcome.REFUSED):
        return Replayed(was, None, f"it was {was} for a reason that rules do not decide ({record.reason})")
    return Replayed(was, now, "no rule" if by == PLAIN_WRITE else by)


def replay_reads(judge: Judge, policy: Policy, host: str) -> Replayed:
    """Of reads that passed, only the host is recorded."""
    was = Outcome.ALLOWED
    refusal = judge.network.check_target(
        Target.parse(f"https://[{host}]/" if ":" in host else f"https://{host}/")
    )
    if refusal and refusal.reason in _BY_HOST:
        return Replayed(was, Outcome.REFUSED, refusal.reason)
    for rule in policy.rules:
        takes_reads = not (rule.operation or rule.ref) and not SAFE_METHODS.isdisjoint(
            rule.methods or ["GET"]
        )
        if rule.effect != "allow" and takes_reads and host in HostSet(rule.host or ["*"]):
            return Replayed(was, None, f"rule '{rule.name}' may stop some, and their paths are not recorded")
    return Replayed(was, was, "")
