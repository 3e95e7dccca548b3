"""Programs that run code given as an argument, in a file or on standard input."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from proxy_addons.commands.languages import Language, language_of
from proxy_addons.commands.programs.arguments import parse
from proxy_addons.commands.programs.effects import Code, Effect, Run, Script, Table
from proxy_addons.commands.programs.rules import asks_for_help, each, under
from proxy_addons.commands.programs.wrappers import program_in
from proxy_addons.model.command_kinds import Kind

_INSTALLED = re.compile(r"node_modules/(?:\.bin/)?((?:@[^/]+/)?[^/]+)")
_NODE_VALUED = """-r --require --import --loader --experimental-loader --input-type --env-file -C --conditions
    -P --project -O --compiler-options --tsconfig --config"""


def _shell(words: Sequence[str]) -> Iterator[Effect]:
    flags = ["-o" if word in ("+o", "+O") else "-e" if word in ("+e", "+x", "+u") else word for word in words]
    arguments = parse(flags, "-o -O --rcfile --init-file", ordered=True)
    first, *rest = arguments.operands or ["-"]
    if arguments.has("-n --version --help"):
        return
    if arguments.has("-c"):
        yield Code(first, Language.SHELL, rest)
    elif arguments.has("-s"):
        yield Script("-", Language.SHELL, arguments.operands)
    else:
        yield Script(first, Language.SHELL, rest)


def _python(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words, "-c -m -W -X", ordered=True, final="-c -m")
    first, *rest = arguments.operands or ["-"]
    if arguments.has("-c"):
        yield Code(arguments.last("-c"), Language.PYTHON, ["-c", *arguments.operands])
    elif module := arguments.last("-m"):
        yield Run([program_in(module.partition(".")[0]), *arguments.operands])
        yield Script(module.replace(".", "/") + ".py", Language.PYTHON, arguments.operands, optional=True)
    elif first.endswith("setup.py") and {"upload", "register"} & set(rest):
        yield Kind.PUBLISH
    elif not asks_for_help(words):
        yield Script(first, Language.PYTHON, rest)


def _node(language: Language, words: Sequence[str]) -> Iterator[Effect]:
    inline = "-e --eval -p --print -pe"
    words = [word for n, word in enumerate(words) if (word, *words[n + 1 : n + 2]) != ("-p", "-e")]
    arguments = parse(words, f"{inline} {_NODE_VALUED}", ordered=True)
    first, *rest = arguments.operands or ["-"]
    if arguments.has(inline):
        yield from (Code(text, language) for text in arguments.values(inline))
    elif installed := _INSTALLED.search(first):
        yield Run([program_in(installed[1]), *rest])
    elif not arguments.has("-c --check -v --version -h --help --test"):
        yield Script(first, language_of(first, "") or language, rest)


def _bun(words: Sequence[str]) -> Iterator[Effect]:
    """Its first operand is a subcommand unless it names a file."""
    effects = _node(Language.TYPESCRIPT, words[1:] if words[:1] == ["run"] else words)
    return (e for e in effects if not isinstance(e, Script) or "." in e.path or e.path == "-")


def _deno_run(words: Sequence[str]) -> Iterator[Effect]:
    first, *rest = parse(words, "-c --config --import-map", ordered=True).operands or ["-"]
    yield (
        Run([program_in(first), *rest])
        if first.startswith("npm:")
        else Script(first, Language.TYPESCRIPT, rest)
    )


def _other_language(words: Sequence[str]) -> Iterator[Effect]:
    yield Kind.UNKNOWN


PROGRAMS: Table = {
    "sh bash zsh dash ash ksh mksh fish": _shell,
    "python pypy py ipython": _python,
    "node nodejs zx": partial(_node, Language.JAVASCRIPT),
    "tsx ts-node vite-node": partial(_node, Language.TYPESCRIPT),
    "bun": _bun,
    "deno": each(
        under("run", _deno_run),
        under("eval", lambda words: (Code(text, Language.TYPESCRIPT) for text in parse(words).operands[:1])),
        lambda words: _bun(words) if words[:1] != ["run"] else (),
    ),
    "perl ruby php lua pwsh powershell osascript rscript expect": _other_language,
}
