"""`holdgate env`"""

import json
import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from proxy_addons.cli.inside import Proxy, agent_option, login, run_token
from proxy_addons.cli.options import listen_option
from proxy_addons.model.places import cache_folder
from proxy_addons.model.text import printable
from proxy_addons.policy.runs import RunPlan
from proxy_addons.sandbox.environment import client_variables, trusted_roots, write_client_files
from proxy_addons.sandbox.launch import user_name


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
@agent_option
@click.option(
    "--files",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder for the CA certificate and the clients' settings. Default: under ~/.cache/holdgate.",
)
def env(listen: tuple[str, int], form: str, agent: str | None, files: Path | None) -> None:
    """Print the proxy and CA variables for a running gateway: eval "$(holdgate env)".

    With HOLDGATE_RUN_TOKEN set, they are those of a new run, which lasts a day.
    """
    token = run_token()
    proxy = Proxy.at(listen, None if token else login(agent))
    folder = (files or cache_folder() / f"{proxy.host}-{proxy.port}").absolute()
    try:
        write_client_files(proxy.ca() + trusted_roots(os.environ), folder)
    except OSError as error:
        raise click.ClickException(
            f"{folder}: {error.strerror}. Choose another folder with --files."
        ) from None
    placeholders = {}
    if token:
        user = user_name()
        plan = RunPlan(labels=(printable(Path.cwd().name)[:100], user), owner=user, lasts=86400)
        _, proxy = proxy.start_run(plan, token)
        placeholders["HOLDGATE_RUN_TOKEN"] = ""  # or the agent could start afresh
    with suppress(click.ClickException):  # the variables may be for another machine, whose address is known
        placeholders |= proxy.call("GET", "/variables")
    click.echo(FORMATS[form](placeholders | client_variables(proxy.url, folder)))
