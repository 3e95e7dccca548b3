"""AWS: calls named by `Action` or `X-Amz-Target`, and S3's two ways of naming a bucket."""

import re

from proxy_addons.formats.content import FORM, Content, Unreadable
from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.services.parsed import Parsed

_REGION = r"[a-z]{2}(?:-[a-z]+)+-\d"
_DOMAIN = r"(?:amazonaws\.com(?:\.cn)?|api\.aws)"
# Customers' own hosts (API Gateway, load balancers, instances, buckets) have more labels than these.
_AWS_ITSELF = re.compile(rf"(?:(?:api|streams|\d{{12}})\.)?(?!s3)[a-z0-9-]+(?:\.{_REGION})?\.{_DOMAIN}")
_CUSTOMERS = re.compile(r"(?:^|\.)(?:s3(?:-[a-z0-9-]+)?|execute-api|elb|compute(?:-1)?)\.")
_S3 = re.compile(rf"(?:(.+)\.)?s3(?:-[a-z0-9-]+)?(?:\.dualstack)?(?:\.{_REGION})?\.{_DOMAIN}")
_READING = re.compile(
    r"(?:Batch|Transact)?(?:Get|List|Describe|Lookup|Search|Filter)[A-Z]\w*|Query|Scan|AssumeRole\w*"
)
_PART_OF_UPLOAD = re.compile(r"uploads|uploadId|partNumber|x-id|(?i:x-amz-.*)")
_BEYOND_UPLOAD = re.compile(r"x-amz-(?:acl|grant-.*|copy-source|website-redirect-location)", re.IGNORECASE)


def parse_call(content: Content) -> Parsed:
    request, target = content.request, content.request.target
    actions = [name.rpartition(".")[2] for name in request.headers.get_all("x-amz-target")]
    fields = content.body if content.kind == FORM else {}
    if fields is None:
        raise Unreadable("its form can't be read")
    for name, values in [*content.query.items(), *fields.items()]:
        actions += values if name.lower() == "action" else []
    reading = all(map(_READING.fullmatch, actions))
    if request.method in SAFE_METHODS and not request.body.size:
        return Parsed(reading or bool(_CUSTOMERS.search(target.host)), {"action": actions})
    # On any other path, a REST API would ignore the action.
    by_action = actions and target.path == "/" and _AWS_ITSELF.fullmatch(target.host)
    return Parsed(bool(by_action) and reading and content.body is not None, {"action": actions})


def parse_s3(content: Content) -> Parsed:
    """The object, with whatever makes the request more than an upload of its body."""
    request = content.request
    found = _S3.fullmatch(request.target.host)
    place = (found[1] if found and found[1] else "") + request.target.path
    extras = [f"?{name}" for name in content.query if not _PART_OF_UPLOAD.fullmatch(name)]
    in_query = [(name, value) for name, values in content.query.items() for value in values]
    for name, value in [*request.headers.fields, *in_query]:
        extras += [f"({name.lower()}: {value})"] if _BEYOND_UPLOAD.fullmatch(name) else []
    return Parsed(False, {"object": [" ".join([place.removeprefix("/"), *sorted(extras)])]})
