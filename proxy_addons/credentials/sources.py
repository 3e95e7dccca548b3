"""Reads a value from a variable, a file or a command."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from proxy_addons.policy.secrets import Source

PATIENCE = 30
SHORTEST = 8
"""A shorter secret would be found, and masked, in ordinary text."""
LONGEST = 16 * 1024


class Token(NamedTuple):
    value: str
    lifetime: float | None = None
    refresh_token: str | None = None


class Unavailable(Exception):
    """The message quotes nothing that a command or a server said, since that may hold a secret."""


def read(source: Source) -> str:
    try:
        if source.command:
            value = _run(source.command).decode("utf-8-sig")
        else:
            value = (
                source.file.read_text("utf-8-sig") if source.file else os.environ.get(source.env or "", "")
            )
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"{describe(source)} can't be read ({type(error).__name__})") from None
    if not value.strip():
        raise Unavailable(f"{describe(source)} is {'' if source.command else 'not set, or is '}empty")
    return value.strip()


def read_line(source: Source, shortest: int = SHORTEST) -> str:
    if not is_line(value := read(source), shortest):
        raise Unavailable(
            f"{describe(source)} must hold one line of {shortest} to {LONGEST:,} ASCII characters"
        )
    return value


def is_line(value: str, shortest: int = SHORTEST) -> bool:
    return shortest <= len(value) <= LONGEST and value.isascii() and value.isprintable()


def describe(source: Source) -> str:
    if source.command:
        return f"the output of {Path(source.command[0]).name}"
    return f"the file {source.file}" if source.file else f"the variable {source.env}"


def _run(command: tuple[str, ...]) -> bytes:
    program, nowhere = Path(command[0]).name, subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere, cwd="/", start_new_session=True
    ) as process:
        try:
            output, _ = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise Unavailable(f"the command {program} did not finish in {PATIENCE} seconds") from None
    if process.returncode:
        raise Unavailable(f"the command {program} ended with status {process.returncode}")
    return output
