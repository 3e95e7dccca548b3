"""`holdgate show`: a draft in the terminal. Every line of the agent's text is indented, and most are also
marked with a bar, so that none can pass for one of ours."""

import json
from collections.abc import Iterable
from typing import IO, Any

import click

from proxy_addons.cli.output import json_option, say
from proxy_addons.cli.remote import Remote, with_remote
from proxy_addons.model.text import printable, relative

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("id")
@json_option
@click.option("--full", is_flag=True, help="Show up to 2 MB of the body, and of a push's diff.")
@click.option("--page", type=click.IntRange(1), help="Show only this page of the body, or of --file.")
@click.option("--file", type=click.IntRange(1), metavar="NUMBER", help="Show only this file of an upload.")
@click.option("--save", type=click.File("wb"), help="Write the whole body, unmasked, to this file.")
@click.option("--reveal", metavar="ROW", help="Show a masked value, such as headers.Authorization.")
@click.option("--answer", is_flag=True, help="Apply --page, --save or --reveal to the origin's answer.")
@with_remote
def show(
    remote: Remote,
    id: str,
    as_json: bool,
    full: bool,
    page: int | None,
    file: int | None,
    save: IO[bytes] | None,
    reveal: str | None,
    answer: bool,
) -> None:
    """Show a draft, with its request and the origin's answer. --save and --reveal go on the audit record."""
    side = "answer" if answer else "request"
    if save:
        remote.call("GET", "holds", id, "body", into=save, side=side)
        return
    if reveal:
        found, printer = (
            remote.call("POST", "holds", id, "reveal", body={"row": reveal, "side": side}),
            _values,
        )
    elif page or file:
        found, printer = remote.call("GET", "holds", id, "text", side=side, page=page, file=file), _page
    else:
        found, printer = remote.call("GET", "holds", id, full=full), _detail
    if as_json:
        click.echo(json.dumps(found, indent=2))
    else:
        printer(found)


def _values(found: dict[str, Any]) -> None:
    for value in found["values"]:
        _quote(value)


def _page(found: dict[str, Any]) -> None:
    say(f"{found['path'] or 'The body'}, page {found['number']}")
    _quote(found["text"].removesuffix("\n"))
    if found["next"]:
        say(f"There is more: give --page {found['next']}.")


def _detail(found: dict[str, Any]) -> None:
    for label, value in _facts(found["draft"], found["evidence"], found["tally"]).items():
        if value:
            say(f"{label:<9}{value}")
    if offer := found["offer"]:
        say(f"Offer    With --preset {offer}, approving also lets this run's other ordinary work pass.")
    for title in ("request", "answer"):
        if found[title]:
            say("")
            say(f"The {title}, with {found[title]['size']:,} bytes of body")
            _preview(found[title])


def _facts(draft: dict[str, Any], evidence: dict[str, str] | None, tally: str) -> dict[str, object]:
    undoing = {None: "unrated", True: "reversible", False: "irreversible"}[draft["reversible"]]
    return {
        "Draft": f"{draft['id']}, {draft['state']}, made {relative(draft['created_at'])}",
        "Agent": draft["agent"],
        "What": draft["summary"],
        "Where": f"{draft['method']} {draft['url']}",
        "Why": f"{draft['why']} ({draft['rule'] or draft['operation']})",
        "Risk": undoing + (", moves money" if draft["money"] else ""),
        "Had read": evidence and f"{evidence['page']}: {evidence['excerpt']}",
        "Earlier": draft["earlier_sent_at"] and f"The same was sent {relative(draft['earlier_sent_at'])}.",
        "Keys": draft["keys"] > 1
        and f"It was asked for with {draft['keys']:,} different idempotency keys. Approving sends it once.",
        "Opens": draft["opens"] and f"Approving also lets through, unseen: {draft['opens']}",
        "Retry": draft["kind"] == "retry"
        and "The gateway can't send this itself. Approving lets the retry through.",
        "Needs": tally,
        "Decided": draft["decided_by"] and f"by {draft['decided_by']}, {relative(draft['decided_at'])}",
        "Note": draft["note"],
        "Status": draft["status"],
        "Outcome": draft["outcome"],
        "Erased": draft["erased"] and "The request and its answer are no longer kept.",
    }


def _preview(preview: dict[str, Any]) -> None:
    for warning in preview["warnings"]:
        click.secho(printable(f"  ! {warning}"), fg="red")
    _rows("summary", preview["facts"])
    for title, commits in (("commits", preview["commits"]), ("commits that are lost", preview["lost"])):
        _heading(title, commits)
        for commit in commits:
            say(f"    {commit['id'][:12]} {commit['author']}, {relative(commit['time'])}")
            _quote(commit["message"])
    for part in ("headers", "query", "fields"):
        _rows(part, preview[part])
    _heading("text", preview["text"])
    _quote(preview["text"])
    _heading("files", preview["files"])
    for number, file in enumerate(preview["files"], 1):
        say(f"    {number}. {file['path']} ({file['remark']})")
        _quote(file["text"], file["is_diff"])
    for omission in preview["omitted"]:
        say(f"  Only part is shown. {omission}")


def _heading(title: str, content: object) -> None:
    if content:
        say(f"  {title}")


def _rows(title: str, rows: Iterable[list[str]]) -> None:
    _heading(title, rows)
    for name, value in rows:
        first, _, rest = value.partition("\n")
        say(f"    {name}: {first}")
        _quote(rest)


def _quote(text: str, is_diff: bool = False) -> None:
    for line in text.split("\n") if text else ():
        click.echo("    | " + click.style(printable(line), _COLOURS.get(line[:1]) if is_diff else None))
