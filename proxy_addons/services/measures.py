"""How much a request moves, and how many people it reaches. What can't be read counts as infinite."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from proxy_addons.formats.content import Content
from proxy_addons.services.patterns import glob, number

UNKNOWN = Decimal("Infinity")


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal | None
    currency: str | None = None
    in_minor_units: bool = False
    unit: str = ""
    """What two amounts must share to be compared, for a grant's target."""

    @property
    def words(self) -> str:
        if self.amount is None or not self.amount.is_finite():
            return "an unstated amount"
        if self.in_minor_units:
            return f"{self.amount:,f} minor units ({self.currency or 'currency unknown'})"
        return f"{self.amount:,f} {self.currency or ''}".strip()


def amount_in(content: Content, place: str, decimals: int = 0) -> Decimal:
    amounts = [number(text) for text in content.values(place) or []]
    if not amounts or None in amounts:
        return UNKNOWN
    return sum((abs(amount) for amount in amounts if amount), Decimal(0)).scaleb(-decimals)


def recipients_in(content: Content, places: Sequence[str]) -> Decimal:
    """A place may have a `*`. The query counts with the body, since origins merge them."""
    if content.body is None:
        return UNKNOWN
    patterns = [place.partition(".")[2].casefold() for place in places]
    fields = [*content.body.items(), *content.query.items()]
    found = [(key, values) for key, values in fields if any(glob(it, key.casefold()) for it in patterns)]
    if not content.attachments.isdisjoint(key for key, _ in found):
        return UNKNOWN
    return count_addresses([value for _, values in found for value in values])


def count_addresses(values: Sequence[str] | None) -> Decimal:
    return Decimal(sum(max(value.count("@"), 1) for value in values)) if values else UNKNOWN
