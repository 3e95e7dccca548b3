"""Secrets and personal data on their way out, in a request's host, URL, headers or body."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from proxy_addons.formats import grpc
from proxy_addons.formats.encoding import Undecodable, decode
from proxy_addons.model.request import Request, read_basic
from proxy_addons.model.verdict import CLEAN, Outcome, Reason, Verdict, refuse
from proxy_addons.policy import Policy
from proxy_addons.policy.hosts import HostSet
from proxy_addons.screens.files import OVERLAP, FileScreen
from proxy_addons.screens.keys import OwnSecrets, keys_in, keys_in_host, mask_keys
from proxy_addons.screens.patterns import overlapping, utf8
from proxy_addons.screens.personal import Tally
from proxy_addons.screens.self_hosted import SelfHosted

__all__ = ["LeakScreen", "mask_keys"]

MAX_EXPANSION = 100
FREE_EXPANSION = 32 << 20
"""A compressed body may grow to this many bytes, or by MAX_EXPANSION if that is more."""

_PERSONAL_OUTCOMES = {"hold": Outcome.HELD, "refuse": Outcome.REFUSED}


class _Part(NamedTuple):
    name: str
    data: bytes
    signs_in: bool
    """Whether a service takes its credentials here. Elsewhere it may store or publish what it gets."""


class LeakScreen:
    def __init__(self, policy: Policy, own: OwnSecrets) -> None:
        leaks = policy.screens.leaks
        self._own = own
        self._homes = {secret.name: HostSet(secret.hosts) for secret in policy.secrets}
        self._self_hosted = SelfHosted(policy)
        self._keys_to = HostSet(["*"] if leaks.keys == "off" else leaks.keys_to)
        self._personal_to = HostSet(["*"] if leaks.personal_data == "off" else leaks.personal_data_to)
        self._personal_outcome = _PERSONAL_OUTCOMES.get(leaks.personal_data, Outcome.ALLOWED)
        self._personal = policy.screens.personal_data
        self._largest_body = policy.limits.request_body

    def check(self, request: Request, inference: bool, sign_in: bool = False) -> Verdict:
        """A conversation is searched only for the gateway's secrets: it comes again with every later call."""
        try:
            verdict = self._check(request, inference, sign_in)
        except Undecodable as error:
            return refuse(
                Reason.SECRET, f"The body can't be checked for secrets: {error}. Send it uncompressed."
            )
        if inference or not (request.body.size and (files := self.for_files(request))):
            return verdict
        return max(files.check(request), verdict, key=lambda each: each.strictness)

    def for_files(self, request: Request) -> FileScreen | None:
        """None if there is nothing to look for."""
        host = request.target.host
        keys, tally = host not in self._keys_to, None if host in self._personal_to else Tally(self._personal)
        screen = FileScreen(self._own, keys, tally, self._personal_outcome)
        return screen if screen.insists or self._own.longest else None

    def redact(self, text: str) -> str:
        return self._own.redact(text)

    def redact_own(self, text: str) -> str:
        """Only the gateway's secrets, which not even an approver may reveal."""
        return self._own.mask(text)

    def _check(self, request: Request, inference: bool, sign_in: bool) -> Verdict:
        host = request.target.host
        keys = not inference and host not in self._keys_to
        tally = None if inference or host in self._personal_to else Tally(self._personal)
        if keys and (key := next(keys_in_host(host), None)):
            return _secret("host name", key.name)
        verdict = CLEAN
        for part in self._parts(request, sign_in) if keys or tally or self._own.longest else ():
            if found := self._own_secret(part, host) or (keys and self._foreign_key(part, request)):
                return _secret(part.name, found)
            if tally and verdict.allowed and (found := tally.add(part.data)):
                message = f"The request carries {found} in its {part.name}. Leave it out, or ask the user."
                verdict = Verdict(self._personal_outcome, Reason.PERSONAL_DATA, message)
        return verdict

    def _own_secret(self, part: _Part, host: str) -> str | None:
        for name in self._own.names_in(part.data):
            if not (part.signs_in and host in self._homes.get(name, ())):
                return f"the gateway's secret '{name}'"
        return None

    def _foreign_key(self, part: _Part, request: Request) -> str | None:
        target = request.target
        for key in keys_in(part.data):
            if not (
                part.signs_in and (target.host in key.homes or self._self_hosted.takes(key.format, target))
            ):
                return key.name
        return None

    def _parts(self, request: Request, sign_in: bool) -> Iterator[_Part]:
        headers = request.headers
        values = [f"{name}: {value}" for name, value in headers.fields]
        values += filter(None, map(read_basic, headers.get_all("authorization")))
        yield _Part("URL or headers", _unescaped(utf8("\n".join([request.target.url, *values]))), True)
        if request.body.size:
            is_form = "x-www-form-urlencoded" in headers.get("content-type").lower()
            for window in overlapping(self._decoded(request), OVERLAP + 3 * self._own.longest):
                yield _Part("body", _unescaped(window) if is_form else window, is_form or sign_in)

    def _decoded(self, request: Request) -> Iterator[bytes]:
        coding, size = request.headers.get("content-encoding"), request.body.size
        room = max(size, min(self._largest_body, max(FREE_EXPANSION, MAX_EXPANSION * size)))
        # S3 names its framing as a coding. Inside the frames, the object is as the agent gave it.
        pieces = decode(request.body.chunks(), "" if "aws-chunked" in coding else coding)
        if grpc.is_grpc(request.headers.get("content-type")):
            pieces = grpc.searchable(pieces, request.headers.get("grpc-encoding"))
        for piece in pieces:
            room -= len(piece)
            if room < 0:
                raise Undecodable("it expands too far")
            yield piece


def _unescaped(data: bytes) -> bytes:
    """As written and as decoded, since a plus may be itself or a space."""
    if b"%" not in data and b"+" not in data:
        return data
    return data + b"\n" + unquote_to_bytes(data.replace(b"+", b" "))


def _secret(where: str, what: str) -> Verdict:
    advice = "A credential may only sign in to its own service. Leave it out, or ask the user."
    return refuse(Reason.SECRET, f"The request is refused: it carries {what} in its {where}. {advice}")
