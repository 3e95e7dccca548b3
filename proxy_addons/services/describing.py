"""An operation in words and figures: its summary, its target, its amount and its recipients."""

import hashlib
import re
from collections.abc import Mapping
from decimal import Decimal

from proxy_addons.formats.content import Content
from proxy_addons.formats.readings import SAFE_METHODS, Reading
from proxy_addons.formats.redaction import safe_path
from proxy_addons.model.findings import Move
from proxy_addons.model.text import printable, shorten
from proxy_addons.model.verdict import Operation
from proxy_addons.policy.services import Endpoint
from proxy_addons.services import graphql, stripe
from proxy_addons.services.measures import Money, amount_in, count_addresses, recipients_in
from proxy_addons.services.parsed import Facts

PLAIN_READ, PLAIN_WRITE = "http.read", "http.write"
LONGEST_TARGET = 500

_ANY_STEPS = "further steps, whatever their content, on"


def plain(content: Content, reading: Reading) -> Operation:
    request = content.request
    write = bool(
        reading.method not in SAFE_METHODS
        or request.body.size
        or "upgrade" in request.headers
        or (request.target.query and graphql.mutates_by_url(content))
    )
    method, path = printable(shorten(reading.method, 32)), safe_path(request.target)
    summary = shorten(f"{method} {request.target.authority}{path}", 200)
    target = _bounded(f"{method} {request.target.origin}{path}")
    return Operation(PLAIN_WRITE if write else PLAIN_READ, write, summary, target)


def describe(
    name: str,
    endpoint: Endpoint,
    content: Content,
    reading: Reading,
    captured: dict[str, str],
    facts: Facts | None,
) -> Operation:
    target = content.request.target
    money = _money(endpoint, content)
    recipients = _recipients(endpoint, content, facts)
    words = {
        **{key: ", ".join(values) for key, values in (facts or {}).items()},
        **captured,
        "method": reading.method,
        "host": target.authority,
        "origin": target.origin,
        "path": safe_path(target),
        "amount": money.words,
        "unit": money.unit,
        "named": ", ".join(filter(None, content.request.findings.names.values())),
        "recipients": _people(recipients),
    }
    if "{digest}" in endpoint.target:
        words["digest"] = _digest(content)
    # A grant must not cover one unread body because it covered another.
    places = re.findall(r"(?:body|query)\.[^|}]+", endpoint.target)
    understood = facts is not None and None not in map(content.values, places)
    unread = "" if understood else f" (unread body {_digest(content)})"
    remark = "; its body was not understood" if facts is None else ""
    opens = endpoint.opens or (f"{_ANY_STEPS} {endpoint.target}" if endpoint.step else None)
    is_push = endpoint.parser == "git-push" and not endpoint.read

    def place(template: str) -> str:
        return _bounded(_fill(template, words, content, 1 << 30) + unread)

    return Operation(
        name=name,
        write=not endpoint.read and endpoint.risk.write,
        summary=shorten(_fill(endpoint.summary, words, content, 80) + remark, 200),
        target=place(endpoint.target),
        risk=None if endpoint.read else endpoint.risk,
        amount=money.amount,
        currency=money.currency,
        minor_units=money.in_minor_units,
        lookup="git-push" if is_push else endpoint.lookup,
        once=is_push and (facts is None or not {Move.FORCE, Move.DELETE}.isdisjoint(facts["push"])),
        slot=place(endpoint.replaces) if endpoint.replaces and understood else None,
        recipients=recipients,
        replayable=endpoint.replayable,
        step=endpoint.step,
        closes=endpoint.closes,
        opens=opens and _fill(opens, words, content, 80),
        scope=opens and "\n".join(map(place, endpoint.scope or [endpoint.target])),
        inference=endpoint.inference,
        sign_in=endpoint.read and endpoint.parser == "oauth",
    )


def _money(endpoint: Endpoint, content: Content) -> Money:
    if not endpoint.amount_from:
        return Money(None)
    if endpoint.currency_from:
        return stripe.money_in(content, amount_in(content, endpoint.amount_from), endpoint.currency_from)
    return Money(amount_in(content, endpoint.amount_from, endpoint.amount_decimals))


def _recipients(endpoint: Endpoint, content: Content, facts: Facts | None) -> Decimal | None:
    listed = recipients_in(content, endpoint.recipients_from) if endpoint.recipients_from else None
    if endpoint.parser != "mail":
        return listed
    written = count_addresses(facts["addresses"] if facts else None)
    return max(written, listed) if listed and listed.is_finite() else written


def _people(count: Decimal | None) -> str:
    if count is None or not count.is_finite():
        return "an unknown number of recipients"
    return "1 recipient" if count == 1 else f"{count:,} recipients"


def _fill(template: str, words: Mapping[str, str], content: Content, width: int) -> str:
    """`{a|b}` is the first of those that has a value, and "?" if none has. `{a|}` may be empty."""

    def value(name: str) -> str:
        return ", ".join(content.values(name) or []) if "." in name else words.get(name, "")

    def word(slot: re.Match[str]) -> str:
        found = next(filter(None, map(value, slot[1].split("|"))), "" if slot[1].endswith("|") else "?")
        return printable(shorten(found, width))

    return re.sub(r"\{([^{}]+)}", word, template).strip()


def _digest(content: Content) -> str:
    digest = hashlib.sha256(content.request.target.resource.encode())
    for chunk in content.request.body.chunks():
        digest.update(chunk)
    return digest.hexdigest()[:32]


def _bounded(target: str) -> str:
    if len(target) <= LONGEST_TARGET:
        return target
    return f"{target[: LONGEST_TARGET - 40]}... {hashlib.sha256(target.encode()).hexdigest()[:32]}"
