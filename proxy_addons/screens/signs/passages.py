"""Cuts out the text around the suspect places."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proxy_addons.screens.signs.notation import PLAIN

SPARE_PASSAGES = 20
"""Beyond these, passages are half of `near` apart on average, so that tiny blocks can't make a scan slow."""

_NEXT_FIELD = rb""",(?=\s*+["'][\w-]++["']\s*+:)"""
_BLOCK = re.compile(rb"</?(?i:p|div|li|t[dh]|d[dt]|h[1-6]|pre)\b[^<>]*+>|<!--|-->|\n *+\n|" + _NEXT_FIELD)


class Passage(NamedTuple):
    place: int
    around: bytes
    paragraph: bytes
    """Without the paragraphs, HTML blocks and JSON fields beside it, whose honest words would outweigh it."""


def cut(text: bytes, places: Iterable[int], near: int) -> Iterator[Passage]:
    """A place has no passage of its own if it is close behind another in the same paragraph."""
    position, step = 0, near // 2
    least = -SPARE_PASSAGES * step
    for place in places:
        if place < position:
            continue
        first, last = max(place - near, 0), place + near
        edges = [
            first,
            *(edge for block in _BLOCK.finditer(text, first, last) for edge in block.span()),
            last,
        ]
        after = bisect(edges, place)
        start, end = edges[after - 1], edges[after]
        yield Passage(place, text[first:last].translate(PLAIN), text[start:end].translate(PLAIN))
        least += step
        position = max(min(place + step, end), least)
