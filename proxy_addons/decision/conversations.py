"""The user's own words in a model call, which is where an unmodified agent shows its task."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.request import Request

_CONVERSATIONS = ("messages", "input", "contents")  # Anthropic and OpenAI, OpenAI's Responses, Gemini


def users_words(request: Request) -> str:
    """Without the results of tools, which some APIs also send in the user's name."""
    with suppress(Unreadable):
        if isinstance(body := Content(request).json, dict):
            return "\n\n".join(text for key in _CONVERSATIONS for text in _said(body.get(key)))
    return ""


def _said(conversation: Any) -> Iterator[str]:
    if not isinstance(conversation, list):
        yield from _texts(conversation)
        return
    for turn in conversation:
        if isinstance(turn, dict) and turn.get("role") == "user":
            yield from _texts(turn.get("content") or turn.get("parts"))


def _texts(content: Any) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        if isinstance(text := part.get("text") if isinstance(part, dict) else part, str):
            yield text
