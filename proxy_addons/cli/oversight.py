"""The commands for marks, escalations, approvers and the console."""

import click

from proxy_addons.cli.output import Columns, json_option, print_list, say
from proxy_addons.cli.remote import Remote, with_remote
from proxy_addons.model.text import relative

_MARKS: Columns = {
    "AGENT": lambda mark: mark["agent"],
    "ENDS": lambda mark: relative(mark["expires_at"]),
    "PAGE": lambda mark: mark["evidence"]["page"],
    "EXCERPT": lambda mark: mark["evidence"]["excerpt"],
}
_ESCALATIONS: Columns = {
    "ID": lambda item: item["id"],
    "AGENT": lambda item: item["agent"],
    "TIMES": lambda item: item["times"],
    "REASON": lambda item: item["reason"],
    "STEP": lambda item: f"{item['method']} {item['url']}",
}

_APPROVERS: Columns = {
    "NAME": lambda person: person["name"],
    "MAY": lambda person: "look" if person["read_only"] else "decide",
    "SIGNS IN BY": lambda person: "provider" if person["single_sign_on"] else "token",
    "GROUPS": lambda person: ", ".join(person["groups"]) or "-",
}

group_option = click.option(
    "--group", "groups", multiple=True, help="A group that rules can name. Repeat it for more."
)
read_only_option = click.option(
    "--read-only/--may-decide",
    default=None,
    help="A read-only approver sees everything, and decides nothing.",
)


def is_bare() -> bool:
    """A group lists when it is given no subcommand."""
    return click.get_current_context().invoked_subcommand is None


@click.group(invoke_without_command=True)
@json_option
@with_remote
def marks(remote: Remote, as_json: bool) -> None:
    """List the agents whose writes are held because of what they read."""
    if is_bare():
        print_list(remote.items("marks"), _MARKS, as_json, "No agent is marked.")


@marks.command()
@click.argument("agent")
@with_remote
def clear(remote: Remote, agent: str) -> None:
    """Let an agent's allowed writes pass again."""
    remote.call("DELETE", "marks", agent)
    say("Cleared.")


@click.group(invoke_without_command=True)
@json_option
@with_remote
def escalations(remote: Remote, as_json: bool) -> None:
    """List the steps on which an agent keeps being stopped."""
    if is_bare():
        print_list(remote.items("escalations"), _ESCALATIONS, as_json, "No agent is stuck.")


@escalations.command()
@click.argument("id")
@with_remote
def dismiss(remote: Remote, id: str) -> None:
    """Take an escalation off the list."""
    remote.call("DELETE", "escalations", id)
    say("Dismissed.")


@click.group(invoke_without_command=True)
@json_option
@with_remote
def approvers(remote: Remote, as_json: bool) -> None:
    """List the people who may decide."""
    if is_bare():
        print_list(remote.items("approvers"), _APPROVERS, as_json, "")


@approvers.command()
@click.argument("name")
@group_option
@read_only_option
@with_remote
def add(remote: Remote, name: str, groups: tuple[str, ...], read_only: bool | None) -> None:
    """Add an approver, and print their token this once."""
    say(remote.call("POST", "approvers", body={"name": name, **_role(groups, read_only)})["token"])


@approvers.command("set")
@click.argument("name")
@group_option
@read_only_option
@with_remote
def change(remote: Remote, name: str, groups: tuple[str, ...], read_only: bool | None) -> None:
    """Change an approver's groups, role or both. The rest stays. `--group ''` leaves them in no group."""
    if not (changes := _role(groups, read_only)):
        raise click.UsageError("Give --group, --read-only or --may-decide.")
    named = (it for it in remote.items("approvers") if it["name"] == name)
    kept = {key: person[key] for person in named for key in ("groups", "read_only")}
    remote.call("PUT", "approvers", name, body=kept | changes)
    say("Changed.")


def _role(groups: tuple[str, ...], read_only: bool | None) -> dict[str, object]:
    """Only what was given."""
    names = [name for given in groups for name in given.split(",") if name] if groups else None
    return {key: value for key, value in (("groups", names), ("read_only", read_only)) if value is not None}


@approvers.command()
@click.argument("name")
@with_remote
def remove(remote: Remote, name: str) -> None:
    """End an approver's token, sessions and grants."""
    remote.call("DELETE", "approvers", name)
    say("Removed.")


@click.command()
@with_remote
def console(remote: Remote) -> None:
    """Print a link that signs you in to the console, once, within two minutes."""
    say(console_link(remote))


def console_link(remote: Remote) -> str:
    link = remote.call("POST", "links")
    return f"{(link['console_url'] or remote.url).rstrip('/')}{link['path']}"
