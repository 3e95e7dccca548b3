"""Changed files as a person reads them."""

from collections.abc import Iterator, Sequence

from proxy_addons.formats.diffs import unified
from proxy_addons.formats.git.objects import Node, lfs_pointer
from proxy_addons.model.findings import Inquiry, ShownFile
from proxy_addons.services.pushes.changes import Change
from proxy_addons.services.pushes.repository import Repository

MOST_DIFFS = 1000
LARGEST_FILE = 2 << 20
ROOM = 4 << 20
"""For the texts that are compared, in all."""

_MODES = {0o100755: "executable", 0o120000: "symbolic link", 0o160000: "submodule"}


def shown_files(repository: Repository, changes: Sequence[tuple[Change, str]]) -> Inquiry[list[ShownFile]]:
    """Each change comes with a remark of its own, which may be empty."""
    nodes = (node for change, _ in changes[:MOST_DIFFS] for node in change[1:] if node and node.is_blob)
    yield from repository.fetch(node.id for node in nodes)
    files, room = [], ROOM
    for number, (change, note) in enumerate(changes):
        entries = [repository.find(node.id) for node in change[1:] if node and node.is_blob]
        size = max((entry.size for entry in entries if entry), default=0)
        fits = number < MOST_DIFFS and size <= min(LARGEST_FILE, room)
        if not fits:
            remark, patch = "too large to show" if size > LARGEST_FILE else "beyond what is shown", None
        elif not all(entries):
            remark, patch = "could not be fetched", None
        else:
            remark, patch = _patch(*(_content(repository, node) for node in change[1:]))
            room -= size if patch else 0
        remarks = ", ".join(filter(None, [*_nature(change), remark, note]))
        files.append(ShownFile(change.path, remarks, patch or "", whole=patch is not None, is_diff=True))
    return files


def _content(repository: Repository, node: Node | None) -> bytes:
    if node and not node.is_blob:
        return b"Subproject commit %s\n" % node.id
    entry = node and repository.find(node.id)
    return entry.content() if entry else b""


def _nature(change: Change) -> Iterator[str]:
    _, before, after = change
    yield "changed" if before and after else "added" if after else "deleted"
    if after and after.mode != (before.mode if before else 0o100644):
        yield ("now " if before else "") + _MODES.get(after.mode, "a plain file")


def _patch(before: bytes, after: bytes) -> tuple[str, str | None]:
    if pointer := lfs_pointer(after):
        return f"an LFS object of {pointer[1]:,} bytes", None
    # A script with one zero byte in it still runs, so that alone does not hide its text.
    if any(data[:8000].count(0) > 8 and not _is_utf8(data) for data in (before, after)):
        return f"binary, {len(after or before):,} bytes", None
    patch = list(unified(*(data.decode(errors="backslashreplace") for data in (before, after))))
    counts = [(sign, sum(line[0] == sign for line in patch)) for sign in "+-"]
    return " ".join(f"{sign}{count:,}" for sign, count in counts if count), "\n".join(patch)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeError:
        return False
    return True
