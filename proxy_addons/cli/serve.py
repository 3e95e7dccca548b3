"""`holdgate serve`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from proxy_addons.cli.options import (
    Endpoint,
    Misuse,
    OverTls,
    admin_option,
    listen_option,
    policy_option,
    read_policy,
    state_option,
)
from proxy_addons.model.places import find_policy
from proxy_addons.policy.loader import PolicyError
from proxy_addons.policy.network import join_endpoint

if TYPE_CHECKING:
    from proxy_addons.server.options import ServerOptions

BANNER = """\
Holdgate is running.
  Proxy    {listen}
  Console  {admin}  (metrics at /metrics)
  Policy   {policy}
  State    {state}
{observing}
Next, in the agent's shell:   eval "$(holdgate env{env_options})"
To see what waits for you:    holdgate holds, or holdgate console

Warning: an agent that runs under this account can read the admin token in the state folder and approve
its own writes. Sandbox it with `holdgate run -- COMMAND`, or run it as another user or in a container.
"""
PASSED_OVER = "./policy.yaml is NOT in force. If it is your policy, give --policy policy.yaml.\n"
OBSERVING = "  Mode     observe: writes that have no rule are SENT, for {}\n"


@click.command()
@policy_option
@state_option
@listen_option
@admin_option
@click.option(
    "--transparent",
    type=Endpoint(),
    envvar="HOLDGATE_TRANSPARENT",
    show_envvar=True,
    help="Also take connections that a firewall has redirected here from ports 80 and 443.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=1,
    envvar="HOLDGATE_WORKERS",
    show_envvar=True,
    help="How many processes serve the proxy's port.",
)
@click.option(
    "--tls-cert",
    type=click.Path(path_type=Path, dir_okay=False),
    envvar="HOLDGATE_TLS_CERT",
    show_envvar=True,
    help="A certificate chain, as PEM. Other machines must then use TLS on the proxy's and the admin port.",
)
@click.option(
    "--tls-key",
    type=click.Path(path_type=Path, dir_okay=False),
    envvar="HOLDGATE_TLS_KEY",
    show_envvar=True,
    help="The certificate's key, if it is not in the same file.",
)
def serve(
    policy_path: Path | None,
    state: Path,
    listen: tuple[str, int],
    admin: tuple[str, int],
    transparent: tuple[str, int] | None,
    workers: int,
    tls_cert: Path | None,
    tls_key: Path | None,
) -> None:
    """Run the gateway. SIGHUP reloads the policy, and SIGTERM drains."""
    if not tls_cert and (tls_key or isinstance(listen, OverTls) or isinstance(admin, OverTls)):
        raise Misuse("TLS needs a certificate. Give --tls-cert.")
    tls = (tls_cert.absolute(), (tls_key or tls_cert).absolute()) if tls_cert else None
    policy = read_policy(policy_path)
    if not policy_path and Path("policy.yaml").is_file():
        click.echo(PASSED_OVER, err=True)

    from proxy_addons.server.gateway import Gateway
    from proxy_addons.server.options import ServerOptions
    from proxy_addons.server.tasks import run_loop
    from proxy_addons.store.database import StoreUnavailable
    from proxy_addons.store.folder import StateError

    options = ServerOptions(
        state.absolute(), policy_path or find_policy(), listen, admin, transparent, workers, tls
    )
    try:
        gateway = Gateway(options, policy)
    except PolicyError as error:
        raise Misuse(f"{options.policy_path or 'The built-in policy'}: {error}") from None
    except (StateError, StoreUnavailable) as error:
        raise click.ClickException(str(error)) from None
    run_loop(gateway.run(lambda: click.echo(_banner(gateway.options, policy.observed), err=True)))


def _banner(options: "ServerOptions", observed: list[str]) -> str:
    listen = join_endpoint(options.listen)
    return BANNER.format(
        listen=options.url(options.listen),
        admin=options.url(options.admin),
        policy=options.policy_path or "built in",
        state=options.state,
        observing=OBSERVING.format(", ".join(observed).replace("*", "every agent")) if observed else "",
        env_options="" if listen == "127.0.0.1:8080" else f" --listen {listen}",
    )
