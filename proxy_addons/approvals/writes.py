"""A judged write, in the form in which it is admitted, stored and shown."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

from proxy_addons.approvals.quorums import noted
from proxy_addons.formats.redaction import safe_url
from proxy_addons.model.lifecycle import Kind
from proxy_addons.model.request import Request
from proxy_addons.model.sources import UNEXPOSED, Exposure
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Operation, Verdict
from proxy_addons.previews import Preview, preview_request
from proxy_addons.previews.masking import Redact
from proxy_addons.services.fingerprint import Fingerprint, fingerprint
from proxy_addons.tools.calls import is_local_call


@dataclass(frozen=True, slots=True)
class Write:
    request: Request
    verdict: Verdict
    """Its operation quotes no secret."""
    kind: Kind
    fingerprint: Fingerprint
    url: str
    redact: Redact
    exposure: Exposure = UNEXPOSED

    @classmethod
    def of(cls, request: Request, verdict: Verdict, redact: Redact, written: Request | None = None) -> Self:
        """A retry is known by how it was `written`, since an addon may edit each one differently."""
        assert verdict.operation
        kind = _kind(request, verdict.operation)
        if written and kind is Kind.RETRY:  # the retry's own content leaves, so it counts as edited
            written = replace(request, headers=written.headers)
        return cls(
            request,
            replace(verdict, operation=_redacted(verdict.operation, redact)),
            kind,
            fingerprint(written or request, kind, verdict.steps),
            printable(shorten(redact(safe_url(request.target)), 500)),
            redact,
        )

    @property
    def agent(self) -> str:
        return self.request.principal.name

    @property
    def operation(self) -> Operation:
        assert self.verdict.operation
        return self.verdict.operation

    def preview(self) -> Preview:
        return preview_request(self.request, self.redact, self.operation.recipients)

    def columns(self) -> dict[str, object]:
        """What a draft says of the write."""
        operation, risk = self.operation, self.operation.risk
        return {
            "kind": self.kind,
            "agent": self.agent,
            "owner": self.request.principal.owner or None,
            "quorums": noted(self.verdict),
            "summary": operation.summary,
            "method": self.request.method,
            "url": self.url,
            "rule": self.verdict.rule and self.verdict.rule.name,
            "operation": operation.name,
            "target": operation.target,
            "scope": operation.scope,
            "opens": operation.opens,
            "reversible": risk and risk.reversible,
            "money": risk and risk.money,
            "amount": None if operation.amount is None else f"{operation.amount:f}",
            "recipients": None if operation.recipients is None else f"{operation.recipients:f}",
            "step": operation.step,
            "once": operation.once,
            "slot": operation.slot,
            "routine_in": operation.routine_in,
            "size": self.request.body.size,
        }


def _kind(request: Request, operation: Operation) -> Kind:
    if is_local_call(request):
        return Kind.TOOL
    return Kind.REQUEST if operation.replayable else Kind.RETRY


def _redacted(operation: Operation, redact: Redact) -> Operation:
    def distinct(place: str) -> str:
        """Places that differ only in a secret still differ."""
        shown = redact(place)
        return place if shown == place else f"{shown} {hashlib.sha256(place.encode()).hexdigest()[:32]}"

    return replace(
        operation,
        summary=redact(operation.summary),
        target=distinct(operation.target),
        scope=operation.scope and "\n".join(map(distinct, operation.scope.split("\n"))),
        slot=operation.slot and distinct(operation.slot),
        opens=operation.opens and redact(operation.opens),
    )
