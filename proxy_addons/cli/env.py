"""`holdgate env`"""

import json
import os
import re
import shlex
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import quote

import click

from proxy_addons.cli.options import Misuse, listen_option
from proxy_addons.policy.network import join_endpoint
from proxy_addons.sandbox.environment import client_variables, write_client_files


def _dotenv(value: str) -> str:
    """Bare where it can be: `docker run --env-file` keeps quotes as part of the value."""
    return json.dumps(value, ensure_ascii=False) if re.search(r"""[#"'\\]""", value) else value


FORMATS: dict[str, Callable[[dict[str, str]], str]] = {
    "shell": lambda variables: "\n".join(f"export {k}={shlex.quote(v)}" for k, v in variables.items()),
    "dotenv": lambda variables: "\n".join(f"{k}={_dotenv(v)}" for k, v in variables.items()),
    "json": lambda variables: json.dumps(variables, indent=2),
}


@click.command()
@listen_option
@click.option("--format", "form", type=click.Choice(FORMATS), default="shell", show_default=True)
@click.option(
    "--agent",
    envvar="HOLDGATE_AGENT",
    show_envvar=True,
    help="Put this agent's name in the proxy's URL, with the password from HOLDGATE_AGENT_PASSWORD.",
)
@click.option(
    "--files",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder for the CA certificate and the clients' settings. Default: under ~/.cache/holdgate.",
)
def env(listen: tuple[str, int], form: str, agent: str | None, files: Path | None) -> None:
    """Print the proxy and CA variables for a running gateway: eval "$(holdgate env)"."""
    host, port = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listen[0], listen[0]), listen[1]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = (files or cache / "holdgate" / f"{host}-{port}").absolute()
    try:
        write_client_files(fetch_ca(host, port), folder)
    except OSError as error:
        raise click.ClickException(
            f"{folder}: {error.strerror}. Choose another folder with --files."
        ) from None
    click.echo(FORMATS[form](client_variables(f"http://{login(agent)}{join_endpoint((host, port))}", folder)))


def login(agent: str | None) -> str:
    """The `name:password@` of a proxy's URL."""
    if not agent:
        return ""
    if not (password := os.environ.get("HOLDGATE_AGENT_PASSWORD")):
        raise Misuse("--agent needs that agent's password in HOLDGATE_AGENT_PASSWORD.")
    return f"{quote(agent, safe='')}:{quote(password, safe='')}@"


def fetch_ca(host: str, port: int) -> bytes:
    """Through the proxy, so that this works where the state folder can't be read."""
    connection = HTTPConnection(host, port, timeout=10)
    try:
        connection.request("GET", "http://holdgate.internal/ca.pem")
        if (ca := connection.getresponse().read(1 << 16)).startswith(b"-----BEGIN CERTIFICATE"):
            return ca
    except (OSError, HTTPException):
        pass
    finally:
        connection.close()
    where = join_endpoint((host, port))
    raise click.ClickException(f"No gateway answers at {where}. Start `holdgate serve`, or give --listen.")
