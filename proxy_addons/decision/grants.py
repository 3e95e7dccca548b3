"""How far an approval reaches.

A person's grant covers its draft's operation on the same target, for no more money or recipients. A grant
`for_retry` is the approval of a draft that the gateway can't send itself. It covers that draft's own retry.
If the draft has a `scope`, it also covers the steps that follow, whose content nobody could see in advance.
A grant of the preset covers all of a run's routine work in its repository.
"""

from decimal import Decimal

from proxy_addons.model.lifecycle import State
from proxy_addons.model.records import Draft, Grant
from proxy_addons.model.verdict import Operation, Verdict
from proxy_addons.services.describing import PLAIN_WRITE

PRESET = "coding preset"
"""In place of an operation's name."""


def is_approval_of(grant: Grant, twin: Draft) -> bool:
    """A deploy's first request may go again after an error, by which the origin asks for missing files."""
    turned_down = twin.state is State.SENT and (twin.status or 0) >= 400 and _has_steps(grant)
    return grant.for_retry and grant.draft == twin.id and (twin.state is State.APPROVED or turned_down)


def covers(grant: Grant, verdict: Verdict) -> bool:
    operation = verdict.operation
    assert operation
    if any(map(_may_need_others, [verdict, *(step.verdict for step in verdict.steps)])):
        return False
    if grant.operation == PRESET:
        return grant.target == operation.routine_in
    if (grant.rule, grant.operation) != (verdict.rule and verdict.rule.name, operation.name):
        return False
    repeats = not (grant.for_retry or operation.once) and operation.target == grant.target
    follows = (operation.step or operation.closes) and _is_in_scope(grant, operation)
    money = bool(operation.risk and operation.risk.money)
    return (
        (repeats or follows)
        and not _is_unmeasured(operation.name, money, operation.amount)
        and _within(operation.amount, grant.amount)
        and _within(operation.recipients, grant.recipients)
    )


def is_step_of(grant: Grant, operation: Operation) -> bool:
    """Whether the grant goes on after this write, with one step less and all of its uses."""
    if grant.for_retry:
        return _has_steps(grant) and not operation.closes
    return operation.step and _is_in_scope(grant, operation)


def is_grantable(draft: Draft) -> bool:
    """False if a grant would have no bound, or would cover nothing."""
    unreadable = "Infinity" in (draft.amount, draft.recipients)
    return not (draft.once or unreadable or _is_unmeasured(draft.operation, bool(draft.money), draft.amount))


def _may_need_others(verdict: Verdict) -> bool:
    """Read another way, the request falls to a rule whose approvers had no say in this rule's grants."""
    own = verdict.rule and verdict.rule.approvers
    return any((rival and rival.approvers) != own for rival in verdict.rivals)


def _has_steps(grant: Grant) -> bool:
    return grant.scope is not None and grant.steps_left > 0


def _is_in_scope(grant: Grant, operation: Operation) -> bool:
    return _has_steps(grant) and operation.target in (grant.scope or "").split("\n")


def _is_unmeasured(operation: str, money: bool, amount: object) -> bool:
    """A plain write has been searched for anything like a sum, so there None means that it states none."""
    return money and amount is None and operation != PLAIN_WRITE


def _within(asked: Decimal | None, approved: str | None) -> bool:
    if asked is None or approved is None:
        return asked is None and approved is None
    return asked.is_finite() and Decimal(approved).is_finite() and asked <= Decimal(approved)
