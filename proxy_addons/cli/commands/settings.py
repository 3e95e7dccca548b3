"""Finds the check's settings. A check runs before every command, so each import counts."""

from functools import partial
from pathlib import Path

from proxy_addons.cli.options import read_policy
from proxy_addons.commands import Checker
from proxy_addons.commands.settings import Settings
from proxy_addons.nearby import read_nearby

_DEFAULT = Path("policy.yaml")


def read_settings(path: Path | None) -> Settings:
    if not path and (_DEFAULT.is_dir() or not _DEFAULT.exists()):
        return Settings()
    return Settings.of(read_policy(path))


def checker_for(settings: Settings, folder: Path = Path()) -> Checker:
    return Checker(settings, partial(read_nearby, folder))
