"""AWS requests that are signed with a placeholder: which of them the gateway signs again."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from proxy_addons.formats.content import Content
from proxy_addons.model.request import Headers, Request
from proxy_addons.policy.secrets import PREFIX

S3 = ("s3", "s3-outposts", "s3-object-lambda", "s3express")

_VERSION_4 = re.compile(
    rf"AWS4-HMAC-SHA256 +Credential={PREFIX}([\w.-]+)/\d{{8}}/([\w-]+)/([\w-]+)/aws4_request *,"
    r" *SignedHeaders=([^\s,]+) *, *Signature=[0-9a-f]+",
    re.ASCII,
)
_PRESIGNED = re.compile(rf"(?i)(?:^|&)(?:X-Amz-Credential|AWSAccessKeyId)={PREFIX}([\w.-]+)")

# The calls whose answer holds new credentials, found from the output shapes in botocore's models.
_MINTING_ACTION = re.compile(
    r"Assume\w*Ro(?:le|ot)\w*|Create\w*AccessKey|(?:Create|Reset)ServiceSpecificCredential"
    r"|Get\w*(?:Session|Federation|Access|Auth|Authorization|Bearer|WebIdentity|Client)Token"
    r"|(?:Get|Request)\w*Credentials(?:For\w+|WithIAM)?|Get\w*(?:Data|Compute)Access|GetSessionEndpoint",
    re.IGNORECASE,
)
_MINTING_PATHS = {
    "account-access": r"/credentials",
    "athena": r"/(?:endpoint|presigned-notebook-url)",
    "bedrock-agentcore": r"/oauth2/token",
    "codeartifact": r"/authorization-token",
    "connect": r"/user/federate/.*",
    "credentialbroker": r"/(?:token|StartOAuthSession)",
    "datazone": r"/(?:credentials|connections/.+)",
    "deadline": r"-roles",
    "eks-auth": r"/assume-role-for-pod-identity",
    "emr-serverless": r"/endpoint",
    "lakeformation": r"/(?:GetTemporary|AssumeDecorated)\w+",
    "lambda": r"/microvms/.*auth-token",
    "s3": r"^/v20180820/accessgrantsinstance/dataaccess",
    "signin": r"/token",
    "sso-oauth": r"/token",
}
_ACTION_IN_FORM = ("sts", "iam", "redshift")


class Signature(NamedTuple):
    secret: str
    region: str
    service: str
    headers: tuple[str, ...]


def signature_of(headers: Headers) -> Signature | None:
    """The agent's Signature Version 4, if its key id is a placeholder."""
    found = _VERSION_4.fullmatch(headers.get("authorization"))
    return found and Signature(found[1], found[2], found[3], tuple(found[4].lower().split(";")))


def presigned_with(request: Request) -> str | None:
    found = _PRESIGNED.search(request.target.query or "")
    return found[1] if found else None


def is_multipart(request: Request) -> bool:
    """One step of an S3 upload. It is of no use without the others, which come only from the agent."""
    return not Content(request).query.keys().isdisjoint(("uploads", "uploadId"))


def why_unsignable(request: Request, signature: Signature) -> str | None:
    payload = request.headers.get("x-amz-content-sha256")
    if payload.startswith("STREAMING-") or "upgrade" in request.headers:
        return "the gateway can't sign a stream of events. Use the service's batch call"
    if signature.service == "s3express" or _mints(request, signature.service):
        return (
            "this call would hand new credentials to the agent. "
            "To act as a role, ask the user to name that role's profile in the policy"
        )
    return None


def _mints(request: Request, service: str) -> bool:
    content, path = Content(request), unquote(request.target.path).rstrip("/")
    if service in _MINTING_PATHS and re.search(f"(?i)(?:{_MINTING_PATHS[service]})$", path):
        return True
    if service in (*S3, "execute-api"):  # their paths and fields are their customers' own
        return False
    fields = content.body if service in _ACTION_IN_FORM else {}
    if fields is None:
        return True
    actions = [name.rpartition(".")[2] for name in request.headers.get_all("x-amz-target")]
    actions.append(path.partition("/operation/")[2])
    for name, values in [*content.query.items(), *fields.items()]:
        actions += values if name.strip().lower() in ("action", "operation") else []
    return any(_MINTING_ACTION.fullmatch(action.strip()) for action in actions)
