"""May a tool call run? Its rating decides, and an HTTP tool's requests can only make that stricter."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from proxy_addons.decision.admission import BEYOND_GRANTS
from proxy_addons.decision.rulebook import why_held
from proxy_addons.formats.content import Content
from proxy_addons.formats.redaction import CREDENTIAL_NAME, safe_url
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import CLEAN, Operation, Outcome, Reason, Step, Stop, Verdict, refuse
from proxy_addons.policy import Policy
from proxy_addons.policy.tools import Tool
from proxy_addons.policy.values import Risk, suggest
from proxy_addons.screens.leaks import LeakScreen, mask_keys
from proxy_addons.services.measures import amount_in, count_addresses
from proxy_addons.services.objects import brief
from proxy_addons.tools.calls import DEFINITION, Call, summarise
from proxy_addons.tools.http import HttpTool, WebWrite

_READ = Risk(write=False, reversible=True)
_PLACES = ("method", "url", "currency")
"""Arguments that a grant for a function keeps, as it would for a request."""


class Toolbox:
    def __init__(self, policy: Policy, leaks: LeakScreen, judge: Callable[[Request], Verdict]) -> None:
        self._entries = {tool.name: tool for tool in policy.tools}
        self._leaks, self._judge = leaks, judge
        tools = [WebWrite(), *(HttpTool(tool) for tool in policy.tools if tool.requests)]
        self.http = {each.tool.name: each for each in tools}

    def offered(self) -> list[HttpTool]:
        return [each for name, each in self.http.items() if self._entry(name).action != "refuse"]

    def normalise(self, request: Request) -> Request:
        """The call as it is judged, stored and shown. Raises `Stop` if it is not a valid one."""
        call = Call.read(request)
        if call.local:
            return call.as_request(request.principal)
        tool = self._http_tool(call.name)
        return replace(call, arguments=tool.complete(call.arguments)).as_request(
            request.principal, tool.definition
        )

    def named(self, request: Request) -> HttpTool:
        """The HTTP tool of a normalised call. Raises `Stop` if the policy has changed it since."""
        name = request.target.path.rpartition("/")[2]
        tool = self._http_tool(name)
        if request.headers.get(DEFINITION.lower()) != tool.definition:
            raise Stop(refuse(Reason.RULE, f"{name} was changed in the policy after this call was made."))
        return tool

    def decide(self, request: Request) -> Verdict:
        """On a normalised call."""
        try:
            call = Call.read(request)
            return self._decide_local(call, request) if call.local else self._decide_http(call, request)
        except Stop as stop:
            return stop.verdict

    def _decide_local(self, call: Call, request: Request) -> Verdict:
        entry = self._entries.get(call.name) or Tool(name=call.name)
        places = [brief(json.dumps(call.arguments[name])) for name in _PLACES if name in call.arguments]
        target = " ".join([f"the tool {call.name}", *places])
        verdict = self._by_rating(entry, entry.risk or call.rating, call, request, target)
        writes = verdict.operation and verdict.operation.write
        return _strictest(verdict, self._leaks.check(request, inference=False) if writes else CLEAN)

    def _decide_http(self, call: Call, request: Request) -> Verdict:
        tool, entry = self.named(request), self._entry(call.name)
        requests = list(tool.preview(call.arguments, request.principal))
        verdicts = list(map(self._judge, requests))
        writes = [
            Step(each, verdict, foreseen=not any(step.name for step in tool.tool.requests[:number]))
            for number, (each, verdict) in enumerate(zip(requests, verdicts, strict=True))
            if not (verdict.allowed and verdict.operation and not verdict.operation.write)
        ]
        target = ", ".join(map(_reach, requests, verdicts))
        own = self._by_rating(entry, entry.risk or (Risk() if writes else _READ), call, request, target)
        verdict = _strictest(own, *verdicts)
        if verdict.outcome is Outcome.REFUSED:
            return verdict
        verdict = _with_steps(verdict, writes)
        if verdict.allowed:
            return verdict
        sends = ", then ".join(f"{each.method} {self._shown(safe_url(each.target))}" for each in requests)
        return replace(verdict, message=f"{verdict.message} It sends {sends}.")

    def _by_rating(
        self, entry: Tool, risk: Risk | None, call: Call, request: Request, target: str
    ) -> Verdict:
        shown = {
            key: self._shown(json.dumps(value, ensure_ascii=False)[:500])
            for key, value in _masked(call.arguments).items()
        }
        amount = entry.amount_from or ("amount" if "amount" in call.arguments else None)
        operation = Operation(
            name=call.name,
            write=entry.action == "hold" or not risk or risk.write,
            summary=summarise(call.name, shown),
            target=target,
            risk=risk,
            amount=amount_in(Content(request), f"body.{amount}") if amount else None,
            recipients=_recipients(entry, call),
        )
        effect = entry.action or ("hold" if not risk or risk.held else "allow")
        if effect == "refuse":
            message = f"{call.name} is refused by the policy. {entry.use_instead or 'Ask the user.'}"
            return Verdict(Outcome.REFUSED, Reason.RULE, message, operation=operation)
        if effect == "allow":
            return Verdict(
                Outcome.ALLOWED, Reason.RULE if operation.write else Reason.READ, operation=operation
            )
        why = "It always asks first." if entry.action else why_held(risk) if risk else "It has no rating."
        return Verdict(Outcome.HELD, Reason.HELD, why, operation=operation)

    def _entry(self, name: str) -> Tool:
        return self._entries.get(name) or self.http[name].tool

    def _http_tool(self, name: str) -> HttpTool:
        if name not in self.http:
            raise Stop(refuse(Reason.MALFORMED, f"No tool is named '{name}'. {suggest(name, self.http)}"))
        return self.http[name]

    def _shown(self, text: str) -> str:
        return mask_keys(self._leaks.redact(text))


def _masked(value: Any, depth: int = 20) -> Any:
    """Without what is named like a credential. A summary has no room for what lies deeper."""
    if not depth:
        return "..."
    if isinstance(value, dict):
        return {
            key: "***" if CREDENTIAL_NAME.search(key) else _masked(it, depth - 1) for key, it in value.items()
        }
    return [_masked(item, depth - 1) for item in value[:500]] if isinstance(value, list) else value


def _strictest(own: Verdict, *others: Verdict) -> Verdict:
    """Among equals, what no grant covers comes first."""
    worst = max([own, *others], key=lambda each: (each.strictness, each.reason in BEYOND_GRANTS))
    return replace(worst, rule=None, operation=own.operation)


def _reach(request: Request, verdict: Verdict) -> str:
    """A call has one rule, so a grant keeps here the rules that name who may approve each of its requests."""
    target = verdict.operation.target if verdict.operation else ""
    under = f" (rule '{verdict.rule.name}')" if verdict.rule and verdict.rule.approvers else ""
    return f"{request.method} {target.removeprefix(f'{request.method} ')}{under}"


def _with_steps(verdict: Verdict, steps: Sequence[Step]) -> Verdict:
    """A call is admitted with the rule, the money and the recipients of the writes that it makes."""
    own, operations = verdict.operation, [step.verdict.operation for step in steps if step.verdict.operation]
    assert own
    rules = [step.verdict.rule for step in steps if not step.verdict.allowed] or [
        it.verdict.rule for it in steps
    ]
    money = any(each.risk and each.risk.money for each in operations)
    operation = replace(
        own,
        write=own.write or any(step.verdict.rule for step in steps),
        risk=own.risk.model_copy(update={"money": True}) if own.risk and money else own.risk,
        amount=_measure(own.amount, [each.amount for each in operations]),
        recipients=_measure(own.recipients, [each.recipients for each in operations]),
    )
    return replace(verdict, rule=next(filter(None, rules), None), operation=operation, steps=tuple(steps))


def _measure(declared: Decimal | None, found: Sequence[Decimal | None]) -> Decimal | None:
    measured = [each for each in found if each is not None]
    return sum(measured, Decimal(0)) if measured and declared is None else declared


def _recipients(entry: Tool, call: Call) -> Decimal | None:
    if not entry.recipients_from:
        return None
    given = (call.arguments.get(name) for name in entry.recipients_from)
    lists = (value if isinstance(value, list) else [value] for value in given if value)
    return count_addresses([str(each) for values in lists for each in values])
