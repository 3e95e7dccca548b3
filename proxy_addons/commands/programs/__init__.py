"""What programs do, given their arguments. Each module holds a table, and a program may be in several."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from proxy_addons.commands.programs import (
    deploys,
    forges,
    http,
    interpreters,
    registries,
    remote,
    storage,
    wrappers,
)
from proxy_addons.commands.programs.effects import Effect, Rule, Script
from proxy_addons.commands.programs.rules import asks_for_help, verbs
from proxy_addons.commands.unknown import known
from proxy_addons.model.command_kinds import Kind

_DECISIONS = "approve|deny|resolve|revoke|approvers|console, marks clear, escalations dismiss"

_RULES: dict[str, list[Rule]] = {"holdgate": [verbs(Kind.DECISION, _DECISIONS)]}
for _module in http, forges, registries, storage, deploys, remote, wrappers, interpreters:
    for _names, _rule in _module.PROGRAMS.items():
        for _name in _names.split():
            _RULES.setdefault(_name, []).append(_rule)

_INSTALLED = re.compile(r"^(/usr(/local)?|/opt/homebrew)?/s?bin/|(^|/)(\.?venv/bin|node_modules/\.bin)/")


def effects_of(argv: Sequence[str]) -> Iterator[Effect]:
    if not argv:
        return
    path, *words = argv
    name = _program_name(path)
    if not known(name) or (name != "[" and not set(name).isdisjoint("*?[")):
        yield Kind.UNKNOWN
        return
    for rule in _RULES.get(name, ()):
        for effect in rule(words):
            # In a wrapper or a remote shell, --help may belong to the command inside.
            own_words = words[:1] if effect is Kind.REMOTE_SHELL else words
            if not (isinstance(effect, Kind) and asks_for_help(own_words)):
                yield effect
    if "/" in path and not _INSTALLED.search(path):
        yield Script(path, None, words)


def _program_name(path: str) -> str:
    name = posixpath.basename(path).lower().removesuffix(".exe").removesuffix(".cmd")
    return name if name in _RULES else name.rstrip("0123456789.") or name
