"""Lists for the terminal. Every cell stays text: no markup, no escape codes."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from proxy_addons.model.text import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

type Columns = Mapping[str, Callable[[Any], object]]


def print_list(items: Iterable[Any], columns: Columns, as_json: bool, empty: str) -> None:
    items = list(items)
    if as_json:
        click.echo(json.dumps(items, indent=2))
        return
    rows = [list(columns), *([printable(str(cell(item))) for cell in columns.values()] for item in items)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows if items else [[empty]]:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip())


def say(text: str) -> None:
    click.echo(printable(text))
