"""`holdgate policy learn` and `holdgate policy replay`, which read the running gateway's record."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from proxy_addons.cli.explain import judge_for
from proxy_addons.cli.options import Misuse, read_policy
from proxy_addons.cli.output import Columns, json_option, print_list
from proxy_addons.cli.remote import Remote, with_remote
from proxy_addons.decision.rollout import learning
from proxy_addons.decision.rollout.recorded import Recorded
from proxy_addons.decision.rollout.replay import replay, replay_reads
from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.model.principal import agent_in
from proxy_addons.model.verdict import Outcome, Reason
from proxy_addons.policy import PolicyError, parse_policy
from proxy_addons.policy.documents import read_bytes, read_yaml
from proxy_addons.policy.values import parse_duration

_COLUMNS: Columns = {
    "WAS": lambda row: row["was"],
    "WOULD BE": lambda row: row["now"] or "not judged",
    "TIMES": lambda row: f"{row['times']:,}",
    "AGENT": lambda row: row["agent"],
    "REQUEST": lambda row: row["request"],
    "WHY": lambda row: row["why"],
}

since_option = click.option(
    "--since",
    type=parse_duration,
    default="30d",
    metavar="DURATION",
    help="How far back to look. Default: 30d.",
)


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False))
@since_option
@with_remote
def learn(remote: Remote, file: Path | None, since: float) -> None:
    """Print the gateway's policy, or FILE, with rules for the writes that it observed or refused."""
    named = file or remote.call("GET", "gateway")["policy"]
    path = Path(named) if named else None
    if path and not path.exists():
        raise Misuse(f"There is no {path} here. Give a copy of the gateway's policy as FILE.")
    if path:
        read_policy(path)
    writes = (it for it in _recent(remote, "activity", since) if it["status"] not in (404, 405))
    try:
        text = read_yaml(read_bytes(path), path)[0].text if path else "version: 1\n"
        lesson = learning.learn(text, path or Path("policy.yaml"), Counter(map(_recorded, writes)))
        observed = parse_policy(lesson.policy, path or Path("policy.yaml")).observed
    except PolicyError as error:
        raise Misuse(str(error)) from None
    click.echo(lesson.policy, nl=False)
    notes = [
        f"Rules learned: {lesson.rules:,}. Read them before you use them: agents chose these hosts and paths."
    ]
    notes += [f"Writes left out because {why}: {times:,}." for why, times in lesson.left_out.items()]
    notes += [f"An included file still observes {', '.join(observed)}."] if observed else []
    click.echo("\n".join(notes), err=True)


@click.command("replay")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@since_option
@json_option
@with_remote
def replay_file(remote: Remote, file: Path, since: float, as_json: bool) -> None:
    """List the recorded requests whose verdict FILE would change. Nothing is sent."""
    policy = read_policy(file)
    judge = judge_for(policy)
    records = Counter(map(_recorded, _recent(remote, "activity", since)))
    for it in _recent(remote, "refusals", since):
        if it["method"] in SAFE_METHODS and it["reason"] != Reason.WRITE:
            records[_recorded(it | {"event": Outcome.REFUSED, "rule": None})] += 1
    rows = [
        {"agent": it.agent, "request": f"{it.method} {it.url}", "times": times} | replay(judge, it)._asdict()
        for it, times in records.most_common()
    ]
    for it in remote.items("reads"):
        if it["last_at"] >= time.time() - since and not it["host"].startswith("("):
            found = replay_reads(judge, policy, it["host"])._asdict()
            rows.append({"agent": "-", "request": f"reads of {it['host']}", "times": it["reads"]} | found)
    _print(rows, as_json)


def _print(rows: list[dict[str, Any]], as_json: bool) -> None:
    changed = [row for row in rows if row["now"] not in (row["was"], None)]
    unjudged = [row for row in rows if row["now"] is None]
    print_list(changed + unjudged, _COLUMNS, as_json, "No verdict would change.")
    total, change, unknown = (sum(row["times"] for row in part) for part in (rows, changed, unjudged))
    summary = f"Of {total:,} recorded requests, {change:,} would change and {unknown:,} could not be judged."
    click.echo(summary, err=as_json)


def _recent(remote: Remote, listing: str, since: float) -> Iterator[Any]:
    start = time.time() - since
    entries = takewhile(lambda entry: entry["at"] >= start, remote.items(listing, limit=1000))
    return (entry for entry in entries if entry["reason"] and entry["url"])


def _recorded(entry: Any) -> Recorded:
    agent = agent_in(entry["agent"])  # a run has its agent's rules
    outcome, reason = entry["event"], entry["reason"]
    if reason == Reason.HELD and entry.get("note"):  # by a mark or a rate, and not by the rules
        outcome, reason = Outcome.ALLOWED, Reason.RULE
    return Recorded(agent, entry["method"], entry["url"], outcome, reason, entry["rule"])
