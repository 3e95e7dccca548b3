"""Script files named on the command line."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

import click

from proxy_addons.cli.options import Misuse
from proxy_addons.commands import Language, language_of
from proxy_addons.model.text import printable
from proxy_addons.nearby import MAX_FILE

language_option = click.option(
    "--language",
    type=click.Choice([language.value for language in Language]),
    help="Default: what the #! line says, else the file's extension.",
)


def read_script(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_FILE + 1)
    except OSError as error:
        raise Misuse(printable(f"{path}: {error.strerror}.")) from None
    if len(source) > MAX_FILE:
        raise Misuse(printable(f"{path}: it is too large to be a script."))
    if source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise Misuse(printable(f"{path}: it is UTF-16. Save it as UTF-8."))
    return source


def language_for(path: Path, text: str, stated: str | None) -> Language:
    if language := Language(stated) if stated else language_of(path.name, text):
        return language
    raise Misuse(printable(f"{path}: can't tell its language. Give --language, or start it with a #! line."))
