"""Matching a request against what a rule or a service says.

A match has three answers. What lets a request through needs a `YES`; what stops one takes a `MAYBE`.
"""

import re
import string
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from enum import IntEnum
from functools import cache
from typing import Any
from urllib.parse import quote

import re2

from proxy_addons.formats.readings import normal_path
from proxy_addons.policy.conditions import Condition

_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_WILDCARD = re.compile(r"(\*|\{\w+\*?})")


class Match(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def glob(pattern: str, text: str) -> bool:
    """`*` stands for any text."""
    return _glob(pattern).fullmatch(_encoded(text)) is not None if "*" in pattern else pattern == text


def match_path(patterns: Sequence[str], path: str, *, loosely: bool) -> dict[str, str] | None:
    """What `{name}` (one segment) and `{name*}` (any text) stood for, if a pattern matches.

    `loosely` ignores case and a final slash, as many origins do.
    """
    lower = path.lower()
    for pattern in patterns:
        if _telltale(pattern) in lower and (found := _path(pattern, loosely).fullmatch(path)):
            names: dict[str, str] = found.groupdict()
            return names
    return None if patterns else {}


def match_names(patterns: Sequence[str], values: Sequence[str] | None) -> Match:
    return _every(values, lambda value: _one_of(patterns, value))


def match_condition(condition: Condition, values: Sequence[str] | None) -> Match:
    bounded = condition.min is not None or condition.max is not None
    if bounded and not values:
        return Match.MAYBE  # left out, an amount often means "all of it"
    listed = match_names(condition.one_of, values) if condition.one_of else Match.YES
    return min(listed, _every(values, lambda value: _within(condition, value))) if bounded else listed


def _every(values: Iterable[str] | None, test: Callable[[str], Match]) -> Match:
    answers = {Match.MAYBE} if values is None else set(map(test, values)) or {Match.NO}
    return answers.pop() if len(answers) == 1 else Match.MAYBE


def _one_of(patterns: Sequence[str], value: str) -> Match:
    # `*@acme.com` is one address, and not a list that ends in one.
    if any(glob(pattern, value) and pattern.count("@") in (0, value.count("@")) for pattern in patterns):
        return Match.YES
    folded = value.strip().casefold()
    return Match.MAYBE if any(glob(pattern.casefold(), folded) for pattern in patterns) else Match.NO


def _within(condition: Condition, text: str) -> Match:
    value = number(text)
    if value is None or (value < 0 and condition.min is None):
        return Match.MAYBE
    low, high = (value if bound is None else bound for bound in (condition.min, condition.max))
    return Match.YES if low <= value <= high else Match.NO


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@cache
def _glob(pattern: str) -> Any:
    return re2.compile(b"(?s)" + b".*".join(map(re2.escape, _encoded(pattern).split(b"*"))))


@cache
def _telltale(pattern: str) -> str:
    """A word that every match has. Looking for it costs far less than matching."""
    plain = "" if "%" in pattern else _WILDCARD.sub(" ", pattern).lower()
    return max(re.findall("[a-z]+", plain), key=len, default="")


@cache
def _path(pattern: str, loosely: bool) -> Any:
    pattern = normal_path(quote(pattern.removesuffix("/") if loosely else pattern, string.punctuation))
    source = "".join(map(_piece, _WILDCARD.split(pattern)))
    return re2.compile(f"(?is){source}/?" if loosely else f"(?s){source}")


def _piece(text: str) -> str:
    if text == "*":
        return ".*"
    if _WILDCARD.fullmatch(text):
        return f"(?P<{text.strip('{*}')}>{'.+' if '*' in text else '[^/]+'})"
    return str(re2.escape(text))
