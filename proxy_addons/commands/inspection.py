"""One check. It follows text into programs, and programs into the text and files that they run."""

import json
import posixpath
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple

from proxy_addons.commands.languages import Language, language_of
from proxy_addons.commands.limits import MAX_NESTING, Budget, TooLarge
from proxy_addons.commands.programs import effects_of
from proxy_addons.commands.programs.effects import Code, Effect, Input, PackageScript, Run, Script
from proxy_addons.commands.programs.http import sends_input
from proxy_addons.commands.unknown import UNKNOWN, known
from proxy_addons.model.command_kinds import Kind
from proxy_addons.model.text import shorten

type ReadFile = Callable[[str], str | None]

# Imported on first use: most checks need one grammar, and start-up time is most of a command's cost.
_READERS = {
    Language.SHELL: "shell",
    Language.PYTHON: "code.python",
    Language.JAVASCRIPT: "code.javascript",
    Language.TYPESCRIPT: "code.typescript",
}
_STANDARD_INPUT = {"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}


class Place(NamedTuple):
    line: int = 1
    file: str = ""
    inline: bool = False
    """The text is a string within that line, so its own line breaks don't count."""

    def down(self, rows: int) -> "Place":
        return self if self.inline else Place(self.line + rows, self.file)

    def __str__(self) -> str:
        return f"line {self.line} of {shorten(self.file, 120)}" if self.file else f"line {self.line}"


class Finding(Exception):
    def __init__(self, kind: Kind, words: str, place: Place) -> None:
        self.kind, self.words, self.place = kind, words, place


class Inspection:
    """Raises `Finding` at the first thing of a refused kind."""

    def __init__(self, refused: Collection[Kind], read_file: ReadFile | None, max_size: int) -> None:
        self.budget = Budget(max(max_size, 10_000))
        self.folder = ""
        self.environment: ChainMap[str, list[list[str]]] = ChainMap()
        self._refused = refused
        self._read_file = read_file
        self._max_size = max_size
        self._written: dict[str, str] = {}
        self._followed: set[tuple[object, ...]] = set()
        self._nesting = 0

    def report(self, kind: Kind, words: str, place: Place) -> None:
        if kind in self._refused:
            raise Finding(kind, words, place)

    def source(self, text: str, language: Language, place: Place, arguments: Sequence[str] = ()) -> None:
        """Looks at text that runs in a process of its own."""
        reader = import_module(f"{__package__}.{_READERS[language]}")
        outer = self.folder, self.environment
        self.environment = self.environment.new_child()
        with self.entering(text, place):
            reader.inspect(text.removeprefix("\ufeff"), self, place, arguments)
        self.folder, self.environment = outer

    @contextmanager
    def entering(self, text: str, place: Place) -> Iterator[None]:
        if len(text) > self._max_size:
            raise TooLarge(f"{place.file or 'This'} is longer than {self._max_size:,} characters.")
        if self._nesting > MAX_NESTING:
            raise RecursionError
        self.budget.spend(10 + len(text) // 8)
        self._nesting += 1
        yield
        self._nesting -= 1

    def run(self, argv: Sequence[str], place: Place, stdin: Input | None = None) -> None:
        self.budget.spend(len(argv))
        words = self.budget.keep(" ".join(argv))
        if stdin and sends_input(argv):
            self.report(Kind.HTTP_WRITE, words, place)
        for effect in effects_of(argv):
            self.apply(effect, words, place, stdin)

    def apply(self, effect: Effect, words: str, place: Place, stdin: Input | None = None) -> None:
        match effect:
            case Kind():
                self.report(effect, words, place)
            case Run(argv, placeholder) if placeholder is not None:
                for filled in _fill(argv, placeholder, stdin.text if stdin else UNKNOWN):
                    self.run(filled, place)
            case Run(argv):
                self.run(argv, place, stdin)
            case Code(text, language, arguments):
                if not known(text):
                    self.report(Kind.UNKNOWN, words, place)
                self.source(text, language, place._replace(inline=True), arguments)
            case Script():
                self._script(effect, words, place, stdin)
            case PackageScript():
                self._package_script(effect, place)

    def read(self, path: str) -> str:
        """The text that will be at `path` by the time the command gets this far."""
        path = self.locate(path)
        if path in self._written:
            return self.budget.keep(self._written[path])
        self.budget.spend(10)
        text = self._read_file(path) if self._read_file and known(path) else None
        return UNKNOWN if text is None else self.budget.keep(text)

    def write(self, path: str, text: str, append: bool = False) -> None:
        before = self.read(path).removesuffix(UNKNOWN) if append else ""
        self._written[self.locate(path)] = self.budget.keep(before + text)

    def locate(self, path: str) -> str:
        folder = "" if path.startswith("~") else self.folder
        return self.budget.keep(posixpath.normpath(posixpath.join(folder, path)))

    def _script(self, script: Script, words: str, place: Place, stdin: Input | None) -> None:
        if script.path not in _STANDARD_INPUT:
            text, start = self.read(script.path), Place(1, self.locate(script.path))
        elif stdin and stdin.line:
            text, start = stdin.text, place._replace(line=stdin.line)
        else:
            text, start = stdin.text if stdin else UNKNOWN, place._replace(inline=True)
        if script.optional and text == UNKNOWN:
            return
        language = script.language or language_of(script.path, text)
        if not language and not text.startswith("#!"):
            language = Language.SHELL
        if not language or not known(text):
            self.report(Kind.UNKNOWN, words, place)
        if language and text != UNKNOWN and self._first_time(text, language, *script.arguments):
            self.source(text, language, start, (script.path, *script.arguments))

    def _package_script(self, script: PackageScript, place: Place) -> None:
        try:
            scripts = dict(json.loads(self.read("package.json"))["scripts"])
        except (ValueError, LookupError, TypeError):
            return
        for name, rest in (f"pre{script.name}", ""), (script.name, script.rest), (f"post{script.name}", ""):
            if isinstance(text := scripts.get(name), str) and self._first_time(text, rest):
                self.source(f"{text} {rest}", Language.SHELL, place._replace(inline=True))

    def _first_time(self, *run: object) -> bool:
        """Scripts may run themselves, or each other."""
        seen = len(self._followed)
        self._followed.add((self.folder, *run))
        return len(self._followed) > seen


def _fill(argv: Sequence[str], placeholder: str, text: str) -> list[list[str]]:
    """The commands that xargs makes of its input."""
    if not placeholder:
        return [[*argv, *text.split()]]
    lines = text.splitlines()
    if len(lines) * max(map(len, lines), default=0) * sum(map(len, argv)) > 1_000_000:
        lines = [UNKNOWN]
    return [[word.replace(placeholder, line) for word in argv] for line in lines]
