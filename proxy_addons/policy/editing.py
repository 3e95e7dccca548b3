"""Changes to the text of a valid policy, which keep its comments and its layout."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

import yaml

from proxy_addons.policy.documents import read_yaml


def enforcing(text: str) -> str:
    """With `refuse` wherever `unmatched_writes` says `observe`."""
    text, root = _in_block_style(text)
    agents = _entry(root, "agents")
    each = [] if not agents else agents[1].value if isinstance(agents[1], yaml.SequenceNode) else [agents[1]]
    settings = {entry[1] for node in [root, *each] if (entry := _entry(node, "unmatched_writes"))}
    for node in sorted(settings, key=lambda node: -node.start_mark.index):
        if node.value.strip().lower() == "observe":
            text = f"{text[: node.start_mark.index]}refuse{text[node.end_mark.index :]}"
    return text


def with_items(text: str, key: str, lines: Sequence[str]) -> str:
    """With more items, given as lines of YAML, at the end of a top-level list."""
    if not lines:
        return text
    (text, root), new = _in_block_style(text), "".join(f"{line}\n" for line in lines)
    if not (entry := _entry(root, key)):
        return f"{text}\n{key}:\n{indent(new, '  ')}"
    name, value = entry
    if not isinstance(value, yaml.SequenceNode) or value.flow_style:
        old = read_yaml(text, Path())[1][key] or []
        kept = _dump(old if isinstance(old, list) else [old]) if old else ""
        after = text[value.end_mark.index :].removeprefix("\n")
        return f"{text[: name.start_mark.index]}{key}:\n{indent(kept + new, '  ')}{after}"
    rows, end = text.split("\n"), value.end_mark.line
    while not rows[end - 1].strip() or rows[end - 1].startswith("#"):
        end -= 1  # those belong to the next key
    dash = next(row for row in rows[name.start_mark.line :] if row.lstrip().startswith("-"))
    return "\n".join([*rows[:end], *indent(new, " " * dash.index("-")).splitlines(), *rows[end:]])


def _in_block_style(text: str) -> tuple[str, yaml.MappingNode]:
    text = text.replace("\r\n", "\n").rstrip().removesuffix("\n...") + "\n"
    source, data = read_yaml(text, Path())
    assert isinstance(source.root, yaml.MappingNode)
    if source.root.flow_style or source.root.start_mark.column:
        return _in_block_style(_dump(data))
    return text, source.root


def _entry(mapping: yaml.Node, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    return next((entry for entry in mapping.value if entry[0].value == key), None)


def _dump(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=110)
