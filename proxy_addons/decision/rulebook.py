"""What a request does, and whether it may: the policy's rules first, then the services, then the default."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from proxy_addons.decision.bounds import bounded
from proxy_addons.decision.matching import RuleIndex, check_parsed, match_details, needs_body, sets_bounds
from proxy_addons.decision.preset import is_on, is_routine
from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import Reading, normal_path, readings
from proxy_addons.formats.sizes import request_too_large
from proxy_addons.model.findings import Move
from proxy_addons.model.request import Bytes, Request
from proxy_addons.model.verdict import Operation, Outcome, Reason, Stop, Verdict
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.policy.rules import Action, Rule
from proxy_addons.policy.runs import Run
from proxy_addons.policy.values import Risk, suggest
from proxy_addons.services.catalogue import Meaning, Services
from proxy_addons.services.describing import PLAIN_WRITE
from proxy_addons.services.measures import amount_in, recipients_in
from proxy_addons.services.patterns import Match, glob

UNREAD = Bytes(b"?")
_ASK = "Use an approved tool, or ask the user to add a rule for it."


class Rulebook:
    def __init__(self, policy: Policy, run: Run | None = None) -> None:
        """Raises PolicyError if a rule names an operation that no service has."""
        self.policy, self._run = policy, run
        self._rules = RuleIndex(policy.rules)
        self._services = Services(policy.services)
        for rule in policy.rules:
            for pattern in rule.operation:
                if not any(glob(pattern, name) for name in self._services.names):
                    hint = suggest(pattern, sorted(self._services.names))
                    raise PolicyError(f"rules: {rule.name}: no operation is named '{pattern}'. {hint}")
            check_parsed(rule, self._services)

    def decide(self, request: Request) -> Verdict:
        """The strictest verdict on any reading. Among equals, a write comes before a read."""
        content = Content(request)
        try:
            ways = readings(content)
            verdicts = [self._judge(content, reading) for reading in ways]
        except Stop as stop:
            return stop.verdict
        verdict = _strictest(verdicts)
        if verdict.outcome is not Outcome.REFUSED and request.body.size > (
            limit := self._limit(verdict.rule)
        ):
            return request_too_large(limit)
        assert verdict.operation
        operation = bounded(verdict.operation, content, ways)
        return verdict if operation is verdict.operation else replace(verdict, operation=operation)

    def candidates(self, request: Request) -> list[Rule]:
        """In order, the rules that some reading of the request might match."""
        ways = readings(Content(request))
        names = {rule.name for way in ways for rule in self._rules.candidates(request, way)}
        return [rule for rule in self.policy.rules if rule.name in names] if names else []

    def with_only(self, rules: list[Rule]) -> "Rulebook":
        """For trying a change out, without loading the services again."""
        trial = copy(self)
        trial._rules = RuleIndex(rules)
        return trial

    def is_forge(self, host: str) -> bool:
        return self._services.is_forge(host)

    def refusal_before_body(self, request: Request) -> Verdict | None:
        """For a request whose body is still to come."""
        reading = Reading(request.method, normal_path(request.target.path))
        rules = self._rules.candidates(request, reading)
        by_fields = any(rule.body or rule.query or rule.amount or rule.recipients for rule in rules)
        if by_fields or self._services.may_know(request.target.host, reading):
            return None
        verdict = self._judge(Content(replace(request, body=UNREAD)), reading)
        return verdict if verdict.outcome is Outcome.REFUSED else None

    def possible(self, request: Request, operation: str | None) -> list[Verdict]:
        """The verdicts that a request might get, when only its method, path and operation are known."""
        content, verdicts = Content(replace(request, body=UNREAD)), []
        reading = Reading(request.method, normal_path(request.target.path))
        for meaning in self._services.possible(content, reading, operation):
            matches = list(self._matches(content, reading, meaning))
            verdicts += [_by_rule(rule, rated) for rule, rated, match in matches if match is not Match.NO]
            if not (matches and matches[-1][2] is Match.YES):
                bounded = any(sets_bounds(rule, rated) for rule, rated, _ in matches)
                verdicts.append(self._by_default(meaning.operation, request, bounded))
        return verdicts

    def largest_body(self, request: Request) -> int:
        rules = self._rules.candidates(request, Reading(request.method, normal_path(request.target.path)))
        certain = rules and not needs_body(rules[0])
        return self._limit(rules[0]) if certain else max(map(self._limit, [None, *rules]))

    def _limit(self, rule: Rule | None) -> int:
        own = rule.limits.request_body if rule else None
        return self.policy.limits.request_body if own is None else own

    def _judge(self, content: Content, reading: Reading) -> Verdict:
        meaning = self._services.meaning(content, reading)
        possible, bounded = [], False
        for rule, rated, match in self._matches(content, reading, meaning):
            if match is Match.YES or (match is Match.MAYBE and rule.effect != "allow"):
                possible.append(_by_rule(rule, rated))
            bounded |= sets_bounds(rule, rated)
        if possible:
            return _strictest(possible)
        verdict = self._by_default(meaning.operation, content.request, bounded)
        if (
            (run := self._run)
            and verdict.reason is Reason.HELD
            and is_routine(run, content, reading, meaning)
        ):
            if is_on(self.policy, run):
                return Verdict(Outcome.ALLOWED, Reason.PRESET, operation=meaning.operation)
            return replace(verdict, operation=replace(meaning.operation, routine_in=run.repository))
        return verdict

    def _matches(
        self, content: Content, reading: Reading, meaning: Meaning
    ) -> Iterator[tuple[Rule, Operation, Match]]:
        """The rules for this head, up to the first that is sure to match."""
        for rule in self._rules.candidates(content.request, reading):
            rated = replace(meaning, operation=_rated(meaning.operation, rule, content))
            yield rule, rated.operation, (match := match_details(rule, content, reading, rated))
            if match is Match.YES:
                return

    def _by_default(self, operation: Operation, request: Request, bounded: bool) -> Verdict:
        if "upgrade" in request.headers:
            why = f"The WebSocket is refused: no rule with `websocket: true` allows it. {_ASK}"
            return Verdict(Outcome.REFUSED, Reason.WRITE, why, None, replace(operation, write=True))
        if not (operation.write or (operation.risk and operation.risk.held)):
            return Verdict(Outcome.ALLOWED, Reason.READ, operation=operation)
        if operation.risk and not operation.risk.held:
            return Verdict(Outcome.ALLOWED, Reason.RULE, operation=operation)
        unmatched = self.policy.unmatched_writes_of(request.principal.agent)
        if operation.risk or unmatched == "hold":
            return Verdict(Outcome.HELD, Reason.HELD, why_held(operation.risk), operation=operation)
        if unmatched == "observe" and not bounded:
            return Verdict(Outcome.ALLOWED, Reason.OBSERVED, operation=operation)
        why = f"{operation.summary} is refused: it is a write, and no rule allows it. {_ASK}"
        return Verdict(Outcome.REFUSED, Reason.WRITE, why, operation=operation)


def why_held(risk: Risk | None) -> str:
    if risk is None:
        return "No rule covers this write."
    if risk.secret:
        return "It hands a stored secret to the agent."
    reasons = ["moves money"] * risk.money + ["can't be undone"] * (not risk.reversible)
    return f"It {' and '.join(reasons)}."


def _strictest(verdicts: list[Verdict]) -> Verdict:
    """An ambiguous request can't choose who approves it: every rule that might hold it has a say."""
    verdict = max(verdicts, key=_severity)
    others = (each for each in verdicts if each is not verdict and each.outcome is Outcome.HELD)
    rivals = tuple(rule for each in others for rule in (each.rule, *each.rivals))
    return replace(verdict, rivals=verdict.rivals + rivals) if rivals else verdict


def _severity(verdict: Verdict) -> tuple[int, bool, bool, bool]:
    """A rule comes before none, since it may also strip headers or count requests."""
    assert verdict.operation
    return verdict.strictness, verdict.operation.write, bool(verdict.rule), not verdict.operation.routine_in


def _rated(operation: Operation, rule: Rule, content: Content) -> Operation:
    """The operation, with what the rule says about it."""
    amount, recipients, summary = operation.amount, operation.recipients, operation.summary
    counts_money = rule.amount or (rule.risk and rule.risk.money)
    unread = counts_money and operation.name == PLAIN_WRITE and content.values("body.amount") is None
    if rule.amount_from or (amount is None and counts_money and (unread or "amount" in (content.body or ()))):
        amount = amount_in(content, rule.amount_from or "body.amount")
        summary += f", amount {amount:,f}" if amount.is_finite() else ""
    if rule.recipients_from:
        recipients = recipients_in(content, rule.recipients_from)
        summary += f", recipients: {recipients:,}" if recipients.is_finite() else ""
    upgrade = "upgrade" in content.request.headers
    stays_open = upgrade or content.request.streams
    return replace(
        operation,
        summary=summary,
        write=upgrade or (rule.risk.write if rule.risk else operation.write),
        risk=rule.risk or operation.risk,
        amount=amount,
        recipients=recipients,
        minor_units=operation.minor_units and not rule.amount_from,
        once=operation.once and not {*rule.push} & {Move.FORCE, Move.DELETE},
        replayable=operation.replayable and rule.replayable and not stays_open,
        opens="every message that is sent until it closes" if stays_open else operation.opens,
    )


_OUTCOMES: dict[Action, tuple[Outcome, Reason]] = {
    "allow": (Outcome.ALLOWED, Reason.RULE),
    "hold": (Outcome.HELD, Reason.HELD),
    "refuse": (Outcome.REFUSED, Reason.RULE),
}


def _by_rule(rule: Rule, operation: Operation) -> Verdict:
    message = ""
    if rule.effect == "refuse":
        message = (
            f"{operation.summary} is refused by rule '{rule.name}'. {rule.use_instead or 'Ask the user.'}"
        )
    elif rule.effect == "hold":
        message = why_held(rule.risk) if rule.risk else f"Rule '{rule.name}' asks for approval."
    return Verdict(*_OUTCOMES[rule.effect], message, rule, operation)
