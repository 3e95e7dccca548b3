"""What a client changes each time that it tries the same write, and which says nothing about the write."""

import re
from fnmatch import fnmatchcase

from proxy_addons.model.request import Headers, read_basic
from proxy_addons.model.target import Target
from proxy_addons.policy.secrets import PREFIX

_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FROM_A_NAME = re.compile(r"(?i).{14}[35].{4}[89ab].{16}")
"""UUIDs of versions 3 and 5, which a caller derives from an invoice's number or the like."""

_KEY_HEADER = re.compile(r".*idempoten.*|paypal-request-id|repeatability-request-id")
_RANDOM_KEY = re.compile(rf"(?i)(?:[a-z-]+-retry-)?{_UUID}|\d{{19}}_[\w-]{{6}}")
"""As SDKs make one up. The second form is stripe-go's."""
_KEY_FIELD = re.compile(
    r"(?i)(\b(?:(?:client(?:request)?|idempotency|creation|execute|provision|terminate|update)token"
    rf'|(?:creator|updater)requestid|callerreference)(?:"\s*:\s*"|=|>))({_UUID})\b'.encode()
)
"""Members that botocore's models mark as `idempotencyToken`, in JSON, a form or XML."""
_UNORDERED_LISTS = (
    ("api.vercel.com/*", "files", "file"),
    ("*/info/lfs/objects/batch", "objects", "oid"),
    ("*/info/lfs/objects/batch", "transfers", ""),
)
"""Clients list these in an order that changes from run to run: the URL, the list, and its items' key."""

_INCIDENTAL = re.compile(
    r"(?:x-)?(?:ms-|amzn?-|amz-sdk-)?(?:client-)?(?:request|correlation|trace|span|invocation)-?id"
    r"|.*-(?:retry-(?:count|attempt|num)|client-telemetry)"
    r"|traceparent|tracestate|baggage|b3|newrelic|sentry-trace|x-cloud-trace-context|grpc-(?:trace-bin|timeout)"
    r"|(?:x-b3|x-datadog|ot-tracer|uberctx)-.*|elastic-apm-traceparent|request-context|npm-session"
    r"|date|x-(?:amz|ms|goog)-date|amz-sdk-request|x-goog-api-client"
    r"|grpc-previous-rpc-attempts|sec-websocket-key|user-agent"
)
_SIGNATURE_IN_URL = re.compile(
    r"(?i)(?:x-(?:amz|goog)-(?:signature|date|expires|credential|security-token))=.*"
)
_AZURE_SIGNATURE = re.compile(r"(?:sig|s[et]|sk[et])=.*")
_PLACEHOLDER = re.compile(PREFIX + r"[\w.-]+")
_AWS_KEY_ID = re.compile(r"AWS4-\S+ Credential=(ASIA\w{8}|[^/]+)")
"""A temporary key is new with each session. Only its start, which follows the account, stays."""


def lasting_headers(headers: Headers, *, signed_anew: bool) -> tuple[Headers, list[str]]:
    """The headers that make a write what it is, and the random idempotency keys that were left out.

    A write that is `signed_anew` for each attempt keeps of its credential only the id of an AWS key, or the
    name of one of the gateway's secrets.
    """
    kept, keys = [], []
    for name, value in headers.fields:
        name = name.lower()
        if _KEY_HEADER.fullmatch(name) and _is_random(value.strip('"'), headers):
            keys.append(value)
        elif _KEY_HEADER.fullmatch(name) or not _INCIDENTAL.fullmatch(name):
            kept.append((name, value))
    lasting = Headers(kept)
    if signed := _AWS_KEY_ID.match(lasting.get("authorization")):
        return lasting.without("x-amz-security-token").with_field("Authorization", signed[1]), keys
    if signed_anew:
        credential = lasting.get("authorization")
        secrets = _PLACEHOLDER.findall(read_basic(credential) or credential)
        return lasting.with_field("Authorization", " ".join(secrets)), keys
    return lasting, keys


def _is_random(key: str, headers: Headers) -> bool:
    """Stripe's Python SDK leaves a UUID's version to chance too."""
    derived = _FROM_A_NAME.fullmatch(key) and "PythonBindings" not in headers.get("user-agent")
    return _RANDOM_KEY.fullmatch(key) is not None and not derived


def lasting_query(host: str, query: str) -> str:
    """Without the signature of a presigned URL."""
    signature = _AZURE_SIGNATURE if host.endswith(".core.windows.net") else _SIGNATURE_IN_URL
    return "&".join(pair for pair in query.split("&") if not signature.fullmatch(pair))


def lasting_json(target: Target, document: object) -> object:
    for place, name, key in _UNORDERED_LISTS:
        entries = document.get(name) if isinstance(document, dict) else None
        if isinstance(entries, list) and fnmatchcase(target.host + target.path, place):
            entries.sort(key=lambda entry: str(entry.get(key)) if isinstance(entry, dict) else str(entry))
    return document


def without_random_keys(data: bytes) -> tuple[bytes, list[str]]:
    """AWS's SDKs put their idempotency key in a field of the body or the query."""
    return _KEY_FIELD.sub(rb"\1", data), [key.decode() for _, key in _KEY_FIELD.findall(data)]
