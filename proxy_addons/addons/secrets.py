"""Puts the gateway's secrets into a cleared request, and keeps them out of what their hosts answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import quote

from mitmproxy import http

from proxy_addons.addons import ranges
from proxy_addons.decision.placeholders import Use, fill_headers, fill_named
from proxy_addons.decision.signatures import signature_of
from proxy_addons.engine.flow import Flow
from proxy_addons.engine.readers import Capped, Decoded, Resumed, Scrubbed
from proxy_addons.formats.scrubbing import Scrubber
from proxy_addons.formats.tokens import is_sign_in, swap_session, swap_tokens
from proxy_addons.model.request import Message, Request
from proxy_addons.policy.secrets import Secret
from proxy_addons.runtime.threads import off_loop_if_large
from proxy_addons.store.tokens import Tokens

LARGEST_SIGN_IN = 8 << 20

FILLED = "filled"
"""In `metadata`: the placeholders that have been filled, at this hop or an earlier one."""

_STREAMS = ("text/event-stream", "application/grpc")
_HOLD_URLS = (b"location", b"content-location", b"link")


@dataclass
class _Visit:
    """A request to a host that is given secrets."""

    secrets: Sequence[Secret]
    filled: dict[Use, str] = field(default_factory=dict)
    encoded: list[str] = field(default_factory=list)
    """Basic credentials and signatures, as they went out."""
    signs_in: bool = False
    margin: int = 0

    @property
    def only_signs(self) -> bool:
        """Such a host never gets a key, so it has none to give back in pieces or in a coding."""
        return all(secret.aws for secret in self.secrets)


class Secrets:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    async def request(self, flow: Flow) -> None:
        secrets = flow.config.judge.credentials.kept_for(flow.egress.target.host)
        visit = flow.metadata["secrets"] = _Visit(secrets) if secrets else None
        if not (visit and flow.clearance):
            return
        request = await self._filled(flow, visit)
        if not visit.only_signs:  # what the gateway can't read, it can't scrub
            visit.margin = ranges.margin_for(_values(flow, visit))
            headers = ranges.widened(request, visit.margin).without("available-dictionary")
            request = replace(request, headers=headers.without("range") if visit.signs_in else headers)
        request = await self._signed(flow, request)
        if (sent := request.headers.get("authorization")) != flow.egress.headers.get("authorization"):
            visit.encoded.append(sent.split()[-1])
        flow.clearance = replace(flow.clearance, request=request)

    async def responseheaders(self, flow: Flow) -> None:
        if not (visit := flow.metadata["secrets"]):
            return
        head, keyring = flow.head, flow.config.keyring
        for use, value in visit.filled.items():
            if head.status_code == 401:
                keyring.doubt(use.name, value)
            if not use.header:
                _restore_placeholder(flow, use.placeholder, value)
        as_stored = visit.only_signs and head.status_code < 300  # AWS's clients check a body's checksum
        if coding := "" if as_stored else head.headers.pop("content-encoding", ""):
            head.headers.pop("content-length", None)
            flow.reader = Decoded(flow.reader, coding)
        if visit.signs_in or any(use.header == "cookie" for use in visit.filled):
            await self._seal(flow, visit)
        if any(secret.is_minted for secret in visit.secrets):
            await keyring.catch_up(self._tokens)
        if values := _values(flow, visit):
            scrubber = Scrubber(values)
            head.data.reason = scrubber.whole(head.data.reason)
            self.more_headers(flow, head.headers)
            flow.reader = flow.reader if flow.in_messages else Scrubbed(flow.reader, scrubber)
        if visit.margin:
            ranges.narrow(flow, visit.margin, was_encoded=coding not in ("", "identity"))

    def more_headers(self, flow: Flow, headers: http.Headers) -> None:
        if visit := flow.metadata["secrets"]:
            scrub = Scrubber(_values(flow, visit)).whole
            headers.fields = tuple((scrub(name), scrub(value)) for name, value in headers.fields)

    def message(self, flow: Flow, message: Message) -> None:
        if (visit := flow.metadata["secrets"]) and not message.outward:
            message.content = Scrubber(_values(flow, visit)).whole(message.content)

    async def _filled(self, flow: Flow, visit: _Visit) -> Request:
        request, config, operation = flow.egress, flow.config, flow.verdict.operation
        signature = signature_of(request.headers)
        for use in await off_loop_if_large(config.judge.credentials.uses, request):
            if not (signature and use.header == "authorization"):
                visit.filled[use] = await config.keyring.value(use, self._tokens)
        if not visit.filled:
            return request
        flow.metadata.setdefault(FILLED, set()).update(visit.filled)

        def fill(request: Request) -> Request:
            visit.signs_in = not (operation and operation.inference) and is_sign_in(request)
            request = fill_named(request, visit.secrets, visit.filled.__getitem__)
            headers = fill_headers(request.headers, lambda use: visit.filled.get(use, use.placeholder))
            return replace(request, headers=headers)

        return await off_loop_if_large(fill, request)

    async def _signed(self, flow: Flow, request: Request) -> Request:
        if not (signature := signature_of(request.headers)):
            return request
        from proxy_addons.credentials.aws import sign  # botocore is slow to load

        keys = await flow.config.keyring.aws_keys(signature.secret)
        return await off_loop_if_large(partial(sign, signature, keys), request)

    async def _seal(self, flow: Flow, visit: _Visit) -> None:
        """The agent's own sign-in goes on working, with placeholders for the tokens that it was given."""
        known = {value: use.placeholder for use, value in visit.filled.items() if use.sealed}
        name, headers = next(iter(visit.filled)).name, flow.head.headers

        def seal(token: str) -> str:
            """One that is given again keeps its placeholder, so that a retry still finds its draft."""
            return known.get(token) or flow.config.keyring.seal(name, self._tokens, token)

        headers.set_all("set-cookie", [swap_session(it, seal) for it in headers.get_all("set-cookie")])
        if not visit.signs_in or flow.in_messages or headers.get("content-type", "").startswith(_STREAMS):
            return
        answer, reader = bytearray(), Capped(flow.reader, LARGEST_SIGN_IN)
        while data := await reader.read():
            answer += data
        sealed = swap_tokens(bytes(answer), seal)
        if sealed != answer:
            headers["Content-Length"] = str(len(sealed))
        flow.reader = Resumed(sealed, reader)


def _values(flow: Flow, visit: _Visit) -> list[str]:
    kept = [value for secret in visit.secrets for value in flow.config.keyring.values(secret.name)]
    return [*kept, *visit.filled.values(), *visit.encoded]


def _restore_placeholder(flow: Flow, placeholder: str, value: str) -> None:
    """So that a redirect, or a link to the next page, can be followed."""

    def restored(url: bytes) -> bytes:
        for safe in ("", "/", "/:@=", value):
            url = url.replace(quote(value, safe).encode(), placeholder.encode())
        return url

    headers = flow.head.headers
    headers.fields = tuple((k, restored(v) if k.lower() in _HOLD_URLS else v) for k, v in headers.fields)
