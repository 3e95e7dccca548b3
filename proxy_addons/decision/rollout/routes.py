"""A path that an agent chose, as a pattern that is safe to put in a rule."""

import re

from proxy_addons.formats.readings import normal_path
from proxy_addons.model.text import words

LONGEST = 200

_PLAIN = re.compile(r"(?:/[\w.~:@=+,$-]+)*/?", re.ASCII)
_ID = re.compile(
    r"\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=.*\d)[0-9a-f]{7,}"  # numbers, UUIDs and hashes
    r"|[a-z]{1,10}[_-]\d+|[a-z]{1,10}_(?=.*\d)[a-z0-9]{6,}"  # PROJ-12 and ch_3Mx9aB
    r"|(?=(?:\D*\d){3})[\w-]{12,}|[^@]+@[^@]+",  # other tokens, and mail addresses
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"(.+?)(:\w+|\.json|\.xml|)")
_PREFIX = re.compile(r"api|apis|rest|public|v?\d[\w.-]*|", re.IGNORECASE)

_RISKY = {
    "deletes": "delete destroy remove purge drop erase wipe truncate terminate reset revoke cancel",
    "moves money": "refund charge pay payment payout transfer withdrawal purchase checkout order",
    "reaches people": "send mail email sms message notify notification invite invitation broadcast tweet",
    "releases or runs something": "publish deploy deployment release merge exec execute trigger restart",
    "changes access": "admin password permission role key token secret credential webhook",
    "carries many operations": "graphql mcp rpc jsonrpc batch bulk sql",
}
_BY_WORD = {word + end: why for why, listed in _RISKY.items() for word in listed.split() for end in ("", "s")}


def route(path: str) -> str | None:
    """None if the path has characters that a pattern, or an origin, might read in another way.

    An id is replaced only after the name of its collection, so `/1/2` can't become a pattern for every path.
    """
    path = normal_path(path)
    if len(path) > LONGEST or not _PLAIN.fullmatch(path):
        return None
    segments, ids = path.split("/"), 0
    for place in range(1, len(segments)):
        before, segment = segments[place - 1], segments[place]
        parts = _SUFFIX.fullmatch(segment)
        after_name = not (_PREFIX.fullmatch(before) or "{" in before or _ID.fullmatch(before))
        if parts and _ID.fullmatch(parts[1]) and after_name:
            ids += 1
            segments[place] = f"{{id{ids if ids > 1 else ''}}}{parts[2]}"
    return "/".join(segments)


def risk_of(method: str, pattern: str) -> str | None:
    """Why it looks irreversible, if it does."""
    if method == "DELETE":
        return "deletes"
    return next(filter(None, map(_BY_WORD.get, reversed(words(pattern)))), None)
