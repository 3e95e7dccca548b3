"""`holdgate run`"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from proxy_addons.cli.env import fetch_ca, login
from proxy_addons.cli.options import Endpoint, admin_option, policy_option, state_option
from proxy_addons.cli.remote import NoGateway, Remote
from proxy_addons.policy import PolicyError
from proxy_addons.policy.network import join_endpoint
from proxy_addons.sandbox import CannotSeal, GatewayInfo, Sandbox, plan, sandbox_variables, shared_gateway
from proxy_addons.store.folder import StateError

_EXISTING = click.Path(exists=True, path_type=Path)


class NotRun(click.ClickException):
    """Its status is the one that env, timeout and docker use for their own failures."""

    exit_code = 125


@click.command(context_settings={"allow_interspersed_args": False})
@policy_option
@state_option
@admin_option
@click.option(
    "--listen",
    type=Endpoint(),
    default="127.0.0.1:0",
    envvar="HOLDGATE_LISTEN",
    show_envvar=True,
    help="The proxy's address, if a gateway has to be started. Default: a free port.",
)
@click.option(
    "--agent",
    envvar="HOLDGATE_AGENT",
    show_envvar=True,
    help="Run as this agent of the policy, with the password from HOLDGATE_AGENT_PASSWORD.",
)
@click.option("--read", "readable", type=_EXISTING, multiple=True, help="Also show this path, read-only.")
@click.option("--write", "writable", type=_EXISTING, multiple=True, help="Also let it change this path.")
@click.option("--hide", "hidden", type=_EXISTING, multiple=True, help="Also hide this path.")
@click.argument("command", nargs=-1, required=True)
def run(
    policy_path: Path | None,
    state: Path,
    admin: tuple[str, int],
    listen: tuple[str, int],
    agent: str | None,
    readable: tuple[Path, ...],
    writable: tuple[Path, ...],
    hidden: tuple[Path, ...],
    command: tuple[str, ...],
) -> None:
    """Run COMMAND in a sandbox whose only way out is the gateway. Starts one if none is running."""
    credentials = login(agent)
    with _failing_closed(), _gateway(admin, listen, state, policy_path) as gateway:
        layout = plan(
            command[0],
            readable=readable,
            writable=writable,
            fixed=gateway.policy_paths(),
            secret=[state, *gateway.secret_paths, *hidden],
        )
        if caveat := layout.caveat():
            click.echo(f"holdgate: {caveat}", err=True)
        variables = sandbox_variables(os.environ, gateway.secret_variables, credentials)
        status = Sandbox(layout, variables, gateway.listen, fetch_ca(*gateway.listen)).run(command)
    sys.exit(status)


@contextmanager
def _failing_closed() -> Iterator[None]:
    try:
        yield
    except (CannotSeal, PolicyError, StateError, OSError, click.ClickException) as error:
        raise NotRun(str(error)) from None


@contextmanager
def _gateway(
    admin: tuple[str, int], listen: tuple[str, int], state: Path, policy: Path | None
) -> Iterator[GatewayInfo]:
    remote = Remote(admin, state)

    def find() -> GatewayInfo | None:
        try:
            gateway = GatewayInfo.described(remote.call("GET", "gateway"), admin[0])
        except NoGateway:
            return None
        if policy and not gateway.uses(policy):
            raise CannotSeal(
                f"The gateway at {remote.url} does not use {policy}. Stop it, or give another --admin."
            )
        return gateway

    options = ["--admin", join_endpoint(admin), "--listen", join_endpoint(listen)]
    options += ["--policy", str(policy)] if policy else []
    with shared_gateway(options, state, find) as (gateway, is_new):
        said = "Started a gateway" if is_new else "Using the running gateway"
        if is_new or (not policy and _passes_over_local_policy(gateway)):
            click.echo(f"holdgate: {said}. Policy: {gateway.policy or 'built in'}.", err=True)
        yield gateway


def _passes_over_local_policy(gateway: GatewayInfo) -> bool:
    local = Path("policy.yaml")
    return local.is_file() and not gateway.uses(local)
