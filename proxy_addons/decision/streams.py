"""A WebSocket or a gRPC stream is judged when it opens, and then each message that it sends is."""

from dataclasses import replace

from proxy_addons.formats import grpc
from proxy_addons.model.request import Bytes, Message, Request
from proxy_addons.model.verdict import Outcome, Verdict

EMPTY_CALL = Message(b"{}", outward=True, is_text=True)


def as_request(opening: Request, message: Message) -> Request:
    """The POST that would carry the same content."""
    if opening.streams:
        headers = opening.headers.without("content-encoding", "grpc-encoding")
        return replace(opening, headers=headers, body=Bytes(grpc.framed(message.content)), streams=False)
    kind = "application/json" if message.is_text else "application/octet-stream"
    headers = opening.headers.without("upgrade", "content-encoding").with_field("Content-Type", kind)
    return replace(opening, method="POST", headers=headers, body=Bytes(message.content))


def is_model_call(verdict: Verdict) -> bool:
    return verdict.operation is not None and verdict.operation.inference and not verdict.operation.write


def without_waiting(verdict: Verdict) -> Verdict:
    """A message can't be drafted: by the time that it was approved, its connection would be gone."""
    if verdict.outcome is not Outcome.HELD:
        return verdict
    message = f"A message needs approval, so send it as a request of its own. {verdict.message}"
    return replace(verdict, outcome=Outcome.REFUSED, message=message)
