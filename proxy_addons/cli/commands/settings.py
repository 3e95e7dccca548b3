"""Finds the check's settings. A check runs before every command, so each import counts."""

import os
from functools import partial
from pathlib import Path

from proxy_addons.cli.options import read_policy
from proxy_addons.commands import Checker
from proxy_addons.commands.settings import Settings
from proxy_addons.model.places import find_policy
from proxy_addons.nearby import read_nearby


def read_settings(path: Path | None) -> Settings:
    settings = Settings.of(read_policy(path)) if path or find_policy() else Settings()
    is_confined = "HOLDGATE_RUN" in os.environ
    return settings._replace(leave_to_gateway=True) if is_confined else settings


def checker_for(settings: Settings, folder: Path = Path()) -> Checker:
    return Checker(settings, partial(read_nearby, folder))
