"""Text for people: untrusted text made safe to show, and times made easy to read."""

import re
import time

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


def printable(text: str) -> str:
    """Spell out escape codes, line breaks, bidirectional marks and other characters that don't print."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def words(name: str) -> list[str]:
    """Of a name in any style, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def relative(moment: float) -> str:
    """Such as "3 min ago" or "in 23 h"."""
    seconds = moment - time.time()
    span = next((f"{abs(seconds) // size:.0f} {unit}" for unit, size in _UNITS if abs(seconds) >= size), "")
    if not span:
        return "just now"
    return f"in {span}" if seconds > 0 else f"{span} ago"


def span(seconds: float) -> str:
    """Such as "90 min": exact, and as a policy would write it."""
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds % size == 0), ("s", 1))
    return f"{seconds / size:.10g} {unit}"
