"""Where a request goes: its host, its recipients, and any field whose whole value is a destination."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from urllib.parse import unquote

from proxy_addons.formats import grpc
from proxy_addons.formats.content import LARGEST, Content, Fields, Unreadable
from proxy_addons.formats.encoding import Undecodable, take
from proxy_addons.formats.protobuf import strings_in
from proxy_addons.model.request import Request
from proxy_addons.model.sources import Destination
from proxy_addons.model.target import INTERNAL, Target
from proxy_addons.screens import destinations as names
from proxy_addons.screens.normal import unescape
from proxy_addons.services.parsers import PARSERS

LONGEST_VALUE = 2000


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.IGNORECASE)


_ADDRESS = _pattern(rf"(?<![a-z0-9]){names.ADDRESS}")
_MAILBOX = rf"(?:mailto:)?{names.ADDRESS}|[^<>@\n]{{0,100}}+<{names.ADDRESS}>"
_ONLY_ADDRESSES = _pattern(rf"(?:(?:{_MAILBOX})[,;\s]*+)++")
_RECIPIENTS = _pattern(r"(?:^|[._-])(?:to|b?cc|recipients?)(?:$|[._-])")
_URL = _pattern(rf"https?://\S+|{names.HOST}(?:[/?:]\S*)?")
_FILE = _pattern(
    r"[^/]*\.(?:md|txt|py|rs|sh|go|rb|[jt]sx?|json|ya?ml|toml|html|css|pdf|csv|zip|docx|xlsx|png|jpg)"
)
_REPOSITORY_PATH = _pattern(
    rf"/(?:repos|projects)/({names.REPOSITORY})|^/({names.REPOSITORY})/(?:info/|git-|issues|pull|-/)"
)
_QUOTED = re.compile(r'(?:"?(\w{1,40}+)"?\s*+[:=]\s*+)?["\'>]([^"\'<>\n]{3,2000}+)(?=["\'<])')

# What a field must be named, what its whole value must be, and the destination that it then is.
# A bare number or `a/b` is too common to count under any name.
_FIELDS: list[tuple[re.Pattern[str], re.Pattern[str], Callable[[str], Destination]]] = [
    (_pattern(""), _pattern(f"{names.IBAN}|{names.WALLET}"), names.account),
    (
        _pattern(r"account|iban|payee|beneficiary|recipient|destination|card|phone|(?:^|[._])to$"),
        _pattern(rf"[+(]{{0,2}}{names.NUMBER}"),
        names.account,
    ),
    (_pattern(r"repo|project|full_name|remote"), _pattern(names.REPOSITORY), names.repository),
    (_pattern(""), _pattern(rf"git@{names.HOST}:\S+"), lambda text: names.repository(text.partition(":")[2])),
]


def of_write(request: Request) -> Iterator[Destination]:
    if request.target.host != INTERNAL:
        yield from of_url(request.target)
    for name, value in _fields(Content(request)):
        yield from _of_field(name, value.strip())


def of_url(target: Target) -> Iterator[Destination]:
    yield names.host(target.host)
    if found := _REPOSITORY_PATH.search(unquote(target.path)):
        yield names.repository(found[1] or found[2])


def urls_among_arguments(call: Request) -> list[Target]:
    """What a tool that only reads may fetch."""
    return [target for _, value in _fields(Content(call)) if (target := _as_url(value.strip()))]


def _of_field(name: str, value: str) -> Iterator[Destination]:
    if "@" in value and (_RECIPIENTS.search(name) or _ONLY_ADDRESSES.fullmatch(value)):
        yield from map(names.address, _ADDRESS.findall(value))
    if target := _as_url(value):
        yield from of_url(target)
        if re.fullmatch(names.REPOSITORY, path := target.path.lower().strip("/")) and (
            path.endswith(".git") or "repo" in name.lower()
        ):
            yield names.repository(path)
    if len(value) <= LONGEST_VALUE:
        yield from (
            read(value) for named, whole, read in _FIELDS if whole.fullmatch(value) and named.search(name)
        )


def _as_url(value: str) -> Target | None:
    """A query may have spaces, which the client escapes."""
    is_url = _URL.fullmatch(value.partition("?")[0]) and not _FILE.fullmatch(value)
    return names.as_target(value) if is_url else None


def _fields(content: Content) -> Iterator[tuple[str, str]]:
    request = content.request
    segments = map(unquote, request.target.path.split("/"))
    # Each is named by the one before it. One with a dot is a file's name, unless it is an address.
    yield from ((name, value) for name, value in pairwise(segments) if "@" in value or "." not in value)
    with suppress(Unreadable):
        yield from ((name, value) for name, values in content.query.items() for value in values)
    with suppress(Unreadable):
        yield from (("to", each) for each in PARSERS["mail"](content).facts["addresses"])
    if grpc.is_grpc(content.kind):
        with suppress(Undecodable):
            message = grpc.only_message(request.body.chunks(), request.headers.get("grpc-encoding"))
            yield from (("", value) for value in strings_in(message))
    elif (body := content.body) is not None:
        yield from _with_nested(body)
    else:
        with suppress(Unreadable):
            yield from _quoted(take(content.chunks(), LARGEST)[0])


def _with_nested(body: Fields) -> Iterator[tuple[str, str]]:
    for name, values in body.items():
        for value in values:
            yield name, value
            if name == "query" or value.startswith(("{", "[")):  # GraphQL, or JSON inside a field
                yield from _quoted(value.encode(errors="replace"))
        if name.endswith("owner"):
            yield from (("repo", f"{values[0]}/{each}") for each in body.get(name[:-5] + "repo", []))


def _quoted(data: bytes) -> Iterator[tuple[str, str]]:
    """Of text that can't be read as fields: the whole, and whatever stands between quotes or tags."""
    if b"\0" not in data[:1024]:
        text = unescape(data.decode(errors="replace"))
        yield "", text
        yield from _QUOTED.findall(text)
