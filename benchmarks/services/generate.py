"""Writes the gateway's tables from vendors' specs: `python -m benchmarks.services.generate SPECS`."""

import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

from benchmarks.services.effects import EXCEPTIONS, effect, is_fetch
from benchmarks.services.specs import VENDORS
from benchmarks.services.specs.operation import sample
from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.services import tables

HEADING = "# Made from the vendor's specs by benchmarks/services/generate.py. Do not edit."
WITHOUT_TABLE = {"kubernetes"}
"""Its API is so regular that a few paths describe it, custom resources included."""


class Row(NamedTuple):
    effect: str
    method: str
    need: str
    pattern: str


def write_tables(operations, folder, exceptions=EXCEPTIONS):
    for vendor in operations.keys() - WITHOUT_TABLE:
        (folder / f"{vendor}.txt").write_text(table(vendor, operations[vendor], exceptions))


def table(vendor, operations, exceptions):
    by_api = defaultdict(dict)
    for operation in operations:
        for row, surprising in _rows(vendor, operation, effect(vendor, operation, exceptions)):
            for api in operation.apis:
                by_api[api][row] = surprising
    sections = defaultdict(list)
    for api, rows in sorted(by_api.items()):
        sections["\n".join(_lines(_needed(rows)))].append(api)
    parts = (f"[{' '.join(apis)}]\n{text}" for text, apis in sections.items() if text)
    return "\n\n".join([HEADING, *parts]) + "\n"


def _rows(vendor, operation, found):
    """Each with whether the gateway would get it wrong without that row."""
    name, _, field = found.partition(" if ")
    method = "GET" if operation.method in SAFE_METHODS else operation.method
    pattern = operation.path
    if vendor == "aws" and operation.by_action:
        method, pattern = tables.ACTION, operation.call
    elif vendor == "google":
        pattern = re.sub(r"/v\d+(?:(?:alpha|beta|p)\d*)*(?=[/:])", "/v*", pattern, count=1)
    assumed = "read" if is_fetch(operation) else "write"
    query = operation.query.partition("&")[0]
    if field:
        yield Row(name, method, f"+{field}", pattern), True
        name = "read"
    yield Row(name, method, query and f"?{query}", pattern), name != assumed
    if operation.rpc:
        rpc = operation.rpc.partition("*")[0] + "*" if name == "read" else operation.rpc
        yield Row(name, tables.RPC, "", rpc), name != "write"


def _needed(rows):
    """The surprising rows, and each write that could be taken for one of them."""
    listed = [row for row, surprising in rows.items() if surprising]
    writes = [row for row, surprising in rows.items() if not surprising and row.effect == "write"]
    return listed + [write for write in writes if any(_hides_behind(write, row) for row in listed)]


def _hides_behind(write, row):
    """An origin prefers the narrower route, so `POST /items/*` can't hide behind `POST /items/search`."""
    if write.method != row.method or not _overlap(write.pattern, row.pattern):
        return False
    if ":" in row.pattern and ":" not in write.pattern:
        return False  # Google routes by the verb after a colon first
    if write.pattern == row.pattern:
        return bool(write.need) or not row.need
    return not _overlap(write.pattern, sample(row.pattern)) or _overlap(row.pattern, sample(write.pattern))


def _overlap(first, second):
    """Whether some text matches both patterns."""
    one, other = _pieces(first), _pieces(second)
    pending, seen = [(0, 0)], set()
    for i, j in pending:  # grows as it is walked
        if (i, j) in seen:
            continue
        seen.add((i, j))
        a, b = one[i], other[j]
        pending += [(i + 1, j + 1)] * (a == b != "")
        pending += [(i + 1, j)] * ("*" in a or (a != "" and _takes(b, a)))
        pending += [(i, j + 1)] * ("*" in b or (b != "" and _takes(a, b)))
    return (len(one) - 1, len(other) - 1) in seen


@cache
def _pieces(pattern):
    return [*re.findall(r"\*\*?|.", pattern), ""]


def _takes(wildcard, character):
    return wildcard == "**" or (wildcard == "*" and character != "/")


def _lines(rows):
    grouped = defaultdict(list)
    for row in sorted(rows):
        grouped[" ".join(filter(None, row[:3]))].append(row.pattern)
    for start, patterns in grouped.items():
        lines = wrap(" ".join(patterns), 110 - len(start), break_long_words=False, break_on_hyphens=False)
        yield from (f"{start} {line}" for line in lines)


if __name__ == "__main__":
    specs = Path(sys.argv[1])
    write_tables({vendor: read(specs) for vendor, read in VENDORS.items()}, tables.FOLDER)
