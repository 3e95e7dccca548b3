"""Holdgate: an egress proxy for AI agents. The names here are its Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proxy_addons.guard import Guard, Notice
    from proxy_addons.model.verdict import Outcome, Reason, Verdict
    from proxy_addons.policy import PolicyError

__all__ = ["Guard", "Notice", "Outcome", "PolicyError", "Reason", "Verdict"]

_HOMES = {"Guard": "guard", "Notice": "guard", "PolicyError": "policy"}


def __getattr__(name: str) -> object:
    """Imported on first use, so that a command pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'model.verdict')}"), name)
