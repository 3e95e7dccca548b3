"""Readies an S3 request that the gateway will sign, so that what is judged and shown is the object itself."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from proxy_addons.decision.signatures import S3, signature_of
from proxy_addons.engine.budgets import Shares
from proxy_addons.engine.flow import Flow, Source
from proxy_addons.engine.spool import Spool
from proxy_addons.formats.aws_chunked import Unframer
from proxy_addons.model.request import Headers, Request
from proxy_addons.model.target import resolve_dots
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.runtime.threads import off_loop_if_large

_UNFRAMED = "unframed"
_FRAMINGS = (
    "STREAMING-UNSIGNED-PAYLOAD-TRAILER",
    "STREAMING-AWS4-HMAC-SHA256-PAYLOAD",
    "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER",
)
_OF_FRAMING = ("content-encoding", "x-amz-content-sha256", "x-amz-decoded-content-length", "x-amz-trailer")


class Unframing:
    def __init__(self, shares: Shares) -> None:
        self._shares = shares

    async def request(self, flow: Flow) -> None:
        signature = signature_of(flow.egress.headers)
        if not signature or signature.service not in S3 or flow.source is not Source.CLIENT:
            return
        if resolve_dots(path := flow.arrival.target.partition("?")[0]) != path:
            why = "S3 takes . and .. as part of a key, and the gateway resolves them"
            raise Stop(refuse(Reason.MALFORMED, f"The request is refused: {why}. Use a key without them."))
        flow.take_edits()
        if flow.egress.headers.get("x-amz-content-sha256") in _FRAMINGS:
            body = flow.metadata[_UNFRAMED] = Spool(self._shares.of(flow.principal.agent))
            flow.egress = await off_loop_if_large(partial(_unframed, body), flow.egress)

    def response(self, flow: Flow) -> None:
        if body := flow.metadata.get(_UNFRAMED):
            body.close()


def _unframed(body: Spool, request: Request) -> Request:
    unframer = Unframer(request.body.chunks())
    try:
        for piece in unframer.data():
            body.write(piece)
        if request.headers.get("x-amz-decoded-content-length") not in ("", str(body.size)):
            raise ValueError("it is not as long as it says")
    except ValueError as error:
        raise Stop(refuse(Reason.MALFORMED, f"The streamed upload is refused: {error}.")) from None
    fields = [*request.headers.without(*_OF_FRAMING).fields, *_codings(request), *unframer.checksums]
    return replace(request, headers=Headers(fields), body=body)


def _codings(request: Request) -> Iterator[tuple[str, str]]:
    """The object's own, which S3 stores with it."""
    codings = map(str.strip, request.headers.get("content-encoding").split(","))
    if kept := ",".join(coding for coding in codings if coding not in ("", "aws-chunked")):
        yield "Content-Encoding", kept
