"""git's smart HTTP protocol (gitprotocol-http, -pack and -v2), and the LFS batch API."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from proxy_addons.formats.content import LARGEST, Content, Unreadable
from proxy_addons.formats.encoding import take
from proxy_addons.formats.git.packets import FLUSH, lines, packet
from proxy_addons.formats.streams import Stream
from proxy_addons.model.findings import Move, PushReport, RefUpdate
from proxy_addons.model.request import Bytes, Request
from proxy_addons.services.lfs_fields import are_bounded
from proxy_addons.services.parsed import Parsed

FETCH, PUSH = "application/x-git-upload-pack-request", "application/x-git-receive-pack-request"
LFS = "application/vnd.git-lfs+json"
LONGEST_COMMANDS = 8 << 20

_ID = r"(?:[0-9a-f]{40}|[0-9a-f]{64})"
_WORD = r"[^\x00-\x20]+"
_TERM = r"[^\x00-\x20&]{1,1000}(?:&[^\x00-\x20=]{0,1000})?"
"""Free text in a fetch. With no `=` after a `&`, it is no field of a form."""
_REF = r"[^\x00-\x20&]{0,1000}(?:&[^\x00-\x20&=%]{0,200}){0,5}"
"""A branch may be named R&D. With no `=` after the `&`, that gives no field of a form a value."""
_FETCH_LINE = re.compile(
    rf"(?:want {_ID}(?: {_TERM})* ?|(?:have|shallow) {_ID}|command=(?:fetch|ls-refs|object-info|bundle-uri)"
    rf"|(?:agent|object-format|session-id|server-option|promisor-remote)=[ -%'-~]{{0,1000}}|oid {_ID}"
    rf"|(?:deepen|deepen-since|filter|packfile-uris) (?:{_TERM})?|(?:deepen-not|want-ref|ref-prefix) {_REF}"
    r"|done|peel|symrefs|unborn|size|thin-pack|no-progress|include-tag|ofs-delta|deepen-relative|sideband-all"
    r"|wait-for-done)"
)
_COMMAND = re.compile(rf"({_ID}) ({_ID}) ({_WORD})")
_EITHER = (Move.FAST_FORWARD, Move.FORCE)
_WORDS = {
    Move.CREATE: ("", "push to {}"),
    Move.FAST_FORWARD: ("", "push to {}"),
    Move.FORCE: ("force ", "force push to {}"),
    Move.DELETE: ("delete ", "delete {}"),
    None: ("maybe force ", "push to {} (maybe by force)"),
}
"""For a grant's target, and for a summary."""


@dataclass(frozen=True, slots=True)
class Push:
    commands: list[tuple[str, str, str]]
    """Old id, new id, ref."""
    capabilities: list[str]
    options: list[str]


def _section(stream: Stream) -> list[str]:
    section: list[str] = []
    for line in lines(stream):
        if stream.tell() > LONGEST_COMMANDS:
            break
        if line is None:
            return section
        section.append(line)
    raise Unreadable("its commands do not end")


def read_push(content: Content, stream: Stream | None = None) -> Push:
    """A `stream` of the content is left at the start of the pack."""
    if content.kind != PUSH:
        raise Unreadable("it is not declared as a push")
    stream = stream or Stream(content.chunks())
    commands: list[tuple[str, str, str]] = []
    capabilities: list[str] = []
    for line in _section(stream):
        text, _, offered = line.partition("\0")
        capabilities += offered.split()
        if (command := _COMMAND.fullmatch(text)) and ".." not in text:
            commands.append((command[1], command[2], command[3]))
        elif not re.fullmatch(f"shallow {_ID}", text):
            raise Unreadable("it has a command that the gateway does not know")
    return Push(commands, capabilities, _section(stream) if "push-options" in capabilities else [])


def parse_fetch(content: Content) -> Parsed:
    data, whole = take(content.chunks(), LARGEST)
    plain = whole and content.kind == FETCH and not content.request.target.query
    said = filter(None, lines(Stream([data])))
    return Parsed(plain and bool(data) and all(map(_FETCH_LINE.fullmatch, said)))


def parse_push(content: Content) -> Parsed:
    push, report = read_push(content), content.request.findings.push
    updates = report.updates if report else [unexamined(*command) for command in push.commands]
    # An option can merge or deploy, so a rule that names refs does not cover it.
    options = [f"option {option}" for option in push.options]
    refs = [update.ref for update in updates]
    facts = {
        "ref": refs + options,
        "refs": sorted(refs),
        "push": [move.value for it in updates for move in ([it.move] if it.move else _EITHER)],
        "changes": [_WORDS[it.move][0] + short_ref(it.ref) for it in updates] + options,
        "deeds": [_WORDS[it.move][1].format(short_ref(it.ref)) for it in updates] + options,
    }
    probe = take(content.chunks(), 4) == (b"0000", True) and not content.request.target.query
    return Parsed(probe, facts)


def parse_lfs(content: Content) -> Parsed:
    target = content.request.target
    if content.kind != LFS or target.query or not are_bounded(content):
        return Parsed(False)
    reads = content.values("body.operation") == ["download"] or target.path.endswith("/locks/verify")
    return Parsed(reads, {"ref": content.values("body.ref.name") or []})


def unexamined(old: str, new: str, ref: str) -> RefUpdate:
    """As far as the command alone tells."""
    move = Move.DELETE if not new.strip("0") else None if old.strip("0") else Move.CREATE
    return RefUpdate(ref, old, new, move, [] if move is Move.DELETE else None)


def without_pack(request: Request) -> Request:
    """A push with only its commands and options, for the screens. Its pack is examined object by object."""
    content = Content(request)
    try:
        read_push(content, stream := Stream(content.chunks()))
    except Unreadable:
        return request
    commands = Bytes(take(content.chunks(), stream.tell())[0])
    return replace(request, headers=request.headers.without("content-encoding"), body=commands)


def push_of(refs: Iterable[str]) -> bytes:
    """The start of a push to `refs`, for judging one that is only described."""
    return b"".join(packet(f"{'1' * 40} {'2' * 40} {full_ref(ref)}".encode()) for ref in refs) + FLUSH


def described(refs: Iterable[str], move: Move, paths: Sequence[str]) -> PushReport:
    return PushReport([RefUpdate(full_ref(ref), "", "", move, paths) for ref in refs])


def short_ref(ref: str) -> str:
    return ref.removeprefix("refs/heads/")


def full_ref(ref: str) -> str:
    return ref if ref.startswith("refs/") else f"refs/heads/{ref}"


def rejection(push: Push, why: str) -> bytes:
    """The report that git prints as `! [remote rejected]`."""
    said = ["unpack ok\n", *(f"ng {ref} {why}\n" for _, _, ref in push.commands)]
    report = b"".join(packet(line.encode()) for line in said) + b"0000"
    if {"side-band", "side-band-64k"}.isdisjoint(push.capabilities):
        return report
    return b"".join(packet(b"\1" + report[at : at + 995]) for at in range(0, len(report), 995)) + b"0000"
