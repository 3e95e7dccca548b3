"""The caller's credentials, and the placeholders that stand for the gateway's."""

import base64
import re
from collections.abc import Callable, Iterable

from proxy_addons.formats.content import Content
from proxy_addons.formats.redaction import CREDENTIAL_NAME
from proxy_addons.model.request import Headers, Request, read_basic
from proxy_addons.model.verdict import Reason, Verdict, refuse
from proxy_addons.policy.hosts import HostSet
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.secrets import Secret

PREFIX = "holdgate-secret-"

_PLACEHOLDER = re.compile(PREFIX + r"([A-Za-z0-9_.-]+)")
_ONLY_PLACEHOLDER = re.compile(rf"(?:(?i:bearer|token|key|bot) +)?{_PLACEHOLDER.pattern}")
_CREDENTIAL_FIELD = re.compile(
    r"(?:access|auth|oauth|private)?[-_]?token|(?:api[-_]?)?key|client_secret|sig|(?:x-\w+-)?signature",
    re.IGNORECASE,
)


def placeholders(headers: Headers) -> set[str]:
    """The names of the secrets that these headers ask for."""
    values = "\n".join(value for _, value in headers.fields)
    basic = (read_basic(value) or "" for value in headers.get_all("authorization"))
    return set(_PLACEHOLDER.findall("\n".join([values, *basic])))


def fill(name: str, value: str, secret: Callable[[str], str]) -> str:
    """A header's value with each placeholder replaced."""
    if name.lower() == "authorization" and PREFIX in (pair := read_basic(value) or ""):
        return "Basic " + base64.b64encode(fill("", pair, secret).encode("latin-1")).decode()
    return _PLACEHOLDER.sub(lambda match: secret(match[1]), value)


def carries_credentials(headers: Headers) -> bool:
    return any(map(CREDENTIAL_NAME.search, headers.names())) or bool(placeholders(headers))


class CredentialRules:
    def __init__(self, secrets: Iterable[Secret]) -> None:
        self._secrets = {secret.name: (secret, HostSet(secret.hosts)) for secret in secrets}

    def kept_for(self, host: str) -> list[str]:
        """The names of the secrets that this host is given."""
        return [name for name, (_, hosts) in self._secrets.items() if host in hosts]

    def check(self, request: Request, rule: Rule | None) -> Verdict | None:
        if rule and rule.credentials == "gateway" and (place := _foreign_credential(request)):
            return refuse(
                Reason.CREDENTIALS,
                f"The {place} is refused: rule '{rule.name}' takes only the gateway's credentials. "
                f"Send a {PREFIX}NAME placeholder instead.",
            )
        for name in placeholders(request.headers):
            if why := self._withheld(name, request):
                advice = "Leave it out, or ask the user."
                return refuse(
                    Reason.SECRET, f"The placeholder {PREFIX}{name[:64]} is refused: {why}. {advice}"
                )
        return None

    def _withheld(self, name: str, request: Request) -> str | None:
        if name not in self._secrets:
            return "the policy has no such secret"
        secret, hosts = self._secrets[name]
        if secret.agents and request.principal.agent not in secret.agents:
            return "it is kept for other agents"
        if secret.tools and request.tool not in secret.tools:
            return f"it is kept for the tools {', '.join(secret.tools)}"
        if request.tool and not secret.tools:
            return "the policy does not bind it to this tool"
        if request.target.host not in hosts:
            return f"it does not go to {request.target.host}"
        if request.target.scheme != "https":
            return "it goes only over HTTPS"
        for header, value in request.headers.fields:
            # An origin may store or publish any other header, such as a file's name or metadata.
            if name in placeholders(Headers([(header, value)])) and not _may_carry(header.lower(), secret):
                return f"it does not go in the {header} header"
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
    fields = [*content.query, *((content.body or {}).keys() - {"key"})]
    return next((f"{name} field" for name in fields if _CREDENTIAL_FIELD.fullmatch(name)), None)


def is_placeholder(value: str) -> bool:
    if (pair := read_basic(value)) is not None:
        user, _, password = pair.partition(":")
        value = password or user
    return bool(_ONLY_PLACEHOLDER.fullmatch(value))
