"""Checks every Location and counts every hop, then follows the redirect or hands it back."""

import string
import time
from collections import OrderedDict
from dataclasses import dataclass, replace
from urllib.parse import quote

from proxy_addons.addons.addresses import Addresses
from proxy_addons.addons.record import Record
from proxy_addons.addons.secrets import FILLED
from proxy_addons.decision.addresses import is_loopback
from proxy_addons.decision.redirects import REDIRECTS, is_plain_fetch
from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import Headers, Request, Response
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Outcome, Reason, Stop, Verdict, refuse

REMEMBERED = 10_000
REMEMBER_SECONDS = 60

_BOUND_TO_ORIGIN = ("set-cookie", "strict-transport-security", "clear-options-data")


@dataclass(slots=True)
class _Trail:
    hops: int = 0
    first: Target | None = None
    """What the client asked for, once the gateway has followed a redirect away from it."""


def _trail(flow: Flow) -> _Trail:
    trail: _Trail = flow.metadata.get("redirects") or flow.metadata.setdefault("redirects", _Trail())
    return trail


class Redirects:
    def __init__(self, addresses: Addresses, record: Record) -> None:
        self._addresses, self._record = addresses, record
        self._handed_back: OrderedDict[int, tuple[int, float]] = OrderedDict()

    def requestheaders(self, flow: Flow) -> None:
        """A client that follows a redirect itself carries on the same count."""
        hops, until = self._handed_back.pop(hash((flow.principal.name, flow.egress.target)), (0, 0))
        _trail(flow).hops = hops if until > time.monotonic() else 0

    async def responseheaders(self, flow: Flow) -> None:
        head, here = flow.head, flow.egress.target
        sets_cookie_abroad = _abroad(flow) and "set-cookie" in head.headers
        if head.status_code in REDIRECTS and "location" in head.headers:
            there = await self._check(flow)
            if there and self._may_follow(flow):
                self._record.hop(flow)
                _trail(flow).first = _trail(flow).first or here
                flow.follow(replace(flow.egress, target=there, tool=""))
            elif sets_cookie_abroad:
                self._send_client_here(flow)
            else:
                self._hand_back(flow, there)
        if flow.response and _trail(flow).first:
            flow.response.headers["Holdgate-Final-Url"] = here.url
            for name in _BOUND_TO_ORIGIN if _abroad(flow) else ():
                flow.response.headers.pop(name, None)

    async def _check(self, flow: Flow) -> Target | None:
        """Where the redirect leads, or None for the client's own loopback when the policy lets that by."""
        config = flow.config
        settings = config.policy.redirects
        _trail(flow).hops += 1
        if _trail(flow).hops > settings.max:
            message = f"The URL is refused: it redirects more than {settings.max} times. Use its final URL."
            raise Stop(refuse(Reason.REDIRECT_LIMIT, message))
        try:
            there = Target.parse(_location(flow), flow.egress.target.url)
            if settings.loopback == "relay" and is_loopback(there.host):
                return None
            fetch = Request("GET", there, principal=flow.principal)
            if set(config.judge.credentials.uses(fetch)) - set(flow.metadata.get(FILLED, ())):
                raise Stop(refuse(Reason.SECRET, "It asks for a secret that this request did not use."))
            verdict = config.judge.decide(fetch)
            if verdict.outcome is Outcome.REFUSED and not _rules_may_differ(flow, verdict):
                raise Stop(replace(verdict, rule=None, operation=None))
            if verdict.allowed:
                await self._addresses.checked(config, there)
        except Stop as stop:
            if stop.verdict.outcome is Outcome.REFUSED:
                message = f"{flow.egress.target.host} redirected somewhere forbidden. {stop.verdict.message}"
                raise Stop(replace(stop.verdict, message=message)) from None
        return there

    def _may_follow(self, flow: Flow) -> bool:
        return (
            flow.config.policy.redirects.mode == "follow"
            and not flow.writes
            and "set-cookie" not in flow.head.headers
            and is_plain_fetch(flow.egress)
        )

    def _hand_back(self, flow: Flow, there: Target | None) -> None:
        if _trail(flow).first and there:
            flow.head.headers["Location"] = there.url  # the client would resolve it against the first URL
        if there:
            self._handed_back[hash((flow.principal.name, there))] = (
                _trail(flow).hops,
                time.monotonic() + REMEMBER_SECONDS,
            )
        if len(self._handed_back) > REMEMBERED:
            self._handed_back.popitem(last=False)

    def _send_client_here(self, flow: Flow) -> None:
        """The client must ask this origin itself, to get the cookie under the right name."""
        here = flow.egress.target
        flow.answer(Response(302, "Found", Headers([("Location", here.url)])))
        _trail(flow).hops -= 1
        self._hand_back(flow, here)


def _location(flow: Flow) -> str:
    first, *others = flow.head.headers.get_all("location")
    if any(other != first for other in others):
        raise Stop(refuse(Reason.MALFORMED, "It gave more than one Location."))
    return quote(first, string.punctuation, errors="surrogateescape")


def _abroad(flow: Flow) -> bool:
    """The answer comes from another origin than the one that the client asked."""
    first = _trail(flow).first
    return first is not None and first.origin != flow.egress.target.origin


def _rules_may_differ(flow: Flow, verdict: Verdict) -> bool:
    """A 307 or 308 keeps the method and the body, so the rules must wait for the request itself."""
    keeps_method = flow.head.status_code in (307, 308) and flow.egress.method != "GET"
    return keeps_method and verdict.reason in (Reason.RULE, Reason.WRITE, Reason.OBSERVED)
