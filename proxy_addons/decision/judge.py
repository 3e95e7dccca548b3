"""The one decision path: the URL's text, then rules and services, then content.

The gateway, the sender of approved drafts and `holdgate explain` all ask a `Judge`. The agent is known
before it is asked, and DNS comes after, so a refused or held request causes no lookup.
"""

from dataclasses import replace

from proxy_addons.decision.credentials import CredentialRules, replayable_if_signed
from proxy_addons.decision.network import NetworkRules
from proxy_addons.decision.rulebook import UNREAD, Rulebook
from proxy_addons.decision.sources import SourceRules
from proxy_addons.decision.streams import EMPTY_CALL, as_request, is_model_call, without_waiting
from proxy_addons.decision.toolbox import Toolbox
from proxy_addons.formats import grpc
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Outcome, Reason, Verdict, refuse
from proxy_addons.policy import Policy
from proxy_addons.screens.keys import OwnSecrets
from proxy_addons.screens.leaks import LeakScreen
from proxy_addons.tools.calls import is_call

_NOT_A_STREAM = refuse(Reason.WRITE, "The gRPC stream is refused: no rule with `stream: true` allows it.")


class Judge:
    def __init__(self, policy: Policy, own: OwnSecrets | None = None) -> None:
        self.network = NetworkRules(policy.network)
        self.rulebook = Rulebook(policy)
        self.credentials = CredentialRules(policy.secrets)
        self.leaks = LeakScreen(policy, own or OwnSecrets())
        self.sources = SourceRules(policy, self.leaks.redact)
        self.tools = Toolbox(policy, self.leaks, self.decide)

    def refusal_before_body(self, request: Request) -> Verdict | None:
        """A refusal that no body could change."""
        return self.network.check_target(request.target) or self.rulebook.refusal_before_body(request)

    def decide(self, request: Request) -> Verdict:
        if is_call(request):
            return self.tools.decide(request)
        if refusal := self.network.check_target(request.target):
            return refusal
        verdict = self._by_rules(request)
        if (
            request.tool
            and not verdict.rule
            and verdict.reason in (Reason.WRITE, Reason.HELD, Reason.OBSERVED)
        ):
            # The tool's rating, which its call was judged by, takes the place of the defaults.
            verdict = Verdict(Outcome.ALLOWED, Reason.RULE, operation=verdict.operation)
        if verdict.outcome is Outcome.REFUSED:
            return verdict
        request = as_sent(request, verdict)
        verdict = replayable_if_signed(request, verdict)
        inference = verdict.operation is not None and verdict.operation.inference
        sign_in = verdict.operation is not None and verdict.operation.sign_in
        content = self.credentials.check(request, verdict.rule) or self.leaks.check(
            request, inference, sign_in
        )
        if content.allowed:
            return verdict
        return replace(content, rule=verdict.rule, operation=verdict.operation)

    def opens_stream(self, request: Request) -> bool:
        """Whether this head begins a gRPC call that its rule treats as a stream."""
        if not grpc.is_grpc(request.headers.get("content-type")):
            return False
        rule = self.rulebook.decide(replace(request, body=UNREAD)).rule
        return rule is not None and rule.stream

    def decide_message(self, opened: Verdict, message: Request) -> Verdict:
        """A model call is judged as it is over HTTP. Other messages go by the rule that opened the way."""
        verdict = (
            self.decide(message) if is_model_call(opened) else self.leaks.check(message, inference=False)
        )
        if verdict.allowed and is_model_call(opened) and not is_model_call(verdict):
            verdict = replace(verdict, outcome=Outcome.HELD)  # only requests are matched against drafts
        return without_waiting(verdict)

    def _by_rules(self, request: Request) -> Verdict:
        if request.streams:
            verdict = self.rulebook.decide(replace(request, body=UNREAD))
            return verdict if verdict.rule and verdict.rule.stream else _NOT_A_STREAM
        verdict = self.rulebook.decide(request)
        if (
            "upgrade" in request.headers
            and request.method == "GET"
            and not (verdict.rule or request.body.size)
        ):
            call = self.rulebook.decide(as_request(request, EMPTY_CALL))
            return call if call.allowed and is_model_call(call) else verdict
        return verdict


def as_sent(request: Request, verdict: Verdict) -> Request:
    """The request without the headers that its rule strips."""
    if not (verdict.rule and verdict.rule.strip_headers):
        return request
    return replace(request, headers=request.headers.without(*map(str.lower, verdict.rule.strip_headers)))
