"""`holdgate run`"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from proxy_addons.cli.inside import Proxy, agent_option, login, run_token
from proxy_addons.cli.options import Endpoint, admin_option, policy_option, state_option
from proxy_addons.cli.remote import NoGateway, Remote
from proxy_addons.cli.run_report import announce_drafts, summary
from proxy_addons.model.text import printable
from proxy_addons.policy import PolicyError
from proxy_addons.policy.network import join_endpoint
from proxy_addons.sandbox import CannotSeal, GatewayInfo, Launch, Sandbox, WayOut, Wishes, shared_gateway
from proxy_addons.sandbox.process import has_terminal
from proxy_addons.store.folder import StateError

_PATHS: dict[str, Any] = {"type": click.Path(exists=True, path_type=Path), "multiple": True}


class NotRun(click.ClickException):
    """Its status is the one that env, timeout and docker use for their own failures."""

    exit_code = 125


def _port_pair(text: str) -> tuple[int, int]:
    ports = [int(port) for port in text.split(":")] if re.fullmatch(r"\d{1,5}(:\d{1,5})?", text) else [0]
    if not all(0 < port < 1 << 16 for port in ports):
        raise ValueError(f"'{text}' is not PORT or HOST_PORT:PORT, such as 3000.")
    return ports[0], ports[-1]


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
@agent_option
@click.option(
    "--profile", metavar="NAME", help="What the agent needs from your home. Default: the command's name."
)
@click.option("--preset", type=click.Choice(["coding"]), help="Let ordinary work on this repository pass.")
@click.option("--read", "readable", **_PATHS, help="Also show this path, read-only.")
@click.option("--write", "writable", **_PATHS, help="Also let it change this path.")
@click.option("--hide", "hidden", **_PATHS, help="Also hide this path.")
@click.option("--pass", "passed", metavar="VARIABLE", multiple=True, help="Pass this key in as it is.")
@click.option(
    "--publish",
    type=_port_pair,
    metavar="[HOST_PORT:]PORT",
    multiple=True,
    help="Open this port of the sandbox on your own localhost.",
)
@click.argument("command", nargs=-1, required=True)
def run(
    policy_path: Path | None,
    state: Path,
    admin: tuple[str, int],
    listen: tuple[str, int],
    agent: str | None,
    profile: str | None,
    preset: str | None,
    readable: tuple[Path, ...],
    writable: tuple[Path, ...],
    hidden: tuple[Path, ...],
    passed: tuple[str, ...],
    publish: tuple[tuple[int, int], ...],
    command: tuple[str, ...],
) -> None:
    """Run COMMAND in a sandbox whose only way out is the gateway. Starts one if none is running."""
    credentials, wishes = login(agent), Wishes(command[0], readable, writable, hidden, passed)
    with _failing_closed(), ExitStack() as cleanup:
        gateway = cleanup.enter_context(_gateway(admin, listen, state.absolute(), policy_path))
        launch = cleanup.enter_context(closing(Launch(wishes, profile, gateway, state.absolute())))
        name, proxy = Proxy.at(gateway.listen, credentials).start_run(launch.plan(preset), gateway.run_token)
        cleanup.callback(_end, proxy)
        variables = launch.equip(name, proxy.ca(), proxy.call("GET", "/variables"))
        for caveat in launch.caveats:
            _tell(caveat)
        way_out = WayOut((proxy.host, proxy.port), proxy.tls, proxy.introduction)
        desktop = launch.checkout.which("notify-send") if "DBUS_SESSION_BUS_ADDRESS" in os.environ else None
        sandbox = Sandbox(launch.workspace, variables, way_out, gateway.loopback_ports, publish)
        status = sandbox.run(command, partial(announce_drafts, proxy, desktop, has_terminal()))
    sys.exit(status)


def _tell(text: str) -> None:
    click.echo(f"holdgate: {printable(text)}", err=True)


def _end(proxy: Proxy) -> None:
    with suppress(click.ClickException, OSError):
        report = proxy.call("GET", "/run")
        proxy.call("DELETE", "/run")
        for line in summary(report):
            click.echo(line, err=True)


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
    if token := run_token():
        if not listen[1]:
            raise CannotSeal("HOLDGATE_RUN_TOKEN is set, so give the gateway's proxy address with --listen.")
        yield GatewayInfo(listen, token)
        return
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
    options += ["--policy", str(policy.absolute())] if policy else []
    with shared_gateway(options, state, find) as (gateway, is_new):
        said = "Started a gateway" if is_new else "Using the running gateway"
        if is_new or (not policy and _passes_over_local_policy(gateway)):
            _tell(f"{said}. Policy: {gateway.policy or 'built in'}.")
        if is_new:
            _tell("To decide on what it holds, run `holdgate console` in another terminal.")
        yield gateway


def _passes_over_local_policy(gateway: GatewayInfo) -> bool:
    local = Path("policy.yaml")
    return local.is_file() and not gateway.uses(local)
