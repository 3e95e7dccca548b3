"""The exchange with an OpenID provider: the authorization code flow, with PKCE."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from proxy_addons.approvals import Forbidden
from proxy_addons.approvals.approvers import Approver, Role
from proxy_addons.model.text import shorten
from proxy_addons.policy.approvers import Oidc

PATIENCE = 10


@dataclass(frozen=True, slots=True)
class Person:
    subject: str
    name: str
    role: Role | None
    """None if they are in no group that may sign in."""


class Provider:
    """Its methods raise `Forbidden`, with words for the person who is signing in."""

    def __init__(self, settings: Oidc, secret: str, callback: str, trust: ssl.SSLContext) -> None:
        self._settings, self._callback = settings, callback
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=secret,
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(("openid", *settings.scopes))),
                "code_challenge_method": "S256",
                "verify": trust,
                "timeout": PATIENCE,
            },
        )

    async def begin(self, seconds: float) -> tuple[str, dict[str, Any]]:
        """Where the browser goes, and what it must bring back within `seconds`."""
        with _explained():
            attempt = await self._client.create_authorization_url(self._callback)
        return attempt.pop("url"), attempt | {"until": time.time() + seconds}

    async def finish(self, attempt: Mapping[str, Any], answer: Mapping[str, str]) -> Person:
        if attempt.get("until", 0) < time.time() or answer.get("state") != attempt["state"]:
            raise Forbidden("That sign-in took too long, or began in another browser. Try again.")
        if "code" not in answer:
            raise Forbidden(f"The provider did not sign you in: {shorten(answer.get('error', ''), 100)}.")
        with _explained():
            token = await self._client.fetch_access_token(
                self._callback, code=answer["code"], code_verifier=attempt["code_verifier"]
            )
            claims = token["userinfo"] = await self._client.parse_id_token(token, attempt["nonce"])
            wanted = {self._settings.name_claim, self._settings.groups_claim}
            if wanted - set(claims) and "userinfo_endpoint" in self._client.server_metadata:
                claims = {**await self._client.userinfo(token=token), **claims}
        return person_in(claims, self._settings)


def person_in(claims: Mapping[str, Any], settings: Oidc) -> Person:
    name, listed = claims.get(settings.name_claim), claims.get(settings.groups_claim) or []
    if not (name and isinstance(name, str)):
        raise Forbidden(f"The provider sent no '{settings.name_claim}' claim. Check approvals.oidc.scopes.")
    if settings.name_claim == "email" and claims.get("email_verified") in (False, "false"):
        raise Forbidden(f"The provider has not verified that {name} is yours.")
    groups = tuple(sorted(set(map(str, listed if isinstance(listed, list) else [listed]))))
    member = Approver(name, "", Role(groups))
    decides = member.is_in(settings.approvers)
    role = Role(groups, read_only=not decides) if decides or member.is_in(settings.viewers) else None
    return Person(f"{claims['iss']} {claims['sub']}", name, role)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        raise Forbidden(f"The sign-in failed: {shorten(str(error), 300)}") from None
    except (httpx2.HTTPError, ValueError, KeyError, RuntimeError) as error:
        problem = f"The provider gave no usable answer ({type(error).__name__})."
        raise Forbidden(f"{problem} Try again, or check approvals.oidc.issuer.") from None
