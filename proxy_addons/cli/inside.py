"""holdgate.internal, as the commands call it. It is reached through the proxy, and needs no state folder."""

import base64
import json
import os
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote, unquote, urlsplit

import click

from proxy_addons.cli.options import Misuse, OverTls
from proxy_addons.cli.remote import NoGateway
from proxy_addons.model.principal import RUN_LOGIN
from proxy_addons.model.text import printable

if TYPE_CHECKING:
    from proxy_addons.policy.runs import RunPlan

ORIGIN = "http://holdgate.internal"

agent_option = click.option(
    "--agent",
    envvar="HOLDGATE_AGENT",
    show_envvar=True,
    help="Act as this agent of the policy, with the password from HOLDGATE_AGENT_PASSWORD.",
)


@dataclass(frozen=True)
class Proxy:
    host: str
    port: int
    tls: bool = False
    login: tuple[str, str] | None = field(default=None, repr=False)

    @classmethod
    def at(cls, listen: tuple[str, int], login: tuple[str, str] | None = None) -> Self:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listen[0], listen[0])
        return cls(host, listen[1], isinstance(listen, OverTls), login)

    @classmethod
    def from_url(cls, url: str) -> Self:
        parts = urlsplit(url if "//" in url else f"//{url}")
        login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        return cls(parts.hostname or "", parts.port or 80, parts.scheme == "https", login)

    @property
    def url(self) -> str:
        login = ":".join(quote(part, safe="") for part in self.login) + "@" if self.login else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.tls else 'http'}://{login}{host}:{self.port}"

    @property
    def introduction(self) -> bytes:
        fields = "".join(f"{name}: {value}\r\n" for name, value in self._headers.items())
        return f"HEAD {ORIGIN}/run HTTP/1.1\r\n{fields}\r\n".encode()

    def ca(self) -> bytes:
        return replace(self, login=None)._ask("GET", "/ca.pem")

    def call(self, method: str, path: str, patience: float = 30) -> Any:
        return json.loads(self._ask(method, path, patience=patience))

    def start_run(self, plan: "RunPlan", token: str) -> tuple[str, Self]:
        """The run's name, and the proxy with the run's login."""
        if not (token.isascii() and token.isprintable()):
            raise Misuse("HOLDGATE_RUN_TOKEN must hold one line of ASCII characters.")
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        run = json.loads(self._ask("POST", "/runs", plan.model_dump_json().encode(), headers))
        return run["name"], replace(self, login=(RUN_LOGIN, run["password"]))

    @property
    def _headers(self) -> dict[str, str]:
        basic = self.login and base64.b64encode(":".join(self.login).encode()).decode()
        return {"Host": "holdgate.internal"} | ({"Proxy-Authorization": f"Basic {basic}"} if basic else {})

    def _ask(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        patience: float = 30,
    ) -> bytes:
        connection = (HTTPSConnection if self.tls else HTTPConnection)(self.host, self.port, timeout=patience)
        try:
            connection.request(method, ORIGIN + path, body, self._headers | (headers or {}))
            response = connection.getresponse()
            answer = response.read()
            if response.status < 300 and response.getheader("Holdgate-Internal"):
                return answer
            raise click.ClickException(printable(json.loads(answer)["message"]))
        except (OSError, HTTPException, ValueError, LookupError, TypeError):
            where = replace(self, login=None).url.partition("//")[2]
            raise NoGateway(
                f"No gateway answers at {where}. Start `holdgate serve`, or give --listen."
            ) from None
        finally:
            connection.close()


def login(agent: str | None) -> tuple[str, str] | None:
    if not agent:
        return None
    if not (password := os.environ.get("HOLDGATE_AGENT_PASSWORD")):
        raise Misuse("--agent needs that agent's password in HOLDGATE_AGENT_PASSWORD.")
    return agent, password


def run_token() -> str:
    return os.environ.get("HOLDGATE_RUN_TOKEN", "").strip()
