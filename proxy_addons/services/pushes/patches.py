"""Changed files as a person reads them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from proxy_addons.formats.diffs import unified
from proxy_addons.formats.git.objects import Node, lfs_pointer
from proxy_addons.formats.git.packs import Id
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
    listed = _with_moves(changes)
    yield from repository.fetch(name for change, *_ in listed[:MOST_DIFFS] for name in _compared(change))
    files, room = [], ROOM
    patch: str | None
    for number, (change, note, source) in enumerate(listed):
        entries = list(map(repository.find, _compared(change)))
        size = max((entry.size for entry in entries if entry), default=0)
        if _is_same(change):
            remark, patch = "", ""
        elif number >= MOST_DIFFS or size > min(LARGEST_FILE, room):
            remark, patch = "too large to show" if size > LARGEST_FILE else "beyond what is shown", None
        elif not all(entries):
            remark, patch = "could not be fetched", None
        else:
            remark, patch = _patch(*(_content(repository, node) for node in change[1:]))
            room -= size if patch else 0
        remarks = ", ".join(filter(None, [*_nature(change, source), remark, note]))
        files.append(ShownFile(change.path, remarks, patch or "", whole=patch is not None, is_diff=True))
    return files


def _with_moves(changes: Sequence[tuple[Change, str]]) -> list[tuple[Change, str, str]]:
    """An added and a deleted file are one that moved, if only they share a content, or else a name.

    The third item is the path that it had.
    """
    left, sources = dict.fromkeys(changes), dict[tuple[Change, str], Change]()
    for likeness in (_content_id, _file_name):
        alike = defaultdict(list)
        for change, note in left:
            if not (change.before and change.after):
                alike[likeness(change), note].append(change)
        for (_, note), group in alike.items():
            gone, added = ([it for it in group if bool(it.after) is side] for side in (False, True))
            if len(gone) == len(added) == 1:
                sources[added[0], note] = gone[0]
                del left[gone[0], note], left[added[0], note]
    return [
        (change._replace(before=source.before), note, source.path) if source else (change, note, "")
        for change, note in changes
        if (source := sources.get((change, note))) or (change, note) in left
    ]


def _content_id(change: Change) -> object:
    return next(node.id for node in change[1:] if node)


def _file_name(change: Change) -> object:
    return change.path.rpartition("/")[2]


def _is_same(change: Change) -> bool:
    return bool(change.before and change.after and change.before.id == change.after.id)


def _compared(change: Change) -> list[Id]:
    return [] if _is_same(change) else [node.id for node in change[1:] if node and node.is_blob]


def _content(repository: Repository, node: Node | None) -> bytes:
    if node and not node.is_blob:
        return b"Subproject commit %s\n" % node.id
    entry = node and repository.find(node.id)
    return entry.content() if entry else b""


def _nature(change: Change, source: str) -> Iterator[str]:
    _, before, after = change
    yield f"moved from {source}" if source else "deleted" if not after else "changed" if before else "added"
    if after and after.mode != (before.mode if before else 0o100644):
        yield ("now " if before else "") + _MODES.get(after.mode, "a plain file")


def _patch(before: bytes, after: bytes) -> tuple[str, str | None]:
    if pointer := lfs_pointer(after):
        return f"an LFS object of {pointer[1]:,} bytes", None
    # A script with one zero byte in it still runs, so that alone does not hide its text.
    if any(data[:8000].count(0) > 8 and not _is_utf8(data) for data in (before, after)):
        return f"binary, {len(after or before):,} bytes", None
    patch = "\n".join(unified(*(data.decode(errors="backslashreplace") for data in (before, after))))
    counts = [(sign, patch.count(f"\n{sign}")) for sign in "+-"]
    remark = " ".join(f"{sign}{count:,}" for sign, count in counts if count)
    if before and after and (b"\r\n" in before) != (b"\r\n" in after):  # which the diff does not show
        remark += ", with other line endings"
    return remark, patch


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeError:
        return False
    return True
