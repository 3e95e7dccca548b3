"""What else an approver must see of a request, and a grant be confined to, that no rule or service said."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import Reading, readings
from proxy_addons.model.request import Request
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Operation
from proxy_addons.services.describing import PLAIN_WRITE
from proxy_addons.services.measures import UNKNOWN, amount_in

LARGEST_SEARCHED = 1 << 20
"""Of a write that is not said to move money."""

_LIKE_A_SUM = re.compile(
    r"(?i)amount|total|price|cents|cost|quantity|(?<![a-z])(?:sum|value|amt|fee|qty|credits?)(?![a-z])"
)


def bounded(operation: Operation, content: Content, ways: Sequence[Reading]) -> Operation:
    if len(ways) > 1:
        operation = _with_overrides(operation, content.request, ways)
    return _with_amount(operation, content) if operation.name == PLAIN_WRITE else operation


def _with_overrides(operation: Operation, request: Request, ways: Sequence[Reading]) -> Operation:
    """A request may ask its origin to use another method or path in place of its own."""
    bare = Request(request.method, request.target.at(request.target.path))
    plain, every = ({part for way in each for part in way} for each in (readings(Content(bare)), ways))
    if not (others := ", ".join(sorted(every - plain))):
        return operation
    remark = f" (may be read as {printable(shorten(others, 100))})"
    exactly = hashlib.sha256(ascii(others).encode()).hexdigest()[:32]
    return replace(
        operation, summary=operation.summary + remark, target=f"{operation.target}{remark} {exactly}"
    )


def _with_amount(operation: Operation, content: Content) -> Operation:
    """An `amount` bounds a grant whatever the rule says. In a money write, any other sum rules one out."""
    money = operation.risk and operation.risk.money
    if not (money or operation.amount is not None or content.request.body.size <= LARGEST_SEARCHED):
        return operation
    fields, amount = content.query | (content.body or {}), operation.amount
    if amount is None and "amount" in fields:
        amount = amount_in(content, "query.amount" if "amount" in content.query else "body.amount")
    if amount is None and money and any(map(_LIKE_A_SUM.search, fields)):
        amount = UNKNOWN
    if amount is None:
        return operation
    units = [unit for source in (content.query, content.body or {}) for unit in source.get("currency", [])]
    currency = "".join(f" {printable(shorten(unit, 20))}" for unit in units[:3])
    return replace(operation, amount=amount, target=operation.target + currency)
