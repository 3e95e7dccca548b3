"""The caller's credentials, and whether its placeholders may stand for the gateway's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from proxy_addons.decision.placeholders import PLACEHOLDER, Use, header_uses, named_uses
from proxy_addons.decision.signatures import is_multipart, presigned_with, signature_of, why_unsignable
from proxy_addons.formats.content import Content
from proxy_addons.formats.redaction import CREDENTIAL_NAME
from proxy_addons.model.request import Headers, Request, read_basic
from proxy_addons.model.verdict import Reason, Stop, Verdict, refuse
from proxy_addons.policy.hosts import HostSet
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.secrets import PREFIX, Secret

_ONLY_PLACEHOLDER = re.compile(rf"(?:(?i:bearer|token|key|bot) +)?{PLACEHOLDER.pattern}")
_CREDENTIAL_FIELD = re.compile(
    r"(?:access|auth|oauth|private)?[-_]?token|(?:api[-_]?)?key|client_secret|sig|(?:x-\w+-)?signature",
    re.IGNORECASE,
)


def carries_credentials(headers: Headers) -> bool:
    return any(map(CREDENTIAL_NAME.search, headers.names())) or bool(header_uses(headers))


class CredentialRules:
    def __init__(self, secrets: Iterable[Secret]) -> None:
        self._secrets = {secret.name: secret for secret in secrets}
        self._hosts = {name: HostSet(secret.hosts) for name, secret in self._secrets.items()}

    def kept_for(self, host: str) -> list[Secret]:
        return [self._secrets[name] for name, hosts in self._hosts.items() if host in hosts]

    def uses(self, request: Request) -> list[Use]:
        """The placeholders that would be filled. At other hosts, a field or a path is only text."""
        return header_uses(request.headers) + named_uses(request, self.kept_for(request.target.host))

    def check(self, request: Request, rule: Rule | None) -> Verdict | None:
        if rule and rule.credentials == "gateway" and (place := _foreign_credential(request)):
            return refuse(
                Reason.CREDENTIALS,
                f"The {place} is refused: rule '{rule.name}' takes only the gateway's credentials. "
                f"Send a {PREFIX}NAME placeholder instead.",
            )
        if name := presigned_with(request):
            return _refusal(name, "a presigned URL can't be signed again. Make the call itself")
        try:
            uses = dict.fromkeys(self.uses(request))
        except Stop as stop:
            return stop.verdict
        for use in uses:
            if why := self._withheld(use.name, request) or _misplaced(use, self._secrets[use.name], request):
                return _refusal(use.name, why)
        return None

    def with_account(self, request: Request, verdict: Verdict) -> Verdict:
        """A host's secrets may be for a test account and a live one, so a grant keeps to those of its draft.

        The steps of an upload or a deploy are left out, as they may carry a token of the origin's.
        """
        operation = verdict.operation
        several = len(self.kept_for(request.target.host)) > 1
        if not (several and operation) or operation.scope or operation.closes:
            return verdict
        names = "".join(f" as {name}" for name in sorted({use.name for use in self.uses(request)}))
        return replace(verdict, operation=replace(operation, target=operation.target + names))

    def _withheld(self, name: str, request: Request) -> str | None:
        if not (secret := self._secrets.get(name)):
            why = "the policy has no such secret"
        elif secret.agents and request.principal.agent not in secret.agents:
            why = "it is kept for other agents"
        elif secret.tools and request.tool not in secret.tools:
            why = f"it is kept for the tools {', '.join(secret.tools)}"
        elif request.tool and not secret.tools:
            why = "the policy does not bind it to this tool"
        elif request.target.host not in self._hosts[name]:
            why = f"it does not go to {request.target.host}"
        elif request.target.scheme != "https":
            why = "it goes only over HTTPS"
        else:
            return None
        return f"{why}. Leave it out, or ask the user"


def replayable_if_signed(request: Request, verdict: Verdict) -> Verdict:
    """A signature that the gateway makes as it sends does not go stale while a draft waits."""
    left_to_retry = request.streams or (verdict.rule and not verdict.rule.replayable)
    if verdict.operation and signature_of(request.headers) and not (left_to_retry or is_multipart(request)):
        return replace(verdict, operation=replace(verdict.operation, replayable=True))
    return verdict


def is_placeholder(value: str) -> bool:
    if (pair := read_basic(value)) is not None:
        user, _, password = pair.partition(":")
        value = password or user
    return bool(_ONLY_PLACEHOLDER.fullmatch(value) or signature_of(Headers([("Authorization", value)])))


def _refusal(name: str, why: str) -> Verdict:
    return refuse(Reason.SECRET, f"The placeholder {PREFIX}{name[:64]} is refused: {why}.")


def _misplaced(use: Use, secret: Secret, request: Request) -> str | None:
    signature = signature_of(request.headers) if use.header == "authorization" else None
    if signature and secret.aws and signature.secret == secret.name:
        return why_unsignable(request, signature)
    if secret.aws:
        return "it works only as the key id of Signature Version 4, and not of Version 2 or 4A"
    if signature:
        return "it is not an AWS key. Ask the user"
    is_session = use.sealed and use.header == "cookie"
    if use.header and not (is_session or _may_carry(use.header, secret)):
        # An origin may store or publish any other header, such as a file's name or metadata.
        return f"it does not go in the {use.header} header. Leave it out, or ask the user"
    return None


def _may_carry(header: str, secret: Secret) -> bool:
    if secret.headers:
        return header in secret.headers
    return bool(CREDENTIAL_NAME.search(header)) and "-meta-" not in header


def _foreign_credential(request: Request) -> str | None:
    for name, value in request.headers.fields:
        if CREDENTIAL_NAME.search(name.lower()) and not is_placeholder(value):
            return f"{name} header"
    content = Content(request)
    in_body = (field for field in (content.body or {}).items() if field[0] != "key")
    for name, values in [*content.query.items(), *in_body]:
        if _CREDENTIAL_FIELD.fullmatch(name) and not all(map(PLACEHOLDER.fullmatch, values)):
            return f"{name} field"
    return None
