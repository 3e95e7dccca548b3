"""`holdgate check command` and `holdgate check script`"""

import sys
from pathlib import Path

import click

from proxy_addons.cli.checking import describe, jsonl_option, run_check, text_argument
from proxy_addons.cli.commands.files import language_for, language_option, read_script
from proxy_addons.cli.commands.settings import checker_for, read_settings
from proxy_addons.cli.options import Misuse, policy_option
from proxy_addons.commands import Language, language_of
from proxy_addons.model.text import printable
from proxy_addons.model.verdict import Verdict
from proxy_addons.nearby import decode


@click.command()
@text_argument
@jsonl_option
@policy_option
def check_command(text: str | None, jsonl: bool, policy_path: Path | None) -> None:
    """Judge a shell command, and the local scripts that it runs."""
    checker = checker_for(read_settings(policy_path))
    run_check(lambda command, _: checker.command(command), text, jsonl)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
@language_option
@jsonl_option
@policy_option
def check_script(
    files: tuple[Path, ...], language: str | None, jsonl: bool, policy_path: Path | None
) -> None:
    """Judge shell, Python, JavaScript and TypeScript files, or standard input."""
    checker = checker_for(read_settings(policy_path))

    def check(text: str, stated: str | None) -> Verdict:
        return checker.script(text, stated or language or language_of("", text) or Language.SHELL)

    if files in ((), (Path("-"),)):
        run_check(check, None, jsonl)
    if jsonl:
        raise Misuse("--jsonl reads standard input. Leave out the files.")
    allowed = True
    for path in files:
        text = decode(read_script(path))
        verdict = checker.script(text, language_for(path, text, language), str(path))
        click.echo(f"{printable(str(path))}: {describe(verdict)}")
        allowed &= verdict.allowed
    sys.exit(0 if allowed else 1)
