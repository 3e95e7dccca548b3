"""JSON without its bulk, for a reader that needs only the structure of a body of any size."""

import re
from collections.abc import Iterable, Iterator

LONGEST_STRING = 256
"""As written. A longer one is replaced by an ellipsis."""

_NUMBERS = re.compile(r",[-+.0-9eE \t\r\n,]*,")
# JSON has no raw control characters, so two of them can stand for the escapes that hide a string's end.
_ESCAPES = {"\\\\": "\0", '\\"': "\1"}


def outline(pieces: Iterable[str]) -> Iterator[str]:
    """Every key, bracket and short string stays. A run of numbers in a list loses its middle.

    Raises ValueError for some text that is not JSON. The parser of the outline finds the rest.
    """
    unfinished = ""
    for piece in _without_escapes(pieces):
        parts = (unfinished + piece).split('"')
        unfinished = '"' + parts.pop()[: LONGEST_STRING + 1] if len(parts) % 2 == 0 else ""
        parts[::2] = _NUMBERS.sub(",", '"'.join(parts[::2])).split('"')
        parts[1::2] = [text if len(text) <= LONGEST_STRING else "..." for text in parts[1::2]]
        kept = '"'.join(parts)
        for escape, stand_in in _ESCAPES.items():
            kept = kept.replace(stand_in, escape)
        yield kept
    yield unfinished


def _without_escapes(pieces: Iterable[str]) -> Iterator[str]:
    backslash = ""
    for piece in pieces:
        if any(stand_in in piece for stand_in in _ESCAPES.values()):
            raise ValueError("it has a control character")
        text = backslash + piece
        for escape, stand_in in _ESCAPES.items():
            text = text.replace(escape, stand_in)
        backslash = "\\" if text.endswith("\\") else ""
        yield text.removesuffix("\\")
    yield backslash
