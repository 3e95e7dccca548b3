"""The repository that each checkout had before any command ran in it, since a command can add a remote."""

import hashlib
import os
import shlex
from pathlib import Path

from proxy_addons.sandbox import host


def doubt_about(origin: str | None, project: Path, state: Path) -> str | None:
    """Why `origin` may be an earlier command's choice, and how the user can make it their own."""
    writable = (folder for folder in project.parents if folder not in (Path("/"), *host.homes()))
    note, *above = (
        state / "origins" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
        for folder in (project, *writable)
    )
    note.parent.mkdir(mode=0o700, exist_ok=True)
    if not note.exists():
        note.write_text("" if any(map(Path.exists, above)) else origin or "")
    if not origin or note.read_text().strip() == origin:
        return None
    confirm = f"echo {shlex.quote(origin)} > {shlex.quote(str(note))}"
    return f"No preset covers {origin}, as a command may have set that remote. To confirm it, run: {confirm}"
