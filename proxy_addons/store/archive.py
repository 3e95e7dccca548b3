"""The audit record's old entries, moved to files that can still be verified."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from pathlib import Path

from proxy_addons.store.audit import START, Audit, Link, Row, Verification
from proxy_addons.store.files import StateError, new_file


def archive(audit: Audit, path: Path, before: float) -> int:
    """Write the entries older than `before` to a new file, and only then trim them. Returns how many."""
    if problem := audit.verify().problem:
        raise StateError(f"{problem} Nothing was archived.")
    start, end = audit.start(), audit.last_before(before)
    if end <= start.seq:
        return 0
    with new_file(path) as file:
        file.write(_line(after=start.seq, hash=start.hash))
        for row in takewhile(lambda row: row.seq <= end, audit.rows(start.seq)):
            file.write(_line(**row._asdict()))
    audit.trim(start, end, path.name)
    return end - start.seq


def verify_with(audit: Audit, paths: Iterable[Path], known_head: str | None) -> Verification:
    """The archives, given in any order, and then the live record, as one chain."""
    starts = sorted((_start(path), path) for path in set(paths))
    rows = chain(*(_rows(path) for _, path in starts), audit.rows(audit.start().seq))
    return audit.check(starts[0][0] if starts else START, rows, known_head)


def _line(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _start(path: Path) -> Link:
    try:
        first = json.loads(next(_lines(path), ""))
        return Link(int(first["after"]), str(first["hash"]))
    except (ValueError, KeyError, TypeError):
        raise StateError(f"{path} is not an archive of the audit record.") from None


def _rows(path: Path) -> Iterator[Row]:
    lines = _lines(path)
    next(lines)
    for line in lines:
        try:
            fields = json.loads(line)
            yield Row(int(fields["seq"]), str(fields["entry"]), str(fields["hash"]))
        except (ValueError, KeyError, TypeError):
            yield Row(0, line, "")  # it breaks the chain, which says where


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            yield from filter(str.strip, file)
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}.") from None
