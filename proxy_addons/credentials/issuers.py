"""Asks an OAuth server, or GitHub, for a token."""

import re
import ssl
import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import certifi
import httpx
from joserfc import errors, jwk, jwt

from proxy_addons.credentials.sources import PATIENCE, Token, Unavailable
from proxy_addons.engine.upstream import Upstream
from proxy_addons.policy.network import Network, join_endpoint
from proxy_addons.policy.secrets import GitHubApp, OAuth

GITHUB_LIFETIME = 3600

_ERROR_CODE = re.compile(r"(?:invalid|unauthorized|unsupported|access|bad|incorrect|server)_[a-z_]{1,30}")


class Issuers:
    """A token's URL comes from the policy and never from an agent, so it may be a private one."""

    def __init__(self, network: Network, upstream: Upstream | None) -> None:
        self._trust = ssl.create_default_context(cafile=certifi.where())
        if network.upstream_ca:
            self._trust.load_verify_locations(network.upstream_ca)
        self._proxy = None
        if upstream:
            url = f"{'https' if upstream.tls else 'http'}://{join_endpoint(upstream.address)}"
            trust = self._trust if upstream.tls else None
            self._proxy = httpx.Proxy(url, headers=upstream.fields, ssl_context=trust)

    def oauth(self, oauth: OAuth, client_secret: str | None, refresh_token: str | None) -> Token:
        """RFC 6749, sections 4.4 and 6."""
        basic = oauth.client_auth == "basic"
        fields = {
            "grant_type": "refresh_token" if refresh_token else "client_credentials",
            "refresh_token": refresh_token,
            "scope": " ".join(oauth.scope),
            **({} if basic else {"client_id": oauth.client_id, "client_secret": client_secret}),
            **oauth.parameters,
        }
        login = (quote(oauth.client_id, safe=""), quote(client_secret or "", safe="")) if basic else None
        form = {name: value for name, value in fields.items() if value}
        answer, _ = self._post(oauth.token_url, "access_token", {}, data=form, auth=login)
        lifetime = None
        with suppress(KeyError, TypeError, ValueError):
            lifetime = float(answer["expires_in"])
        return Token(answer["access_token"], lifetime, answer.get("refresh_token"))

    def github(self, app: GitHubApp, private_key: str) -> Token:
        url = f"{app.api_url.rstrip('/')}/app/installations/{app.installation_id}/access_tokens"
        headers = {"Authorization": f"Bearer {_app_token(app, private_key)}"}
        limits = {"repositories": app.repositories, "permissions": app.permissions}
        answer, date = self._post(url, "token", headers, json={k: v for k, v in limits.items() if v})
        with suppress(KeyError, TypeError, ValueError):  # by GitHub's clock, which may differ from ours
            lifetime = datetime.fromisoformat(answer["expires_at"]) - parsedate_to_datetime(date)
            return Token(answer["token"], lifetime.total_seconds())
        return Token(answer["token"], GITHUB_LIFETIME)

    def _post(self, url: str, field: str, headers: dict[str, str], **body: Any) -> tuple[dict[str, Any], str]:
        host = urlsplit(url).netloc
        headers = {"Accept": "application/json", "User-Agent": "holdgate", **headers}
        try:
            with httpx.Client(verify=self._trust, proxy=self._proxy, trust_env=False) as client:
                response = client.post(url, headers=headers, timeout=PATIENCE, **body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"{host} gave no answer ({type(error).__name__})") from None
        answer = _fields(response)
        if response.is_success and isinstance(answer.get(field), str):
            return answer, response.headers.get("date", "")
        code = f" ({answer['error']})" if _ERROR_CODE.fullmatch(str(answer.get("error"))) else ""
        raise Unavailable(f"{host} gave no token, and status {response.status_code}{code}")


def _app_token(app: GitHubApp, private_key: str) -> str:
    """Dated a minute back, for clocks that drift. GitHub takes none that lasts over ten."""
    now = int(time.time())
    try:
        claims = {"iat": now - 60, "exp": now + 300, "iss": app.app_id}
        return jwt.encode({"alg": "RS256"}, claims, jwk.RSAKey.import_key(private_key))
    except (errors.JoseError, ValueError, TypeError):
        raise Unavailable("its private_key is not an RSA private key in PEM") from None


def _fields(response: httpx.Response) -> dict[str, Any]:
    try:
        answer = response.json()
    except ValueError:
        return dict(parse_qsl(response.text))
    return answer if isinstance(answer, dict) else {}
