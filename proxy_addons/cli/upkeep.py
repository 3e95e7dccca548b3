"""`holdgate backup`, `restore`, `rotate-key` and `renew-ca`"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from proxy_addons.cli.options import state_option
from proxy_addons.cli.output import say
from proxy_addons.store.files import StateError
from proxy_addons.store.folder import StateFolder

file_argument = click.argument("file", type=click.Path(path_type=Path, dir_okay=False))


@contextmanager
def state_folder(state: Path) -> Iterator[StateFolder]:
    from proxy_addons.store.database import StoreUnavailable

    try:
        yield StateFolder(state)
    except (StateError, StoreUnavailable) as error:
        raise click.ClickException(str(error)) from None


@click.command()
@file_argument
@state_option
def backup(file: Path, state: Path) -> None:
    """Copy the database and the keys to FILE. The gateway may be running."""
    from proxy_addons.server import upkeep

    with state_folder(state) as folder:
        elsewhere = upkeep.back_up(folder, file)
    say(f"Wrote {file}. Guard it as you do the state folder.")
    if elsewhere:
        say(f"A restore also needs {', '.join(elsewhere)}, which the backup does not hold.")


@click.command()
@file_argument
@click.option(
    "--unused-since",
    is_flag=True,
    help="No gateway has run on this state since the backup, so drafts and grants stay as they were.",
)
@state_option
def restore(file: Path, unused_since: bool, state: Path) -> None:
    """Restore FILE into an empty state folder and database."""
    from proxy_addons.server import upkeep

    with state_folder(state) as folder:
        doubted = upkeep.restore(folder, file, unused_since=unused_since)
    say(f"Restored {file} into {state}.")
    if not unused_since:
        say("Grants, runs and console sessions have ended. Remove again any approver who was removed since.")
    if doubted:
        say(
            f"Drafts that may have been sent since, and are now unknown: {doubted:,}. See `holdgate resolve`."
        )


@click.command("rotate-key")
@state_option
def rotate_key(state: Path) -> None:
    """Replace the store key, with HOLDGATE_NEW_STORE_KEY or a random one. Stop the gateway first."""
    from proxy_addons.server import upkeep
    from proxy_addons.store.folder import STORE_KEY

    with state_folder(state) as folder:
        upkeep.rotate_key(folder)
    then = (
        "Make a new backup." if folder.keeps(STORE_KEY) else "Give every replica the new HOLDGATE_STORE_KEY."
    )
    say(f"The store key is replaced. {then}")


@click.command("renew-ca")
@click.option("--new-key", is_flag=True, help="Make another CA, because the key has leaked or is lost.")
@state_option
def renew_ca(new_key: bool, state: Path) -> None:
    """Give the CA ten more years. Agents that trust the old certificate work until it expires."""
    from proxy_addons.engine.authority import generate
    from proxy_addons.server.options import load_authority
    from proxy_addons.store.files import new_file

    with state_folder(state) as folder:
        path = folder.ca_file().resolve()
        try:
            renewed = generate() if new_key else load_authority(path).renewed()
        except ValueError as error:
            raise StateError(f"{path}: {error}.") from None
        with new_file(path, replace=True) as file:
            file.write(renewed)
    when = "at once" if new_key else "before the old one expires"
    say(f"Wrote {path}. Restart the gateway, and give agents the new certificate {when}.")
