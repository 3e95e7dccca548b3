"""Options that several commands share. The policy's schema is slow to import, so it waits until needed."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proxy_addons.model.places import state_folder

if TYPE_CHECKING:
    from proxy_addons.policy import Policy


class Misuse(click.ClickException):
    exit_code = 2


class OverTls(tuple[str, int]):
    """An endpoint that was written with https://."""


class Endpoint(click.ParamType[tuple[str, int]]):
    name = "HOST:PORT"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, int]:
        from proxy_addons.policy.network import split_endpoint

        try:
            host, port = split_endpoint(re.sub(r"^https?://", "", value).removesuffix("/"))
        except ValueError:
            self.fail(f"'{value}' is not HOST:PORT, such as 127.0.0.1:8080.")
        endpoint = host or "0.0.0.0", port
        return OverTls(endpoint) if value.startswith("https://") else endpoint


def read_policy(path: Path | None) -> Policy:
    from proxy_addons.policy import PolicyError, load_policy

    try:
        return load_policy(path)
    except PolicyError as error:
        raise Misuse(str(error)) from None


policy_option = click.option(
    "--policy",
    "policy_path",
    type=click.Path(path_type=Path, dir_okay=False),
    envvar="HOLDGATE_POLICY",
    show_envvar=True,
    help="The policy file. Default: ~/.config/holdgate/policy.yaml, else the built-in policy.",
)
state_option = click.option(
    "--state",
    type=click.Path(path_type=Path, file_okay=False),
    default=state_folder,
    envvar="HOLDGATE_STATE",
    show_envvar=True,
    help="The folder for the CA, keys and drafts. Default: ~/.local/state/holdgate.",
)
listen_option = click.option(
    "--listen",
    type=Endpoint(),
    default="127.0.0.1:8080",
    envvar="HOLDGATE_LISTEN",
    show_envvar=True,
    show_default=True,
    help="The proxy's address.",
)
admin_option = click.option(
    "--admin",
    type=Endpoint(),
    default="127.0.0.1:8081",
    envvar="HOLDGATE_ADMIN",
    show_envvar=True,
    show_default=True,
    help="The address of the console, API and metrics.",
)
