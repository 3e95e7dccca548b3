"""Signs AWS requests, with botocore."""

import hashlib
import threading
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from botocore.auth import UNSIGNED_PAYLOAD, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import ReadOnlyCredentials
from botocore.session import Session

from proxy_addons.credentials.sources import Unavailable, read_line
from proxy_addons.decision.signatures import S3, Signature
from proxy_addons.model.request import Headers, Request
from proxy_addons.policy.secrets import Aws, Source

_AGENTS_OWN = ("authorization", "x-amz-date", "date", "x-amz-security-token", "x-amz-content-sha256")


class AwsKeys:
    def __init__(self, aws: Aws) -> None:
        """Raises `Unavailable` if a variable that the policy names is not set."""
        keys = [read_line(Source(env=variable)) for variable in aws.key_variables]
        self.fixed = ReadOnlyCredentials(keys[0], keys[1], keys[2] if keys[2:] else None) if keys else None
        self._profile = aws.profile
        self._chain: Any = None
        self._turn = threading.Lock()

    def current(self) -> ReadOnlyCredentials:
        """Blocks while botocore renews keys that are about to expire."""
        if self.fixed:
            return self.fixed
        try:
            with self._turn:
                self._chain = self._chain or Session(profile=self._profile).get_credentials()
            keys = self._chain and self._chain.get_frozen_credentials()
        except Exception as error:  # a credential process, or a damaged cache, can raise anything
            raise Unavailable(f"AWS's credential chain failed ({type(error).__name__})") from None
        if not keys:
            raise Unavailable("AWS's credential chain found no keys")
        return keys


class _Signer(SigV4Auth):  # type: ignore[misc]
    """Takes the payload's hash ready made, since a body may be too large for memory."""

    def payload(self, request: AWSRequest) -> str:
        return str(request.context["payload"])

    def _normalize_url_path(self, path: str) -> str:
        return _canonical(path, "/") if self._service_name in S3 else str(super()._normalize_url_path(path))


def sign(signature: Signature, keys: ReadOnlyCredentials, request: Request) -> Request:
    """For the agent's region and service. Only the headers that make up the signature change."""
    target, headers = request.target, request.headers.without(*_AGENTS_OWN)
    declared = request.headers.get("x-amz-content-sha256")
    payload = declared if declared == UNSIGNED_PAYLOAD else _digest(request)
    if declared or signature.service in S3:
        headers = headers.with_field("X-Amz-Content-SHA256", payload)
    query = "&".join(
        "=".join(_canonical(part.replace("+", " ")) for part in pair.split("=", 1))
        for pair in (target.query or "").split("&")
        if pair
    )
    signed = AWSRequest(request.method, f"{target.origin}{target.path}?{query}")
    signed.context["payload"] = payload
    for name, value in headers.fields:
        if name.lower() in signature.headers or name.lower().startswith("x-amz-"):
            signed.headers[name] = value.encode("latin-1").decode(errors="replace")
    _Signer(keys, signature.service, signature.region).add_auth(signed)
    added = [(name, value) for name, value in signed.headers.items() if name.lower() not in headers]
    return replace(request, headers=Headers([*headers.fields, *added]))


def _canonical(text: str, safe: str = "") -> str:
    return quote(unquote_to_bytes(text), safe)


def _digest(request: Request) -> str:
    digest = hashlib.sha256()
    for chunk in request.body.chunks():
        digest.update(chunk)
    return digest.hexdigest()
