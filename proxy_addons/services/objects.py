"""The thing that a call acts on, where one URL serves every thing. A grant is confined to it."""

import hashlib
import json
import re

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.services.parsed import Parsed

LONGEST = 200

_PROSE = re.compile(
    r"(?i)(?:commit_?)?(?:body|title|headline|message|description|comment|note|text|contents?)|clientMutationId"
)
_AWS_RESOURCE = re.compile(
    r"(?:^\w*(?:Name|Id|Identifier|Arn|ARN|Url|URL)s?(?:\.(?:member\.)?\d+)?|TableName)$"
)
_AWS_MESSAGE = ("MessageGroupId", "MessageDeduplicationId")
_STRIPE_MAY_VARY = re.compile(
    r"amount(?:_to_capture|\.value)?|charge|payment_intent|currency|destination|description|memo|reason|expand"
    r"|statement_descriptor\w*|metadata\..*"
)
"""What is measured, named in the target, or only a label."""


def is_prose(name: str, value: object) -> bool:
    return isinstance(value, str) and _PROSE.fullmatch(name) is not None


def without_prose(arguments: object) -> str:
    """Any argument may name the object, so all are kept but those known to be words for people."""

    def kept(value: object) -> object:
        if isinstance(value, dict):
            return {name: kept(item) for name, item in value.items() if not is_prose(name, item)}
        return [kept(item) for item in value] if isinstance(value, list) else value

    try:
        return brief(json.dumps(kept(arguments), sort_keys=True, ensure_ascii=False))
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None


def brief(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    return f"{text[: LONGEST - 40]}... {_digest(text)}"


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def aws_resources(content: Content) -> list[str]:
    """AWS names its parameters by convention, such as `TableName`, `QueueUrl` and `InstanceId.1`."""
    fields = [*content.query.items(), *(content.body or {}).items()]
    found = {
        name.split(".")[1] for name, _ in fields if name.startswith("RequestItems.")
    }  # DynamoDB's tables
    for name, values in fields:
        if _AWS_RESOURCE.search(name) and name not in _AWS_MESSAGE:
            found.update(values)
    return sorted(found)


def parse_stripe(content: Content) -> Parsed:
    """A digest of the `terms`: the accounts, payees, fees and quantities. They may hold a bank's numbers."""
    if content.body is None:
        raise Unreadable("its fields can't be read")
    fields = [*content.query.items(), *content.body.items()]
    terms = sorted(field for field in fields if not _STRIPE_MAY_VARY.fullmatch(field[0]))
    headers = content.request.headers
    terms += [
        (name, headers.get_all(name)) for name in ("stripe-account", "stripe-context") if name in headers
    ]
    return Parsed(False, {"terms": [f"terms {_digest(terms)}"] if terms else []})


def parse_gcs(content: Content) -> Parsed:
    """An upload names its object in the query, or in metadata that is the body or the first of its parts."""
    metadata: object = {}
    if content.kind == "multipart/related" and content.parts:
        try:
            metadata = json.loads(content.parts[0].start, object_pairs_hook=_each_once)
        except (ValueError, RecursionError):
            raise Unreadable("its first part is not JSON") from None
    elif content.request.body.size and content.query.get("uploadType") == ["resumable"]:
        metadata = content.json
    if not isinstance(metadata, dict):
        raise Unreadable("its metadata is not an object")
    names = {*content.query.get("name", []), *([str(metadata["name"])] if "name" in metadata else [])}
    if len(names) != 1:
        raise Unreadable("it does not name one object")
    access = [
        *content.query.get("predefinedAcl", []),
        *([json.dumps(metadata["acl"])] if "acl" in metadata else []),
    ]
    return Parsed(False, {"object": [*names], "access": [f"(access: {each})" for each in access]})


def _each_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(members := dict(pairs)) != len(pairs):
        raise ValueError("it repeats a key")
    return members
