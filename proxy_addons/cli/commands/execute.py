"""`holdgate exec`"""

import os
import sys
from pathlib import Path

import click

from proxy_addons.cli.checking import describe
from proxy_addons.cli.commands.files import language_for, language_option, read_script
from proxy_addons.cli.commands.settings import checker_for, read_settings
from proxy_addons.cli.options import policy_option
from proxy_addons.commands.launch import launcher
from proxy_addons.nearby import decode

_NOT_RUN = 126


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@language_option
@policy_option
def exec_script(
    file: Path, arguments: tuple[str, ...], language: str | None, policy_path: Path | None
) -> None:
    """Check a script, then run exactly the bytes that were checked. Exits 1 if it is refused."""
    source = read_script(file)
    text = decode(source)
    spoken = language_for(file, text, language)
    verdict = checker_for(read_settings(policy_path)).script(text, spoken, str(file), arguments)
    if not verdict.allowed:
        click.echo(describe(verdict), err=True)
        sys.exit(1)
    from proxy_addons.linux import sealed_file  # the checks do without ctypes

    argv = launcher(spoken, text, str(file.absolute()), sealed_file(source))
    try:
        os.execvp(argv[0], [*argv, *arguments])
    except OSError as error:
        click.echo(f"Can't run {argv[0]}: {error.strerror}.", err=True)
        sys.exit(_NOT_RUN)
