"""Stripe's amounts, which are whole numbers of a currency's minor unit (docs.stripe.com/currencies)."""

import re
from contextlib import suppress
from decimal import Decimal

from proxy_addons.formats.content import Content, Unreadable
from proxy_addons.model.findings import NO_FINDINGS, Findings, Inquiry
from proxy_addons.services.asking import ask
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


def decimals_of(currency: str) -> int | None:
    return _DECIMALS.get(currency, 2) if re.fullmatch(r"[A-Z]{3}", currency) else None


def payment_of(content: Content) -> str | None:
    """The path of the earlier payment that the request acts on. "" if it names one in an unclear way."""
    if in_path := _PAYMENT_IN_PATH.match(content.request.target.path):
        return in_path[0]
    named = {base: content.values(f"body.{field}") for field, base in _PAYMENT_FIELDS.items()}
    paths = [
        f"{base}/{name}" for base, names in named.items() for name in (["?"] if names is None else names)
    ]
    return (paths[0] if len(paths) == 1 and _PAYMENT_IN_PATH.fullmatch(paths[0]) else "") if paths else None


def currency_of(content: Content, place: str) -> str:
    """In capitals, or "" if it is not known. A refund is in its payment's currency, whatever it says."""
    stated = content.values(place)
    named = {"", *map(str.upper, stated)} if stated is not None else {"?"}
    if payment_of(content) is None:
        return max(named) if len(named) == 2 else ""
    found = content.request.findings.currency
    return found if named <= {"", found} else ""


def look_up(content: Content) -> Inquiry[Findings]:
    with suppress(Unreadable):
        if (path := payment_of(content)) and "authorization" in content.request.headers:
            payment = (yield from ask(content.request, path)).json
            if isinstance(payment, dict) and isinstance(currency := payment.get("currency"), str):
                currency, amount = currency.upper(), number(str(payment.get("amount")))
                told = [
                    amount and written(amount, currency),
                    payment.get("status"),
                    payment.get("description"),
                ]
                words = ", ".join(each for each in told if each and isinstance(each, str))
                return Findings(names={path.rpartition("/")[2]: words}, currency=currency)
    return NO_FINDINGS


def written(minor_units: Decimal, currency: str) -> str:
    decimals = decimals_of(currency)
    if decimals is None:
        return f"{minor_units:,f} minor units" + (f" ({currency[:10]})" if currency else "")
    return f"{minor_units.scaleb(-decimals):,f} {currency}"
