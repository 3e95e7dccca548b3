"""The commands that list, show and decide drafts and grants."""

from itertools import islice

import click

from proxy_addons.cli.options import Misuse
from proxy_addons.cli.output import Columns, json_option, print_list, say
from proxy_addons.cli.remote import Remote, with_remote
from proxy_addons.model.text import relative

_STATES = ("held", "approved", "sending", "sent", "failed", "unknown", "denied", "expired")
_DRAFTS: Columns = {
    "ID": lambda draft: draft["id"],
    "STATE": lambda draft: "rejected" if draft["outcome"] == "rejected" else draft["state"],
    "AGENT": lambda draft: draft["agent"],
    "MADE": lambda draft: relative(draft["created_at"]),
    "WHAT": lambda draft: draft["summary"],
}
_GRANTS: Columns = {
    "ID": lambda grant: grant["id"],
    "AGENT": lambda grant: grant["agent"],
    "FOR": lambda grant: grant["rule"] or grant["operation"],
    "USES": lambda grant: "retry" if grant["for_retry"] else grant["uses_left"],
    "ENDS": lambda grant: relative(grant["expires_at"]),
    "UP TO": lambda grant: grant["amount"] or grant["recipients"] or "-",
    "TARGET": lambda grant: grant["target"],
}

id_argument = click.argument("id")


@click.command()
@json_option
@click.option("--all", "everything", is_flag=True, help="Finished drafts too.")
@click.option("--agent", help="Only this agent's.")
@click.option("--limit", type=click.IntRange(1), help="At most this many, newest first.")
@with_remote
def holds(remote: Remote, as_json: bool, everything: bool, agent: str | None, limit: int | None) -> None:
    """List the drafts that are not finished."""
    drafts = remote.items(
        "holds", state=_STATES if everything else None, agent=agent, limit=min(limit or 1000, 1000)
    )
    print_list(islice(drafts, limit), _DRAFTS, as_json, "Nothing waits for approval.")


@click.command()
@id_argument
@click.option("--for", "duration", help="Also let the agent repeat it for this long, such as 1h.")
@click.option("--uses", type=int, help="Also let the agent repeat it this many times.")
@click.option("--preset", type=click.Choice(["coding"]), help="Also let its run's ordinary work pass.")
@with_remote
def approve(remote: Remote, id: str, duration: str | None, uses: int | None, preset: str | None) -> None:
    """Approve a draft. A grant with only --for has 10 uses, and one with only --uses lasts an hour."""
    from proxy_addons.policy.values import parse_duration

    try:
        seconds = None if duration is None else parse_duration(duration)
    except ValueError as error:
        raise Misuse(f"--for: {error}") from None
    terms = {"seconds": seconds, "uses": uses, "preset": preset}
    approval = remote.call("POST", "holds", id, "approve", body=terms)
    draft, grant = approval["draft"], approval["grant"]
    if draft["state"] == "held":
        say(f"Your approval of {draft['id']} is recorded, and it is still held. {approval['tally']}")
        return
    say(f"Approved {draft['id']}: {draft['summary']}")
    if draft["kind"] == "retry":
        say(f"The agent must now repeat the same request. The approval ends {relative(draft['expires_at'])}.")
    if draft["retry_at"]:
        say(f"It is sent when the agent repeats its command or ends, or else {relative(draft['retry_at'])}.")
    if not grant and (duration or uses or preset):
        say("No grant was opened, because not everyone who approved asked for one.")
    if grant and preset and grant["target"] == draft["routine_in"]:
        say(f"Grant {grant['id']} lets ordinary work on {grant['target']} pass until the run ends.")
    elif grant:
        say(
            f"Grant {grant['id']} allows {grant['uses_left']} more, and ends {relative(grant['expires_at'])}."
        )


@click.command()
@id_argument
@click.option("--reason", help="What the agent is told.")
@with_remote
def deny(remote: Remote, id: str, reason: str | None) -> None:
    """Deny a draft."""
    draft = remote.call("POST", "holds", id, "deny", body={"reason": reason})
    say(f"Denied {draft['id']}: {draft['summary']}")


@click.command()
@id_argument
@click.option("--sent/--not-sent", default=None, help="What you found at the origin.")
@with_remote
def resolve(remote: Remote, id: str, sent: bool | None) -> None:
    """Say whether an unknown draft took effect. Nothing is sent."""
    if sent is None:
        raise Misuse("Check at the origin, then give --sent or --not-sent.")
    draft = remote.call("POST", "holds", id, "resolve", body={"sent": sent})
    say(f"Draft {draft['id']} is now {draft['state']}.")


@click.command()
@json_option
@with_remote
def grants(remote: Remote, as_json: bool) -> None:
    """List the grants in force."""
    print_list(remote.items("grants"), _GRANTS, as_json, "No grant is in force.")


@click.command()
@id_argument
@with_remote
def revoke(remote: Remote, id: str) -> None:
    """End a grant."""
    remote.call("DELETE", "grants", id)
    say("Revoked.")
