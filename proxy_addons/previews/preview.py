"""A preview, and its shorter forms. All of its text is masked and printable."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from typing import Self

from proxy_addons.model.findings import Commit, ShownFile

type Rows = list[tuple[str, str]]

_ROW = 40
"""What a row costs besides its text."""


class Extent(IntEnum):
    """About how many characters of each part are shown."""

    GLANCE = 600
    PAGE = 20_000
    WHOLE = 2_000_000


@dataclass
class Preview:
    size: int
    warnings: list[str] = field(default_factory=list)
    facts: Rows = field(default_factory=list)
    """What the gateway made of it: what happens to a ref, who gets a mail, what an id stands for."""
    commits: list[Commit] = field(default_factory=list)
    lost: list[Commit] = field(default_factory=list)
    headers: Rows = field(default_factory=list)
    query: Rows = field(default_factory=list)
    fields: Rows = field(default_factory=list)
    text: str = ""
    files: list[ShownFile] = field(default_factory=list)
    lfs_objects: list[str] = field(default_factory=list)
    """The ids of those that a push points to. Only the whole preview has them."""
    masked: list[str] = field(default_factory=list)
    """The rows that can be revealed, such as `headers.Authorization`."""
    omitted: list[str] = field(default_factory=list)
    """What is not shown. When this is empty, the person sees everything but the masked values."""

    def dump(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def load(cls, data: bytes) -> Self:
        stored = json.loads(data)
        for part in ("facts", "headers", "query", "fields"):
            stored[part] = list(map(tuple, stored[part]))
        for part, kind in (("commits", Commit), ("lost", Commit), ("files", ShownFile)):
            stored[part] = [kind(**item) for item in stored[part]]
        return cls(**stored)

    def abridged(self, room: int) -> Self:
        omitted = list(self.omitted)
        if len(self.text) > room:
            omitted.append(f"Only the first {room:,} characters of the text are shown.")
        short = replace(
            self,
            facts=_rows(self.facts, 3 * room, "summary", omitted),
            commits=_commits(self.commits, room, "commits", omitted),
            lost=_commits(self.lost, room, "lost commits", omitted),
            headers=_rows(self.headers, max(room, Extent.PAGE), "head", omitted),
            query=_rows(self.query, room, "query", omitted),
            fields=_rows(self.fields, room, "body", omitted),
            text=self.text[:room],
            lfs_objects=self.lfs_objects if room >= Extent.WHOLE else [],
            files=_files(self.files, room, omitted),
        )
        shown = {
            f"{part}.{name}" for part in ("headers", "query", "fields") for name, _ in getattr(short, part)
        }
        short.masked, short.omitted = [it for it in self.masked if it in shown], list(dict.fromkeys(omitted))
        return short


def _rows(rows: Rows, room: int, part: str, omitted: list[str]) -> Rows:
    """A long value takes at most half of what is left, so that it can't push the others out of sight."""
    kept: Rows = []
    for name, value in rows:
        if room <= 0:
            omitted.append(f"The {part} has more fields than are shown.")
            break
        most = max(room if len(kept) == len(rows) - 1 else room // 2, 2 * _ROW)
        if len(name) > most or len(value) > most:
            name, value = name[:most], value[:most] + "..."
            omitted.append(f"A long value in the {part} is cut short.")
        kept.append((name, value))
        room -= len(name) + len(value) + _ROW
    return kept


def _commits(commits: list[Commit], room: int, noun: str, omitted: list[str]) -> list[Commit]:
    kept = [replace(it, message=it.message[: max(room // 20, 300)]) for it in commits[: max(room // 200, 5)]]
    if kept != commits:
        omitted.append(f"The list of {noun} is cut short.")
    return kept


def _files(files: list[ShownFile], room: int, omitted: list[str]) -> list[ShownFile]:
    kept, left = [], 4 * room
    if len(files) > (most := room // 50):
        omitted.append(f"{len(files) - most:,} more files are not listed.")
    for number, file in enumerate(files[:most], 1):
        share = left if number == len(files) else left // 2
        if len(file.text) > share:
            start = file.text[:share] if share >= 4 * _ROW else ""  # a line or two would tell nothing
            file = replace(file, text=start.rpartition("\n")[0] or start, whole=False)
        left -= len(file.text)
        kept.append(file)
    if not all(file.whole for file in kept):
        omitted.append("Not every file is shown in full.")
    return kept
