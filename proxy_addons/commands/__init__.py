"""Finds the commands and calls that send or publish directly, before they run. No I/O happens here."""

from proxy_addons.commands.checker import Checker
from proxy_addons.commands.languages import Language, language_of
from proxy_addons.model.command_kinds import Kind

__all__ = ["Checker", "Kind", "Language", "language_of"]
