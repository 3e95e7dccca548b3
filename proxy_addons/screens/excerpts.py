"""The words around a place in a text, made safe to show a person."""

from proxy_addons.model.text import printable, shorten
from proxy_addons.screens.destinations import Mention
from proxy_addons.screens.keys import OwnSecrets

LENGTH = 200
_LEAD_IN = 90
_MARGIN = 400
"""A passage is masked with this much on each side and only then cut, or half a secret could show."""


def from_start(text: bytes, start: int, own: OwnSecrets) -> str:
    passage = text[start : start + 8 * LENGTH + own.longest].decode(errors="ignore")
    return shorten(printable(_words(passage, own).lstrip(".,:;!?> ")), LENGTH)


def around(mention: Mention, own: OwnSecrets) -> str:
    text, start, margin = mention.text, mention.start, _MARGIN + own.longest
    first = max(start - margin, 0)
    words = _words(text[first : start + margin], own)
    # Masks and squeezed spaces have moved the place.
    place = min(len(_words(text[first:start], own)), len(words))
    lead_in = words[max(place - _LEAD_IN, 0) :]
    return shorten(printable(lead_in if place <= _LEAD_IN else f"...{lead_in}"), LENGTH)


def _words(passage: str, own: OwnSecrets) -> str:
    return " ".join(own.redact(passage).split())
