"""The answers that the gateway makes itself."""

import json
from dataclasses import replace
from http import HTTPStatus

from proxy_addons.engine.flow import NOWHERE, Flow
from proxy_addons.formats import grpc
from proxy_addons.formats.redaction import safe_url
from proxy_addons.model.request import Bytes, Headers, Response
from proxy_addons.model.verdict import Outcome, Reason, Verdict
from proxy_addons.services.shapes import refusal_response

_STATUS = {Outcome.REFUSED: 403, Outcome.HELD: 428}
_FAILURE_STATUS = {Reason.TIMEOUT: 504, Reason.STORE: 503, Reason.CLASSIFIER: 503, Reason.GATEWAY_ERROR: 503}
_DO_NOT_RETRY = [("X-Should-Retry", "false"), ("Stripe-Should-Retry", "false")]


def settled(flow: Flow) -> Verdict:
    """A write that has gone out is never reported as refused, or the agent would repeat it."""
    verdict = flow.verdict
    if not (flow.sent and flow.writes):
        return verdict
    if flow.origin_status:
        sent = f"The request was sent and answered with status {flow.origin_status}, so do not repeat it."
        message = f"{sent} The answer is withheld: {verdict.message}"
        return replace(verdict, outcome=Outcome.FAILED, reason=Reason.RESPONSE_WITHHELD, message=message)
    message = f"{verdict.message} The request was sent and may have taken effect: check before repeating it."
    return replace(verdict, outcome=Outcome.FAILED, message=message)


def response_for(flow: Flow) -> Response:
    verdict = flow.verdict
    status = _STATUS.get(verdict.outcome) or _FAILURE_STATUS.get(verdict.reason, 502)
    if verdict.reason is Reason.BUDGET and verdict.outcome is Outcome.REFUSED:
        status = 429  # it passes, and clients retry this status
    response = refusal_response(
        None if flow.egress.target is NOWHERE else flow.egress, status, verdict.message
    )
    if grpc.is_grpc(flow.arrival.headers.get("content-type") or flow.egress.headers.get("content-type")):
        response = _as_grpc_status(flow, response.phrase, passing=status == 429 or status >= 500)
    fields = [*response.headers.fields, ("Holdgate-Reason", verdict.reason), ("Cache-Control", "no-store")]
    if flow.draft:
        fields.append(("Holdgate-Hold", flow.draft))
    if flow.sent and flow.writes:
        fields += _DO_NOT_RETRY
    return replace(response, headers=Headers(fields))


def _as_grpc_status(flow: Flow, message: str, passing: bool) -> Response:
    """A gRPC client shows only the status, and hides the text of any other answer."""
    status = grpc.status_fields(flow.verdict, message, may_retry=passing and not (flow.sent and flow.writes))
    return Response(200, "OK", Headers([("Content-Type", grpc.CONTENT_TYPE), *status]))


def shown_url(flow: Flow) -> str | None:
    """With no query, and no secret in its host or path."""
    target = flow.egress.target
    return None if target is NOWHERE else flow.config.judge.leaks.redact(safe_url(target))


def as_json(value: object, status: int = 200) -> Response:
    return internal_response(status, "application/json", json.dumps(value).encode() + b"\n")


def internal_response(status: int, kind: str, body: bytes) -> Response:
    headers = Headers([("Content-Type", kind), ("Holdgate-Internal", "1")])
    return Response(status, HTTPStatus(status).phrase, headers, Bytes(body))


def problem(status: int, message: str) -> Response:
    return as_json({"message": message, "error": {"message": message}}, status)
