"""Applies the policy to what an inspection finds, and words the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from proxy_addons.commands.inspection import Finding, Inspection, Place, ReadFile
from proxy_addons.commands.languages import Language, language_named
from proxy_addons.commands.limits import TooLarge
from proxy_addons.commands.settings import Settings
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import EXPLANATIONS
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import CLEAN, Reason, Verdict, refuse

if TYPE_CHECKING:
    from proxy_addons.policy import Policy


class Checker:
    """`policy=None` is the built-in policy, without the cost of importing its schema.

    `read_file` takes a path as a command spells it, and gives the text there, or None.
    """

    def __init__(self, policy: Policy | Settings | None = None, read_file: ReadFile | None = None) -> None:
        policy = policy or Settings()
        self._settings = policy if isinstance(policy, Settings) else Settings.of(policy)
        self._refused = self._settings.refused
        self._read_file = read_file

    def command(self, text: str) -> Verdict:
        return self.script(text, Language.SHELL)

    def script(self, text: str, language: str, path: str = "", arguments: Sequence[str] = ()) -> Verdict:
        """`path` and `arguments` are what the script will find in `$0` and `$@`."""
        if not (parsed := language_named(language)):
            name = printable(shorten(language, 40))
            return refuse(Reason.COMMAND, f"Can't check '{name}'. Use one of: {', '.join(Language)}.")
        inspection = Inspection(self._refused, self._read_file, self._settings.max_size)
        try:
            inspection.source(text, parsed, Place(), (path or UNKNOWN, *(arguments or [UNKNOWN])))
        except Finding as finding:
            return refuse(Reason.COMMAND, self._explain(finding))
        except TooLarge as limit:
            return refuse(Reason.TOO_LARGE, printable(f"{limit} Split it into smaller parts."))
        except RecursionError:
            return refuse(Reason.TOO_LARGE, "This is nested too deeply to check. Write it more simply.")
        return CLEAN

    def _explain(self, finding: Finding) -> str:
        explanation = EXPLANATIONS[finding.kind]
        advice = self._settings.advice.get(finding.kind) or explanation.advice(self._settings.tools)
        what = f"{finding.kind}, {finding.place}: `{shorten(finding.words, 120)}` {explanation.does}."
        return printable(f"{what} {advice}".replace(UNKNOWN, "..."))
