"""What every `holdgate check` shares: where the text comes from, and how verdicts are printed."""

import json
import sys
from collections.abc import Callable
from typing import NoReturn

import click

from proxy_addons.cli.options import Misuse
from proxy_addons.model.text import printable
from proxy_addons.model.verdict import Outcome, Verdict

type Check = Callable[[str, str | None], Verdict]
"""Takes the text and, for scripts, its language."""

_WORDS = {Outcome.ALLOWED: "allow", Outcome.FLAGGED: "flag"}

text_argument = click.argument("text", required=False)
jsonl_option = click.option(
    "--jsonl", is_flag=True, help='Read {"text": ...} lines from standard input and answer each with a line.'
)


def run_check(check: Check, text: str | None, jsonl: bool) -> NoReturn:
    """Judge `text`, else standard input, and exit 0 only if all of it is allowed."""
    if jsonl and text not in (None, "-"):
        raise Misuse("--jsonl reads standard input. Leave out the text.")
    if jsonl:
        sys.exit(0 if _answer_lines(check) else 1)
    if text is None and sys.stdin.isatty():
        raise Misuse("Give the text as an argument or on standard input.")
    if text is None or text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    verdict = check(text, None)
    click.echo(describe(verdict))
    sys.exit(0 if verdict.allowed else 1)


def describe(verdict: Verdict) -> str:
    return printable(f"{_word(verdict)} ({verdict.reason}) {verdict.message}".strip())


def _word(verdict: Verdict) -> str:
    return _WORDS.get(verdict.outcome, "refuse")


def _answer_lines(check: Check) -> bool:
    allowed = True
    for number, line in enumerate(sys.stdin.buffer, 1):
        if line.strip():
            verdict = check(*_read_row(line, number))
            allowed &= verdict.allowed
            answer = {"verdict": _word(verdict), "reason": verdict.reason, "message": verdict.message}
            click.echo(json.dumps(answer))
    return allowed


def _read_row(line: bytes, number: int) -> tuple[str, str | None]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Misuse(f"line {number} is not JSON: {error}") from None
    match row:
        case {"text": str(text)} if isinstance(language := row.get("language"), str | None):
            return text, language
    raise Misuse(f'line {number} is not like {{"text": "...", "language": "..."}}.')
