"""`holdgate audit`"""

import json
import time
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from proxy_addons.cli.output import say
from proxy_addons.cli.oversight import is_bare
from proxy_addons.cli.remote import NoGateway, Remote, with_remote
from proxy_addons.cli.upkeep import file_argument, state_folder

FOLLOW_SECONDS = 0.5


class Moment(click.ParamType[float]):
    name = "WHEN"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        from proxy_addons.policy.values import parse_duration

        try:
            return max(datetime.fromisoformat(value.strip().upper()).timestamp(), 0)
        except (ValueError, OverflowError):
            try:
                return max(time.time() - parse_duration(value.strip().removesuffix(" ago")), 0)
            except ValueError:
                raise click.BadParameter(
                    f"'{value}' is not like 2026-03-01, 2026-03-01T09:00Z or 2h."
                ) from None


@click.group(invoke_without_command=True)
@click.option("--since", type=Moment(), help="Only entries from this time on, or up to this age, such as 2h.")
@click.option("--follow", "-f", is_flag=True, help="Go on printing entries as they are made.")
@with_remote
def audit(remote: Remote, since: float | None, follow: bool) -> None:
    """Print the record of write verdicts and decisions, as JSON lines."""
    if not is_bare():
        return
    cursor, answered = None, False
    while True:
        try:
            page = remote.call("GET", "audit", cursor=cursor, since=since)
        except NoGateway:
            if not (follow and answered):  # a restart must not end it
                raise
            page = {"items": [], "next": None}
        answered = True
        for entry in page["items"]:
            click.echo(json.dumps(entry))
            cursor = entry["seq"]
        if page["next"] is None:
            if not follow:
                return
            time.sleep(FOLLOW_SECONDS)


@audit.command()
@click.argument("archives", nargs=-1, type=click.Path(path_type=Path, dir_okay=False))
@click.option("--head", help="A hash that this command printed earlier. It must still be in the record.")
@with_remote
def verify(remote: Remote, archives: tuple[Path, ...], head: str | None) -> None:
    """Check that no entry was changed or removed, in ARCHIVES too. Exits 1 if one was."""
    found = (
        _with_archives(remote.state, archives, head)
        if archives
        else remote.call("GET", "audit", "verify", head=head)
    )
    if found["problem"]:
        raise click.ClickException(found["problem"])
    say(f"All {found['entries']:,} entries are intact. Head: {found['head'] or 'none'}")
    if found["archived"]:
        say(f"The {found['archived']:,} before them are archived. Name their files to check them too.")


@audit.command()
@file_argument
@click.option("--before", type=Moment(), required=True, help="A time, or an age such as 90d.")
@with_remote
def archive(remote: Remote, file: Path, before: float) -> None:
    """Move older entries to FILE. It needs the gateway's state, and the gateway may be running."""
    from proxy_addons.server.upkeep import audit_record
    from proxy_addons.store.archive import archive

    with state_folder(remote.state) as folder, audit_record(folder) as record:
        moved = archive(record, file, before)
    say(f"Moved {moved:,} entries to {file}." if moved else "No entry is that old.")


def _with_archives(state: Path, archives: tuple[Path, ...], head: str | None) -> dict[str, Any]:
    from proxy_addons.server.upkeep import audit_record
    from proxy_addons.store.archive import verify_with

    with state_folder(state) as folder, audit_record(folder) as record:
        return asdict(verify_with(record, archives, head))
