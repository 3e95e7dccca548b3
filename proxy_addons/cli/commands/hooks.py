"""`holdgate hook`"""

import json
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from proxy_addons.cli.commands.files import read_script
from proxy_addons.cli.commands.settings import checker_for, read_settings
from proxy_addons.cli.options import policy_option
from proxy_addons.commands import language_of
from proxy_addons.commands.claude import saved_text, shell_command
from proxy_addons.commands.settings import Settings
from proxy_addons.model.text import printable
from proxy_addons.model.verdict import CLEAN, Verdict
from proxy_addons.nearby import decode

_BLOCK = 2


@click.group()
def hook() -> None:
    """Check an agent's tool calls before they run."""


@hook.command()
@policy_option
def claude(policy_path: Path | None) -> None:
    """A PreToolUse hook for Claude Code. Exits 2, which blocks the call, on a refusal or an error."""
    try:
        verdict = _judge_tool_call(json.load(sys.stdin.buffer), read_settings(policy_path))
    except Exception as error:  # any other exit status would let the call go ahead
        _block(f"Holdgate could not check this call, so it is blocked. {type(error).__name__}: {error}")
    if not verdict.allowed:
        _block(f"Holdgate refused this call. {verdict.message}")


def _block(message: str) -> NoReturn:
    click.echo(printable(message), err=True)
    sys.exit(_BLOCK)


def _judge_tool_call(event: dict[str, Any], settings: Settings) -> Verdict:
    tool, given, folder = event["tool_name"], event["tool_input"], Path(event.get("cwd") or "")
    checker = checker_for(settings, folder)
    if (command := shell_command(tool, given)) is not None:
        return checker.command(command)
    if tool not in ("Write", "Edit", "MultiEdit"):
        return CLEAN
    path = folder / Path(given["file_path"]).expanduser()
    homes = {path.resolve(), path.parent.resolve()}
    if not any(home.is_relative_to(tools.resolve()) for home in homes for tools in settings.tool_folders):
        return CLEAN
    text = saved_text(given, decode(read_script(path)) if tool != "Write" and path.exists() else "")
    language = language_of(path.name, text)
    return checker.script(text, language, str(path)) if language else CLEAN
