"""The user's own folders for Holdgate. None depends on the working folder, which an agent can write."""

import os
from pathlib import Path


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def state_folder() -> Path:
    return _folder("XDG_STATE_HOME", ".local/state")


def cache_folder() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache")


def find_policy() -> Path | None:
    """The policy that applies when none is named."""
    path = config_folder() / "policy.yaml"
    return path if os.path.lexists(path) else None


def _folder(variable: str, usual: str) -> Path:
    chosen = Path(os.environ.get(variable, ""))
    return (chosen if chosen.is_absolute() else Path("/", os.path.expanduser("~"), usual)) / "holdgate"  # noqa: PTH111
