"""Goes through a script in order, down every branch, keeping track of variables, functions and pipes."""

import re
import shlex
from collections.abc import Callable, Sequence
from itertools import dropwhile

from proxy_addons.commands.inspection import Inspection, Place
from proxy_addons.commands.loopback import is_loopback
from proxy_addons.commands.programs.arguments import parse
from proxy_addons.commands.programs.effects import Input
from proxy_addons.commands.shell.nodes import Array, Command, Substitution, Word
from proxy_addons.commands.shell.output import output_of
from proxy_addons.commands.shell.syntax import Reader
from proxy_addons.commands.shell.words import Expander, Value, as_assignment
from proxy_addons.commands.unknown import MAX_ALTERNATIVES, UNKNOWN, known
from proxy_addons.model.command_kinds import Kind

_RESERVED = [[word] for word in ("if", "then", "elif", "else", "while", "until", "do", "!", "{")]
_DECLARATIONS = [[word] for word in ("export", "local", "declare", "typeset", "readonly")]
_PREFIXES = {"builtin", "command", "time"}
_SOCKET = re.compile(r"/dev/(tcp|udp)/")


def inspect(text: str, inspection: Inspection, place: Place, arguments: Sequence[str]) -> None:
    """A CRLF file is read both ways: git may convert it, which joins the lines that end in a backslash."""
    for reading in dict.fromkeys([text, text.replace("\r\n", "\n")]):
        shell = _Shell(inspection, list(arguments) if arguments else [UNKNOWN, UNKNOWN])
        shell.script(reading, place)
        shell.call_unused_functions()


class _Shell:
    def __init__(self, inspection: Inspection, arguments: list[str]) -> None:
        self._inspection = inspection
        self._name, *self._arguments = arguments
        self._variables = inspection.environment
        self._aliases: dict[str, str] = {}
        self._functions: dict[str, tuple[Command, Place]] = {}
        self._unused: dict[Command, Place] = {}
        self._calling: set[Command | str] = set()
        self._branches = 0

    def script(self, text: str, place: Place, stdin: Input | None = None) -> None:
        reader = Reader(text.replace("\0", ""), self._inspection.budget)  # bash drops NULs
        self._sequence(reader.commands(), place, stdin)
        if not reader.well_formed:
            self._inspection.report(Kind.UNKNOWN, text.strip(), place)

    def call_unused_functions(self) -> None:
        while self._unused:
            self._call(*self._unused.popitem(), [UNKNOWN], None)

    def _sequence(self, commands: list[Command], start: Place, stdin: Input | None) -> Input:
        outputs: list[Input] = []
        for command in commands:
            self._branches += command.conditional
            outputs.append(
                self._command(command, start, outputs.pop() if command.piped and outputs else stdin)
            )
            self._branches -= command.conditional
        return self._together(outputs)

    def _together(self, outputs: list[Input]) -> Input:
        distinct = [output for output in dict.fromkeys(outputs) if output.text]
        if len(distinct) == 1:
            return distinct[0]
        return Input(self._inspection.budget.keep("".join(output.text for output in distinct)))

    def _command(self, command: Command, start: Place, stdin: Input | None) -> Input:
        if command.defines:
            self._functions[command.defines] = command, start
            self._unused[command] = start
            return Input("")
        place = start.down(command.row)
        expander = Expander(self._values, lambda part: self._substitute(part, start), self._inspection.budget)
        words = list(dropwhile(lambda word: word in _RESERVED, command.words))
        outputs = []
        for turn in expander.turns():
            self._inspection.budget.spend()
            self._branches += bool(turn)
            fed, files = self._redirect(command, expander, start)
            argv = expander.fields(self._assign(words, expander))
            if command.body is None:
                output = self._simple(argv, place, fed or stdin)
            elif not turn:
                self._branches += 1
                output = self._sequence(command.body, start, fed or stdin)
                self._branches -= 1
            for path, appends in files:
                self._inspection.write(path, output.text, appends)
            outputs.append(Input("") if files else output)
            self._branches -= bool(turn)
        return self._together(outputs)

    def _redirect(
        self, command: Command, expander: Expander, start: Place
    ) -> tuple[Input | None, list[tuple[str, bool]]]:
        """The input that the command is given, and the files that take its output."""
        stdin, files = None, []
        for operator, word in command.redirects:
            target = expander.text(word)
            if operator == "<<":
                stdin = Input(target, 0 if start.inline else start.down(command.document_row or 0).line)
            elif operator == "<<<":
                stdin = Input(target)
            elif _SOCKET.match(target) and not is_loopback(target.split("/")[3]):
                self._inspection.report(Kind.RAW_SOCKET, f"{operator} {target}", start.down(command.row))
            elif operator == "<" and target != "/dev/null":
                stdin = Input(self._inspection.read(target))
            elif operator in (">", ">>", ">|") and target != "/dev/null":
                files.append((target, operator == ">>"))
        return stdin, files

    def _assign(self, words: list[Word], expander: Expander) -> list[Word]:
        """Makes the assignments that start a command, and gives the words after them."""
        declares = bool(words) and words[0] in _DECLARATIONS
        for position, word in enumerate(words):
            if assignment := as_assignment(word):
                name, adds, parts = assignment
                value = expander.value(parts)
                self._set(name, self._added(name, value, parts) if adds else [value])
            elif declares:
                expander.text(word)
            else:
                return words[position:]
        return []

    def _added(self, name: str, value: Value, parts: Word) -> list[Value]:
        earlier = self._variables.get(name) or [[]]
        if parts and isinstance(parts[0], Array):
            return [old + value for old in earlier]
        return [[self._inspection.budget.keep("".join(old[:1] + value)), *old[1:]] for old in earlier]

    def _simple(self, argv: list[str], place: Place, stdin: Input | None) -> Input:
        name, *words = argv or [""]
        if name in self._aliases and name not in self._calling:
            self._calling.add(name)
            self._eval([self._aliases[name], shlex.join(words)], place, stdin)
            self._calling.remove(name)
        if name in self._functions and self._functions[name][0] not in self._calling:
            if self._inspection.budget.ample:
                return self._call(*self._functions[name], words, stdin)
            self._unused.setdefault(*self._functions[name])
        if name in _PREFIXES and words and words[0] in _BUILTINS:
            name, *words = words
        if name in _BUILTINS:
            _BUILTINS[name](self, words, place, stdin)
        else:
            self._inspection.run(argv, place, stdin)
        text = output_of(argv, stdin.text if stdin else UNKNOWN if argv else "", self._inspection.read)
        return stdin if stdin and text == stdin.text else Input(self._inspection.budget.keep(text))

    def _call(self, function: Command, start: Place, arguments: list[str], stdin: Input | None) -> Input:
        if self._inspection.budget.ample:
            self._unused.pop(function, None)
        self._calling.add(function)
        outer, self._arguments = self._arguments, arguments
        output = self._sequence(function.body or [], start, stdin)
        self._arguments = outer
        self._calling.remove(function)
        return output

    def _substitute(self, part: Substitution, start: Place) -> str:
        folder = self._inspection.folder
        self._branches += 1
        text = self._sequence(part.commands, start, None).text
        self._branches -= 1
        self._inspection.folder = folder
        if not part.as_file:
            return text.rstrip("\n")
        self._inspection.write("/dev/fd/63", text)
        return "/dev/fd/63"

    def _values(self, name: str) -> list[Value]:
        if name in ("@", "*"):
            return [self._arguments]
        if name == "IFS":
            return [[" "]]
        if name in ("0", "BASH_SOURCE"):
            return [[self._name]]
        if name.isdecimal() and len(name) < 5:
            return [self._arguments[int(name) - 1 :][:1] or [UNKNOWN]]
        return self._variables.get(name) or [[UNKNOWN]]

    def _set(self, name: str, values: list[Value]) -> None:
        """On a branch that may not be taken, the earlier values stay possible."""
        earlier = self._variables.get(name, []) if self._branches else []
        values = values + [value for value in earlier if value not in values[:MAX_ALTERNATIVES]]
        self._inspection.budget.spend(sum(map(len, values)))
        if len(values) > (most := MAX_ALTERNATIVES if self._inspection.budget.ample else 2):
            values = [*values[: most - 1], [UNKNOWN]]
        self._variables[name] = values

    def _eval(self, words: list[str], place: Place, stdin: Input | None) -> None:
        text = " ".join(words)
        if not known(text):
            self._inspection.report(Kind.UNKNOWN, f"eval {text}", place)
        with self._inspection.entering(text, place):
            self.script(text, place._replace(inline=True), stdin)

    def _source(self, words: list[str], place: Place, stdin: Input | None) -> None:
        path = words[0] if words else ""
        text = stdin.text if stdin and path == "/dev/stdin" else self._inspection.read(path)
        if not known(text):
            self._inspection.report(Kind.UNKNOWN, f"source {path}", place)
        if text != UNKNOWN and text not in self._calling:
            start = place._replace(inline=True) if path.startswith("/dev/") else Place(1, path)
            self._calling.add(text)
            with self._inspection.entering(text, start):
                self.script(text, start)
            self._calling.remove(text)

    def _trap(self, words: list[str], place: Place, stdin: Input | None) -> None:
        self._eval(parse(words).operands[:1], place, stdin)

    def _alias(self, words: list[str], place: Place, stdin: Input | None) -> None:
        self._aliases.update(word.partition("=")[::2] for word in words if "=" in word)

    def _loop(self, words: list[str], place: Place, stdin: Input | None) -> None:
        if words:
            items = words[2:] if len(words) > 1 else self._arguments
            self._variables.pop(words[0], None)
            self._set(words[0], [[item if "*" not in item else f"./{UNKNOWN}"] for item in items])

    def _read(self, words: list[str], place: Place, stdin: Input | None) -> None:
        names = parse(words, "-p -t -n -d -u").operands
        lines = stdin.text.splitlines() if stdin and len(names) == 1 else []
        for name in names:
            self._set(name, [[line] for line in lines or [UNKNOWN]])

    def _set_arguments(self, words: list[str], place: Place, stdin: Input | None) -> None:
        if words[:1] == ["--"]:
            self._arguments = words[1:]

    def _shift(self, words: list[str], place: Place, stdin: Input | None) -> None:
        count = int(words[0]) if words and words[0].isdecimal() and len(words[0]) < 5 else 1
        self._arguments = self._arguments[count:] or [UNKNOWN]

    def _cd(self, words: list[str], place: Place, stdin: Input | None) -> None:
        self._inspection.folder = self._inspection.locate(next(iter(parse(words).operands), "~"))

    def _tee(self, words: list[str], place: Place, stdin: Input | None) -> None:
        arguments = parse(words)
        for path in arguments.operands:
            self._inspection.write(path, stdin.text if stdin else UNKNOWN, arguments.has("-a --append"))


_BUILTINS: dict[str, Callable[[_Shell, list[str], Place, Input | None], None]] = {
    "eval": _Shell._eval,
    "source": _Shell._source,
    ".": _Shell._source,
    "trap": _Shell._trap,
    "alias": _Shell._alias,
    "for": _Shell._loop,
    "select": _Shell._loop,
    "read": _Shell._read,
    "set": _Shell._set_arguments,
    "shift": _Shell._shift,
    "cd": _Shell._cd,
    "pushd": _Shell._cd,
    "tee": _Shell._tee,
}
