"""The building blocks of the tables."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from proxy_addons.commands.programs.arguments import is_option, operand_positions, parse
from proxy_addons.commands.programs.effects import Effect, Rule
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import Kind

_TAKE_ANY_TEXT = {"-m", "--message", "--tag", "-o", "--push-option", "-s", "--subject", "--description"}


def has_flag(words: Sequence[str], flags: str) -> bool:
    """Only a flag that is certainly one counts, since this is what lets a command through."""
    found = False
    for before, word in pairwise(["", *words]):
        if word == "--":
            break
        for flag in flags.split():
            if word in (flag, f"{flag}=true") and before not in _TAKE_ANY_TEXT:
                found = True
            elif word in (f"--no-{flag[2:]}", f"{flag}=false") or (before, word) == (flag, "false"):
                found = False
    return found


def asks_for_help(words: Sequence[str]) -> bool:
    """Only as the last word and the only option, since another option may take it as its value."""
    if list(words) in (["--version"], ["-V"], ["help"]):
        return True
    return bool(words) and words[-1] in ("--help", "-help", "-h") and not any(map(is_option, words[:-1]))


def always(kind: Kind, unless: str = "") -> Rule:
    return lambda words: [] if has_flag(words, unless) else [kind]


def verbs(kind: Kind, patterns: str, unless: str = "", besides: str = "") -> Rule:
    """Refuses the subcommands in `patterns`, `besides` some, `unless` one of these flags makes them harmless.

    Patterns have commas between them, and a pattern's words match operands in turn. `a|b` is either, `*` is a
    wildcard, `...` skips any operands, `$` is their end, and a word starting with `-` is a required option.
    """

    def effects(words: Sequence[str]) -> Iterator[Effect]:
        if has_flag(words, unless) or _matches(besides, words):
            return
        if _matches(patterns, words):
            yield kind
        elif words and words[0].startswith(UNKNOWN):
            yield Kind.UNKNOWN

    return effects


def any_of(choices: str) -> str:
    return "|".join(choices.split())


def _matches(patterns: str, words: Sequence[str]) -> bool:
    return any(_match(steps, words, 0) for pattern in patterns.split(",") if (steps := pattern.split()))


def _match(steps: list[str], words: Sequence[str], start: int) -> bool:
    if not steps:
        return True
    step, *later = steps
    if step == "$":
        return all(is_option(word) or is_option(before) for before, word in pairwise(["", *words[start:]]))
    if step.startswith("-"):
        return any(_fits(word, step) or _fits(word.partition("=")[0], step) for word in words) and _match(
            later, words, start
        )
    if step == "...":
        step, *later = later
        first = next((n for n in range(start, len(words)) if _fits(words[n], step)), None)
        return first is not None and _match(later, words, first + 1)
    positions = operand_positions(words, start)
    return any(_fits(words[n], step) and _match(later, words, n + 1) for n in positions)


def _fits(word: str, step: str) -> bool:
    choices = step.split("|")
    return word in choices or any(fnmatchcase(word, choice) for choice in choices if "*" in choice)


def under(subcommand: str, rule: Rule) -> Rule:
    """Applies `rule` to what follows a subcommand, such as `run|exec` or `tool run`."""
    step, _, later = subcommand.partition(" ")
    inner = under(later, rule) if later else rule

    def effects(words: Sequence[str]) -> Iterator[Effect]:
        for position in operand_positions(words):
            if _fits(words[position], step):
                yield from inner(words[position + 1 :])
                return

    return effects


def ignoring(options: str, rule: Rule) -> Rule:
    """Hides options that take a value from `rule`, since the value may look like a subcommand."""
    names = options.split()

    def effects(words: Sequence[str]) -> Iterable[Effect]:
        kept: list[str] = []
        rest = iter(words)
        for word in rest:
            if word in names:
                next(rest, "")
            else:
                kept.append(word)
        return rule(kept)

    return effects


def each(*rules: Rule) -> Rule:
    return lambda words: (effect for rule in rules for effect in rule(words))


def when(options: str, kind: Kind, valued: str = "") -> Rule:
    return lambda words: [kind] if parse(words, valued).has(options) else []
