"""What running a program comes to: something refused, or something more to look at."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from proxy_addons.commands.languages import Language
from proxy_addons.model.command_kinds import Kind


class Run(NamedTuple):
    argv: Sequence[str]
    placeholder: str | None = None
    """Standard input replaces this text in the arguments or, when it is empty, follows them."""


class Code(NamedTuple):
    text: str
    language: Language = Language.SHELL
    arguments: Sequence[str] = ()


class Script(NamedTuple):
    path: str
    language: Language | None = None
    arguments: Sequence[str] = ()
    optional: bool = False
    """It is no surprise if there is no such file."""


class PackageScript(NamedTuple):
    """An entry under `scripts` in package.json."""

    name: str
    rest: str


class Input(NamedTuple):
    text: str
    line: int = 0
    """Where a here-document starts."""


type Effect = Kind | Run | Code | Script | PackageScript
type Rule = Callable[[Sequence[str]], Iterable[Effect]]
"""Takes the arguments after the program's name."""
type Table = dict[str, Rule]
"""A key lists programs, with spaces between them."""
