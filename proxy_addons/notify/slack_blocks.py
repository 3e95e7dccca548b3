"""A draft as a Slack message. An agent's text goes only in rich text, where Slack reads no markup."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from proxy_addons.model.lifecycle import State
from proxy_addons.model.records import Draft
from proxy_addons.model.text import printable, shorten
from proxy_addons.previews import Preview

type Block = dict[str, Any]

LONGEST = 2900
"""Slack's limit on the text of a section is 3,000 characters. Rich text is kept within it too."""

_HEADLINES = {
    State.HELD: "A write waits for approval",
    State.DENIED: "A write was denied",
    State.EXPIRED: "A write expired",
    State.FAILED: "An approved write was not sent",
    State.UNKNOWN: "A write may or may not have been sent",
}


def message(
    draft: Draft, link: str, standing: str, preview: Preview | None = None, warnings: Sequence[str] = ()
) -> dict[str, Any]:
    """Only a held draft has its content and its buttons."""
    headline = f"<{link}|{_HEADLINES.get(draft.state, 'A write was approved')}>"
    blocks = [
        {"type": "section", "text": {"type": "mrkdwn", "text": f"*{headline}*", "verbatim": True}},
        _text(draft.summary, bold=True),
        _text(f"{draft.agent} asks for {draft.method} {draft.url}\n{draft.why}"),
    ]
    whole = False
    if draft.state is State.HELD:
        content = "\n".join(_lines(preview)) if preview else ""
        whole = preview is not None and not preview.omitted and len(content) <= LONGEST
        notes = [*warnings, *(preview.warnings if preview else ())]
        blocks += [_text(f"\N{WARNING SIGN} {note}") for note in notes[:20]]
        blocks += [_text(content, "rich_text_preformatted")] * bool(content)
        blocks += [_text("Only part of it is shown here. The console has the rest.", bold=True)] * (not whole)
    blocks += [_text(standing)] * bool(standing)
    blocks += [_buttons(draft, whole)] * (draft.state is State.HELD)
    return {"text": headline, "blocks": blocks}


def reply(text: str) -> dict[str, Any]:
    """To one person who pressed a button."""
    return {"text": escape(text, quote=False), "blocks": [_text(text)]}


def _lines(preview: Preview) -> Iterator[str]:
    """A value's further lines are indented, so that none can pass for a field."""
    query = [(f"?{name}", value) for name, value in preview.query]
    for name, value in (*preview.facts, *query, *preview.fields):
        yield f"{name}: {value}".replace("\n", "\n  | ")
    for word, commits in (("commit", preview.commits), ("lost commit", preview.lost)):
        yield from (f"{word}: {commit.message.partition('\n')[0]}" for commit in commits)
    for title, text in [("text", preview.text)] * bool(preview.text) + [
        (it.path, it.text) for it in preview.files
    ]:
        yield f"{title}:\n{text}".strip().replace("\n", "\n  | ")


def _text(text: str, kind: str = "rich_text_section", *, bold: bool = False) -> Block:
    shown = shorten("\n".join(map(printable, text.split("\n"))), LONGEST)
    element = {"type": "text", "text": shown} | ({"style": {"bold": True}} if bold else {})
    return {"type": "rich_text", "elements": [{"type": kind, "elements": [element]}]}


def _buttons(draft: Draft, whole: bool) -> Block:
    """Slack moves messages as new ones arrive, so Approve names its draft once more."""
    caution = "" if whole else "\nYou have seen only part of it."
    confirm = {
        "title": _label("Approve this draft?"),
        "text": _label(shorten(escape(draft.summary, quote=False), 250) + caution),
        "confirm": _label("Approve"),
        "deny": _label("Cancel"),
    }
    button = {"type": "button", "value": draft.id}
    approve = button | {
        "action_id": "approve",
        "text": _label("Approve"),
        "style": "primary",
        "confirm": confirm,
    }
    deny = button | {"action_id": "deny", "text": _label("Deny"), "style": "danger"}
    return {"type": "actions", "elements": [approve, deny]}


def _label(text: str) -> Block:
    return {"type": "plain_text", "text": text, "emoji": False}
