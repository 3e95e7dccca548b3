"""`holdgate explain` and `holdgate check url`: the gateway's own verdict, with no lookup and no socket."""

import sys
from pathlib import Path

import click

from proxy_addons.cli.checking import jsonl_option, run_check, text_argument
from proxy_addons.cli.options import Misuse, policy_option, read_policy
from proxy_addons.cli.output import say
from proxy_addons.decision.examples import judge_example
from proxy_addons.decision.judge import Judge
from proxy_addons.decision.suggestions import change_allowing
from proxy_addons.model.findings import Move
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.policy.examples import Example
from proxy_addons.policy.values import suggest


def judge_for(policy: Policy) -> Judge:
    try:
        return Judge(policy)
    except PolicyError as error:
        raise Misuse(str(error)) from None


def check_agent(policy: Policy, name: str) -> None:
    """A misspelt name would quietly miss that agent's rules."""
    known = [agent.name for agent in policy.agents]
    if name and known and name not in known:
        raise Misuse(f"No agent is named '{name}'. {suggest(name, known)}")


@click.command("url")
@text_argument
@jsonl_option
@policy_option
def check_url(text: str | None, jsonl: bool, policy_path: Path | None) -> None:
    """Judge a GET of a URL by its text. A name is not looked up."""
    judge = judge_for(read_policy(policy_path))
    run_check(lambda url, _: judge_example(judge, Example.model_construct(url=url))[0], text, jsonl)


@click.command()
@click.argument("method")
@click.argument("url")
@click.option("-H", "--header", "headers", multiple=True, help="Such as 'Content-Type: text/plain'.")
@click.option("-d", "--data", help="The body. Without a Content-Type it is JSON if it looks so, else a form.")
@click.option("--push", multiple=True, metavar="REF", help="Judge a git push to this ref of the URL.")
@click.option("--kind", type=click.Choice([*map(str, Move)]), default="fast-forward", help="Of that push.")
@click.option("--changes", multiple=True, metavar="PATH", help="A file that the push changes.")
@click.option("--currency", default="", help="Of the payment that a refund or a capture refers to.")
@click.option("--agent", default="", help="The agent that asks.")
@policy_option
def explain(
    method: str,
    url: str,
    headers: tuple[str, ...],
    data: str | None,
    push: tuple[str, ...],
    kind: str,
    changes: tuple[str, ...],
    currency: str,
    agent: str,
    policy_path: Path | None,
) -> None:
    """Give the verdict on a request, and the rule behind it. Exits 0 only if it is allowed."""
    if not all(":" in header for header in headers):
        raise Misuse("Write a header as 'Name: value'.")
    policy = read_policy(policy_path)
    check_agent(policy, agent)
    fields = {name.strip(): value.strip() for name, _, value in (header.partition(":") for header in headers)}
    example = Example.model_construct(
        method=method.upper(),
        url=url,
        headers=fields,
        body=data,
        push=push,
        kind=Move(kind),
        changes=changes,
        currency=currency,
        agent=agent,
    )
    judge = judge_for(policy)
    verdict, request = judge_example(judge, example)
    operation = verdict.operation
    facts = {
        "Verdict": f"{verdict.outcome} ({verdict.reason})",
        "Rule": verdict.rule and verdict.rule.name,
        "Operation": operation and f"{operation.name}: {operation.summary}",
        "Why": verdict.message,
    }
    for label, value in facts.items():
        if value:
            say(f"{label:<11}{value}")
    change = request and change_allowing(judge, request, verdict)
    for number, line in enumerate(change.split("\n") if change else ()):
        say(f"{'' if number else 'To allow':<11}{line}")
    sys.exit(0 if verdict.allowed else 1)
