"""Traffic to the agent's own computer, such as a test of its dev server, does not leave it."""

import re
from collections.abc import Sequence

_HOST = r"(?:localhost|127(?:\.(?:0|[1-9]\d?\d?)){3}|0\.0\.0\.0|\[::1])"
# What is unknown may follow only a slash: as a port, it could be `80@elsewhere`.
_PLACE = re.compile(rf"(?:(?:https?|wss?)://)?{_HOST}(?::\d+)?(?:[/?].*)?|::1", re.IGNORECASE | re.DOTALL)


def is_loopback(place: str) -> bool:
    """Of a host, a host and port, or a URL."""
    return _PLACE.fullmatch(place) is not None


def all_loopback(places: Sequence[str]) -> bool:
    return bool(places) and all(map(is_loopback, places))
