"""The one decision path: the URL's text, then rules and services, then content.

The gateway, the sender of approved drafts and `holdgate explain` all ask a `Judge`. The agent is known
before it is asked, and DNS comes after, so a refused or held request resolves no name. Only the reads of an
`inquiry` can, and each of those is judged first.
"""

from dataclasses import replace

from proxy_addons.decision.credentials import CredentialRules, replayable_if_signed
from proxy_addons.decision.network import NetworkRules
from proxy_addons.decision.rulebook import UNREAD, Rulebook
from proxy_addons.decision.sources import SourceRules
from proxy_addons.decision.streams import EMPTY_CALL, as_request, is_model_call, without_waiting
from proxy_addons.decision.toolbox import Toolbox
from proxy_addons.formats import grpc
from proxy_addons.model.findings import Findings, Inquiry
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Operation, Outcome, Reason, Verdict, refuse
from proxy_addons.policy import Policy
from proxy_addons.policy.runs import Run
from proxy_addons.screens.keys import OwnSecrets
from proxy_addons.screens.leaks import LeakScreen
from proxy_addons.services.git import without_pack
from proxy_addons.services.lookups import look_up
from proxy_addons.tools.calls import is_call

_NOT_A_STREAM = refuse(Reason.WRITE, "The gRPC stream is refused: no rule with `stream: true` allows it.")


class Judge:
    def __init__(self, policy: Policy, own: OwnSecrets | None = None, run: Run | None = None) -> None:
        self.network = NetworkRules(policy.network)
        self.rulebook = Rulebook(policy, run)
        self.credentials = CredentialRules(policy.secrets)
        self.leaks = LeakScreen(policy, own or OwnSecrets())
        self.sources = SourceRules(policy, self.leaks.redact)
        self.tools = Toolbox(policy, self.leaks, self.decide)

    def refusal_before_body(self, request: Request) -> Verdict | None:
        """A refusal that no body could change."""
        refusal = self.network.check_target(request.target)
        return refusal if refusal or request.findings.vouched else self.rulebook.refusal_before_body(request)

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
        if request.findings.vouched and verdict.operation and verdict.reason in (Reason.WRITE, Reason.HELD):
            verdict = Verdict(
                Outcome.ALLOWED, Reason.GRANT, operation=replace(verdict.operation, replayable=False)
            )
        if verdict.outcome is Outcome.REFUSED:
            return verdict
        request = as_sent(request, verdict)
        if refusal := self.credentials.check(request, verdict.rule):
            return replace(refusal, rule=verdict.rule, operation=verdict.operation)
        verdict = self.credentials.with_account(request, replayable_if_signed(request, verdict))
        content = self._screen(request, verdict.operation)
        if content.allowed:
            return verdict
        if content.outcome is verdict.outcome:
            content = replace(content, message=f"{verdict.message} {content.message}")
        return replace(content, rule=verdict.rule, operation=verdict.operation)

    def inquiry(self, request: Request, verdict: Verdict) -> Inquiry[Findings] | None:
        """What must be found out for a final verdict. Until then, whatever is unknown counts against it."""
        if not (verdict.operation and verdict.operation.lookup):
            return None
        return look_up(verdict.operation.lookup, as_sent(request, verdict), self.leaks.for_files(request))

    def _screen(self, request: Request, operation: Operation | None) -> Verdict:
        if not (operation and operation.lookup == "git-push"):
            return self.leaks.check(
                request, bool(operation and operation.inference), bool(operation and operation.sign_in)
            )
        head, report = self.leaks.check(without_pack(request), False), request.findings.push
        if report:
            return max(report.verdict, head, key=lambda each: each.strictness)
        files = self.leaks.for_files(request)
        unread = head.allowed and files and files.insists
        return files.unscreened("the push", "its commands can't be read") if files and unread else head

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
