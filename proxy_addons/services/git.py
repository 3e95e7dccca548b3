"""git's smart HTTP protocol (gitprotocol-http, -pack and -v2), and the LFS batch API."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from proxy_addons.formats.content import LARGEST, Content, Unreadable
from proxy_addons.formats.encoding import take
from proxy_addons.services.parsed import Parsed

FETCH, PUSH = "application/x-git-upload-pack-request", "application/x-git-receive-pack-request"
LFS = "application/vnd.git-lfs+json"
LONGEST_COMMANDS = 8 << 20

_ID = r"(?:[0-9a-f]{40}|[0-9a-f]{64})"
_WORD = r"[^\x00-\x20]+"
_TERM = r"[^\x00-\x20&]{1,1000}"
"""Free text in a fetch. With no `&`, it is no field of a form."""
_FETCH_LINE = re.compile(
    rf"(?:want {_ID}(?: {_TERM})* ?|(?:have|shallow) {_ID}|command=(?:fetch|ls-refs|object-info|bundle-uri)"
    rf"|(?:agent|object-format|session-id|server-option|promisor-remote)=[ -%'-~]{{0,1000}}|oid {_ID}"
    rf"|(?:deepen|deepen-since|deepen-not|filter|want-ref|ref-prefix|packfile-uris) (?:{_TERM})?"
    r"|done|peel|symrefs|unborn|size|thin-pack|no-progress|include-tag|ofs-delta|deepen-relative|sideband-all"
    r"|wait-for-done)"
)
_COMMAND = re.compile(rf"({_ID}) ({_ID}) ({_WORD})")
_LFS_FIELDS = {"operation", "transfers", "ref", "ref.name", "hash_algo", "cursor", "limit"}
_LFS_FIELDS |= {"objects.oid", "objects.size"}


@dataclass(frozen=True, slots=True)
class Push:
    commands: list[tuple[str, str, str]]
    """Old id, new id, ref."""
    capabilities: list[str]
    options: list[str]


def _lines(data: bytes) -> Iterator[str | None]:
    """Each pkt-line, with None for a flush or a delimiter."""
    position = 0
    while position < len(data):
        if not re.fullmatch(rb"[0-9a-fA-F]{4}", prefix := data[position : position + 4]):
            raise Unreadable("it is not made of pkt-lines")
        length = int(prefix, 16)
        if position + length > len(data):
            raise Unreadable("a pkt-line is cut short")
        line = data[position + 4 : position + length].decode(errors="backslashreplace")
        yield line.removesuffix("\n") if length >= 4 else None
        position += max(length, 4)


def _section(lines: Iterator[str | None]) -> list[str]:
    section: list[str] = []
    for line in lines:
        if line is None:
            return section
        section.append(line)
    raise Unreadable("its commands do not end")


def read_push(content: Content) -> Push:
    if content.kind != PUSH:
        raise Unreadable("it is not declared as a push")
    lines = _lines(take(content.chunks(), LONGEST_COMMANDS)[0])
    commands: list[tuple[str, str, str]] = []
    capabilities: list[str] = []
    for line in _section(lines):
        text, _, offered = line.partition("\0")
        capabilities += offered.split()
        if (command := _COMMAND.fullmatch(text)) and ".." not in text:
            commands.append((command[1], command[2], command[3]))
        elif not re.fullmatch(f"shallow {_ID}", text):
            raise Unreadable("it has a command that the gateway does not know")
    return Push(commands, capabilities, _section(lines) if "push-options" in capabilities else [])


def parse_fetch(content: Content) -> Parsed:
    data, whole = take(content.chunks(), LARGEST)
    plain = whole and content.kind == FETCH and not content.request.target.query
    return Parsed(plain and bool(data) and all(_FETCH_LINE.fullmatch(line) for line in _lines(data) if line))


def parse_push(content: Content) -> Parsed:
    push = read_push(content)
    # An option can merge or deploy, so a rule that names refs does not cover it.
    options = [f"option {option}" for option in push.options]
    refs = [ref for _, _, ref in push.commands]
    changes = [
        ("" if new.strip("0") else "delete ") + ref.removeprefix("refs/heads/")
        for _, new, ref in push.commands
    ]
    probe = take(content.chunks(), 4) == (b"0000", True) and not content.request.target.query
    return Parsed(probe, {"ref": refs + options, "changes": changes + options})


def parse_lfs(content: Content) -> Parsed:
    target, fields = content.request.target, content.body
    if content.kind != LFS or target.query or fields is None or not fields.keys() <= _LFS_FIELDS:
        return Parsed(False)
    return Parsed(content.values("body.operation") == ["download"] or target.path.endswith("/locks/verify"))


def push_of(refs: Iterable[str]) -> bytes:
    """The start of a push to `refs`, for judging one that is only described."""
    return b"".join(_packet(f"{'1' * 40} {'2' * 40} {full_ref(ref)}".encode()) for ref in refs) + b"0000"


def full_ref(ref: str) -> str:
    return ref if ref.startswith("refs/") else f"refs/heads/{ref}"


def rejection(push: Push, why: str) -> bytes:
    """The report that git prints as `! [remote rejected]`."""
    lines = ["unpack ok\n", *(f"ng {ref} {why}\n" for _, _, ref in push.commands)]
    report = b"".join(_packet(line.encode()) for line in lines) + b"0000"
    if {"side-band", "side-band-64k"}.isdisjoint(push.capabilities):
        return report
    return b"".join(_packet(b"\1" + report[at : at + 995]) for at in range(0, len(report), 995)) + b"0000"


def _packet(data: bytes) -> bytes:
    return b"%04x" % (len(data) + 4) + data
