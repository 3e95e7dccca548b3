"""git itself, run outside the sandbox to read and edit its own files."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

type Entries = dict[str, list[str]]
"""Each key of a configuration, with its values."""


@dataclass(frozen=True)
class Git:
    program: Path | None
    scratch: Path

    def __call__(self, *words: str | Path, folder: Path = Path("/"), given: bytes = b"", **more: str) -> str:
        """Raises ValueError if git fails."""
        if not self.program:
            raise ValueError("git is not on PATH.")
        kept = {k: v for k, v in os.environ.items() if k.startswith("GIT_CONFIG") or not k.startswith("GIT_")}
        done = subprocess.run(
            [self.program, *words], cwd=folder, env=kept | more, input=given, capture_output=True
        )
        if done.returncode:
            raise ValueError(os.fsdecode(done.stderr).strip())
        return os.fsdecode(done.stdout)

    def parse(self, config: bytes) -> Entries:
        return _entries(
            self("config", "--file=-", "--no-includes", "--list", "-z", given=config).split("\0")[:-1]
        )

    def in_force(self, folder: Path, *scopes: str) -> Entries:
        """With the files that they include."""
        fields = self("config", "--list", "--show-scope", "-z", folder=folder).split("\0")[:-1]
        return _entries(
            line for scope, line in zip(fields[::2], fields[1::2], strict=True) if scope in scopes
        )

    def edit(self, config: bytes, changes: Mapping[str, Sequence[str]]) -> bytes:
        """Comments and order stay. A key with no values is removed."""
        present = self.parse(config)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            (file := Path(folder, "config")).write_bytes(config)
            for key, values in changes.items():
                if key in present:
                    self("config", "--file", file, "--unset-all", "--", key)
                for value in values:
                    self("config", "--file", file, "--add", "--", key, value)
            return file.read_bytes()


def as_config(entries: Mapping[str, Sequence[str]]) -> bytes:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    lines, last = [], None
    for key, values in entries.items():
        section, *middle, name = key.split(".")
        if (head := f"[{section} {quoted('.'.join(middle))}]" if middle else f"[{section}]") != last:
            lines.append(last := head)
        lines += [f"\t{name} = {quoted(value)}" for value in values]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _entries(lines: Iterable[str]) -> Entries:
    entries: Entries = {}
    for line in lines:
        key, has_value, value = line.partition("\n")
        if "." in key:
            entries.setdefault(key, []).append(value if has_value else "true")
    return entries
