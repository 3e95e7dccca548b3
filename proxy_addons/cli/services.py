"""`holdgate services`"""

import json
from pathlib import Path
from typing import Any, BinaryIO

import click
import yaml

from proxy_addons.cli.explain import judge_for
from proxy_addons.cli.options import Misuse, policy_option, read_policy
from proxy_addons.cli.output import Columns, json_option, print_list
from proxy_addons.model.text import printable
from proxy_addons.policy import PolicyError, parse_policy
from proxy_addons.policy.services import Endpoint, Service
from proxy_addons.policy.values import suggest
from proxy_addons.services.catalogue import in_force
from proxy_addons.services.openapi import draft_service

_SERVICES: Columns = {
    "SERVICE": lambda service: service.name,
    "PASSES": lambda service: _names(service, held=False),
    "HELD": lambda service: _names(service, held=True),
}


@click.command()
@click.argument("openapi", type=click.File("rb"))
@click.option("--name", help="The service's name. Default: from the description's title.")
@click.option("--host", help="The API's host. Default: the description's servers.")
def import_service(openapi: BinaryIO, name: str | None, host: str | None) -> None:
    """Print a service to review, from an OpenAPI or Swagger file in JSON or YAML."""
    try:
        text = draft_service(openapi.read(), name, host)
        parse_policy(f"version: 1\n{text}", Path("the drafted service"))
    except (ValueError, PolicyError) as error:
        raise Misuse(printable(f"{openapi.name}: {error}")) from None
    click.echo(text, nl=False)


class _OrImport(click.Command):
    """Its argument is a service's name, but for `import`."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if args[:1] == ["import"]:
            return import_service.make_context(f"{info_name} import", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@click.command(cls=_OrImport, epilog="`holdgate services import OPENAPI` drafts a service for your own API.")
@click.argument("name", required=False)
@json_option
@policy_option
def services(name: str | None, as_json: bool, policy_path: Path | None) -> None:
    """List the services that the gateway knows, or print one as YAML that a policy can take."""
    loaded = read_policy(policy_path)
    judge_for(loaded)
    known = {service.name: service for service in in_force(loaded.services)}
    if name and name not in known:
        raise Misuse(f"No service has that name. {suggest(name, known)}")
    chosen = [known[name]] if name else known.values()
    data = [service.model_dump(mode="json", exclude_unset=True) for service in chosen]
    if as_json:
        click.echo(json.dumps(data, indent=2))
    elif name:
        click.echo(
            yaml.safe_dump({"services": data}, sort_keys=False, default_flow_style=None, width=110), nl=False
        )
    else:
        print_list(chosen, _SERVICES, False, "Every service is switched off.")


def _names(service: Service, held: bool) -> str:
    def is_held(endpoint: Endpoint) -> bool:
        return not endpoint.read and endpoint.risk.held

    return ", ".join(dict.fromkeys(each.name for each in service.operations if is_held(each) == held)) or "-"
