"""Stripe's amounts, which are whole numbers of a currency's minor unit (docs.stripe.com/currencies)."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.findings import NO_FINDINGS, Findings, Inquiry
from proxy_addons.services.asking import ask
from proxy_addons.services.measures import Money
from proxy_addons.services.patterns import number

_DECIMALS: dict[str, int | None] = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF"), 0),
    **dict.fromkeys(("VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3),
    "UGX": None,  # listed as having none, and on the same page as needing two
}
"""The rest have two. That includes ISK, HUF and TWD, whatever ISO 4217 says."""
_PAYMENT_IN_PATH = re.compile(r"/v1/(?:charges|payment_intents|transfers|application_fees)/(\w+)")
_PAYMENT_FIELDS = {"charge": "/v1/charges", "payment_intent": "/v1/payment_intents"}


def money_in(content: Content, minor_units: Decimal, currency_from: str) -> Money:
    """Units of an unknown currency can be compared only with those of the same payment."""
    money = _money(minor_units, _currency(content, currency_from))
    if money.currency:
        return money
    payment = _payment_of(content) or hashlib.sha256(b"".join(content.request.body.chunks())).hexdigest()[:32]
    return replace(money, unit=f"minor units of {payment.rpartition('/')[2]}")


def _payment_of(content: Content) -> str | None:
    """The path of the earlier payment that the request acts on. "" if it names one in an unclear way."""
    if in_path := _PAYMENT_IN_PATH.match(content.request.target.path):
        return in_path[0]
    named = {base: content.values(f"body.{field}") for field, base in _PAYMENT_FIELDS.items()}
    paths = [
        f"{base}/{name}" for base, names in named.items() for name in (["?"] if names is None else names)
    ]
    return (paths[0] if len(paths) == 1 and _PAYMENT_IN_PATH.fullmatch(paths[0]) else "") if paths else None


def _currency(content: Content, place: str) -> str:
    """In capitals, or "" if it is not known. A refund is in its payment's currency, whatever it says."""
    stated = content.values(place)
    if stated is None:
        return ""
    named = set(map(str.upper, stated))
    if _payment_of(content) is not None:
        named.add(content.request.findings.currency)
    return min(named) if len(named) == 1 and re.fullmatch("[A-Z]{3}", min(named)) else ""


def look_up(content: Content) -> Inquiry[Findings]:
    with suppress(Unreadable):
        if (path := _payment_of(content)) and "authorization" in content.request.headers:
            payment = (yield from ask(content.request, path)).json
            if isinstance(payment, dict) and isinstance(currency := payment.get("currency"), str):
                currency, amount = currency.upper(), number(str(payment.get("amount")))
                told = [
                    amount and _money(amount, currency).words,
                    payment.get("status"),
                    payment.get("description"),
                ]
                words = ", ".join(each for each in told if each and isinstance(each, str))
                return Findings(names={path.rpartition("/")[2]: words}, currency=currency)
    return NO_FINDINGS


def _money(minor_units: Decimal, currency: str) -> Money:
    decimals = _DECIMALS.get(currency, 2) if currency else None
    return Money(minor_units.scaleb(-(decimals or 0)), currency, decimals is None, currency)
