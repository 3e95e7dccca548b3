"""Recognises a request when it is run again, though its bytes differ."""

import hashlib
import json
import re
from contextlib import suppress

from proxy_addons.formats.content import MULTIPART, Content, Unreadable
from proxy_addons.model.request import Request
from proxy_addons.services import git

_PER_ATTEMPT = ("idempotency-key", "x-stripe-client-telemetry", "x-stainless-retry-count")
_TRACING = ("traceparent", "tracestate", "sentry-trace", "x-amzn-trace-id", "npm-session")
_PER_SIGNING = ("x-amz-date", "amz-sdk-invocation-id", "amz-sdk-request", "user-agent")
_AWS_KEY_ID = re.compile(r"AWS4-\S+ Credential=([^/]+)")


def fingerprint(request: Request) -> str:
    content, headers = Content(request), request.headers.without(*_PER_ATTEMPT, *_TRACING)
    if signed := _AWS_KEY_ID.match(headers.get("authorization")):
        headers = headers.without(*_PER_SIGNING).with_field("Authorization", signed[1])
    body = _by_meaning(content)
    if body is not None:
        headers = headers.with_field("Content-Type", content.kind)
    fields = {name: headers.get_all(name) for name in headers.names()}
    digest = hashlib.sha256(
        json.dumps([request.method, request.target.url, fields, body], sort_keys=True).encode()
    )
    for chunk in request.body.chunks() if body is None else ():
        digest.update(chunk)
    return digest.hexdigest()


def _by_meaning(content: Content) -> object:
    with suppress(Unreadable):
        if content.kind == git.PUSH:
            push = git.read_push(content)
            return [push.commands, push.options]
        if content.kind == MULTIPART:
            parts = sorted(content.parts, key=lambda part: part.name)
            return [(part.headers.decode("latin-1"), part.digest.hexdigest()) for part in parts]
    return None
