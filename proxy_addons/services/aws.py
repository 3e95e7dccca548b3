"""AWS: calls named by `Action` or `X-Amz-Target`, and S3's two ways of naming a bucket."""

import re

from proxy_addons.formats.content import FORM, Content, Unreadable
from proxy_addons.formats.readings import SAFE_METHODS, Reading
from proxy_addons.services.hosts import aws_api
from proxy_addons.services.objects import aws_resources
from proxy_addons.services.parsed import Parsed
from proxy_addons.services.tables import ACTION, Effect, look_up, strictest

# API Gateway, load balancers, instances and buckets, where `action` is the customer's own word.
_CUSTOMERS = re.compile(r"(?:^|\.)(?:s3(?:-[a-z0-9-]+)?|execute-api|elb|compute(?:-1)?)\.")
_CBOR_PATH = re.compile(r"/service/\w+/operation/(\w+)")
_S3 = re.compile(r"(?:(.+)\.)?s3[.-].*")
_S3_SETTINGS = re.compile(r"(?:^|\.)s3-(?:control|outposts)")
_PART_OF_UPLOAD = re.compile(
    r"uploads|uploadId|partNumber|x-id|AWSAccessKeyId|Signature|Expires|(?i:x-amz-.*)"
)
_BEYOND_UPLOAD = re.compile(
    r"x-amz-(?:acl|grant-.*|copy-source|website-redirect-location|object-lock-.*)", re.IGNORECASE
)
_SHARES_NOTHING = {"(x-amz-acl: private)", "(x-amz-acl: bucket-owner-full-control)"}


def effect(content: Content, reading: Reading) -> Effect | None:
    request, api = content.request, aws_api(content.request.target.host)
    fetch = request.method in SAFE_METHODS and not request.body.size
    try:
        actions = [] if _CUSTOMERS.search(request.target.host) else _actions(content)
    except Unreadable:
        return None
    if not actions:
        found = look_up("aws", api, reading.method, reading.path, content)
        if reading.method in SAFE_METHODS:
            return (found or "read") if fetch else None
        return found
    # On any other path, a REST API would ignore the action.
    in_cbor = content.kind in ("application/cbor", "") and _CBOR_PATH.fullmatch(reading.path)
    if not (fetch or in_cbor or (reading.path == "/" and content.body is not None)):
        return None
    named = [look_up("aws", api, ACTION, action, content) or "write" for action in actions]
    return strictest([*named, look_up("aws", api, reading.method, reading.path, content)])


def parse_call(content: Content) -> Parsed:
    plainly = Reading(content.request.method, content.request.target.path)
    return Parsed(
        effect(content, plainly) == "read", {"action": _actions(content), "objects": aws_resources(content)}
    )


def _actions(content: Content) -> list[str]:
    request = content.request
    actions = [name.rpartition(".")[2] for name in request.headers.get_all("x-amz-target")]
    if in_path := _CBOR_PATH.fullmatch(request.target.path):
        actions.append(in_path[1])
    fields = content.body if content.kind == FORM else {}
    if fields is None:
        raise Unreadable("its form can't be read")
    for name, values in [*content.query.items(), *fields.items()]:
        actions += values if name.lower() == "action" else []
    return actions


def parse_s3(content: Content) -> Parsed:
    """The object, with whatever makes the request more than an upload of its body."""
    request = content.request
    found = _S3.fullmatch(request.target.host)
    place = ((found[1] if found and found[1] else "") + request.target.path).removeprefix("/")
    extras = [f"?{name}" for name in content.query if not _PART_OF_UPLOAD.fullmatch(name)]
    in_query = [(name, value) for name, values in content.query.items() for value in values]
    for name, value in [*request.headers.fields, *in_query]:
        extras += [f"({name.lower()}: {value})"] if _BEYOND_UPLOAD.fullmatch(name) else []
    bucket, _, key = place.partition("/")
    is_object = bool(bucket and key) and not _S3_SETTINGS.search(request.target.host)
    change = _change(set(extras) - _SHARES_NOTHING) if is_object else "other"
    return Parsed(False, {"object": [" ".join([place, *sorted(extras)])], "change": [change]})


def _change(extras: set[str]) -> str:
    if not extras:
        return "upload"
    return "copy" if all(extra.startswith("(x-amz-copy-source:") for extra in extras) else "other"
