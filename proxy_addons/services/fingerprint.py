"""Recognises a request when it is run again, though its bytes differ.

The two digests err in opposite directions. Writes with one `exact` digest become one draft, so it leaves out
only what is known not to matter. A shared likeness only makes a write wait for a person, so it leaves out
every header, and how the fields were spelled.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from python_multipart.multipart import parse_options_header

from proxy_addons.formats.aws_chunked import Unframer
from proxy_addons.formats.content import FORM, Content, is_json
from proxy_addons.formats.readings import normal_path
from proxy_addons.formats.scrubbing import Scrubber
from proxy_addons.model.lifecycle import Kind
from proxy_addons.model.request import Bytes, Request
from proxy_addons.model.verdict import Step
from proxy_addons.services import git
from proxy_addons.services.attempts import lasting_headers, lasting_json, lasting_query, without_random_keys
from proxy_addons.services.patterns import number

LARGEST_FIELDS = 1 << 20
"""A larger body is known by its bytes."""


@dataclass(frozen=True, slots=True)
class Fingerprint:
    exact: str
    likenesses: tuple[str, ...]
    """Of the method, URL and content. A draft is kept under the first, and a write is looked up under all."""
    random_key: str
    """The idempotency key that was left out, if there was one."""


def fingerprint(request: Request, kind: Kind = Kind.REQUEST, steps: Sequence[Step] = ()) -> Fingerprint:
    """`steps` are the writes that a tool's call makes."""
    content, keys = _lasting(request)
    headers, more = lasting_headers(request.headers, signed_anew=kind is Kind.RETRY)
    body, target, framing = _body(content), content.request.target, None
    if content.kind.startswith("multipart/"):
        headers = headers.with_field("Content-Type", content.kind)
        framing = _all_but_boundary(request) if kind is Kind.RETRY else None
    fields = {name: headers.get_all(name) for name in headers.names()}
    url = [target.origin, target.path, _in_order(target.query or "")]
    exact = _digest([request.method, url, fields, body, framing])
    likenesses = [fingerprint(step.request).likenesses[0] for step in steps if step.foreseen]
    # A call that makes one write is like that write, whichever way the agent asks for it.
    likenesses.insert(1 if len(steps) == 1 else 0, _likeness(content, body))
    return Fingerprint(exact, tuple(likenesses), " ".join(keys + more))


def _lasting(request: Request) -> tuple[Content, list[str]]:
    """Without what is new in the query and the body at each attempt, and the random keys among that."""
    target, body = request.target, request.body
    query, keys = lasting_query(target.host, target.query or "").encode(), []
    if _is_aws_call(request):
        query, in_query = without_random_keys(query)
        data, in_body = without_random_keys(b"".join(body.chunks()))
        body, keys = Bytes(data), in_query + in_body
    return Content(replace(request, target=replace(target, query=query.decode()), body=body)), keys


def _is_aws_call(request: Request) -> bool:
    """As opposed to a file for S3, whose every byte counts."""
    signature = request.headers.get("authorization")
    return signature.startswith("AWS4-") and "/s3/" not in signature and request.body.size <= LARGEST_FIELDS


def _body(content: Content) -> str:
    request = content.request
    with suppress(ValueError, RecursionError):
        if request.headers.get("x-amz-content-sha256").startswith("STREAMING-AWS4"):  # each chunk is signed
            return _hash([b"bytes "], Unframer(request.body.chunks()).data())
        if (
            content.kind == git.PUSH
            and request.method == "POST"
            and request.target.path.endswith("/git-receive-pack")
        ):
            push = git.read_push(content)
            return _digest(["push", push.commands, push.options])
        if content.kind.startswith("multipart/"):
            parts = sorted(content.parts, key=lambda part: part.name)
            return _digest(["parts", [(it.headers.decode("latin-1"), it.digest.hexdigest()) for it in parts]])
        if request.method != "PUT" and request.body.size <= LARGEST_FIELDS:
            if content.kind == FORM and content.body is not None:
                return _digest(["form", _in_order(content.text())])
            if is_json(content.kind) and request.body.size and content.body is not None:
                return _digest(["json", lasting_json(request.target, _typed(content.text()))])
    return _hash([b"bytes "], request.body.chunks())


def _all_but_boundary(request: Request) -> str:
    """Where the retry's own bytes leave, what lies round its parts counts too: an origin may store it."""
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary", b"")
    mask = Scrubber([f"--{boundary.decode('latin-1')}"])
    digest = _hash(map(mask.feed, request.body.chunks()))
    return digest + mask.finish().hex()


def _typed(text: str) -> object:
    """JSON with its numbers as they were written. No document can hold the NaN that marks them."""

    def figure(written: str) -> object:
        return [math.nan, written]

    return json.loads(text, parse_float=figure, parse_int=figure, parse_constant=figure)


def _in_order(form: str) -> list[str]:
    """Repeated names, and the members of a list, keep their order."""
    return sorted(
        form.split("&"), key=lambda pair: pair.partition("=")[0].replace("%5B%5D", "[]").split("[]")[0]
    )


def _likeness(content: Content, body: str) -> str:
    request, target = content.request, content.request.target
    spelled_out = request.body.size <= LARGEST_FIELDS and content.body is not None and not content.attachments
    sources = [content.query, content.body or {}] if spelled_out else [content.query]
    fields = sorted((name, _plain(it)) for source in sources for name in source for it in source[name])
    # AWS's JSON APIs name the operation in a header, where others have a path.
    place = [target.host, normal_path(target.path).rstrip("/"), request.headers.get("x-amz-target")]
    return _digest([request.method.upper(), place, fields, None if spelled_out else body])


def _plain(value: str) -> str:
    return value.rstrip("0").removesuffix(".") if "." in value and number(value) is not None else value


def _digest(value: object) -> str:
    return _hash([json.dumps(value, sort_keys=True).encode()])


def _hash(*sources: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        for chunk in source:
            digest.update(chunk)
    return digest.hexdigest()
