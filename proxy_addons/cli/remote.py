"""The admin API, as the commands call it."""

import json
import os
import shutil
import ssl
from collections.abc import Callable, Iterator
from functools import wraps
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import IO, Any, Concatenate
from urllib.parse import quote, urlencode

import click

from proxy_addons.cli.options import OverTls, admin_option, state_option
from proxy_addons.model.text import printable
from proxy_addons.store.folder import ADMIN_TOKEN


class NoGateway(click.ClickException):
    pass


class Remote:
    """It connects directly, whatever the proxy variables say."""

    def __init__(self, admin: tuple[str, int], state: Path) -> None:
        self._host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(admin[0], admin[0])
        self._port, self.state = admin[1], state
        self._tls = isinstance(admin, OverTls)
        host = f"[{self._host}]" if ":" in self._host else self._host
        self.url = f"{'https' if self._tls else 'http'}://{host}:{self._port}"

    def call(
        self, method: str, *path: str, body: object = None, into: IO[bytes] | None = None, **query: object
    ) -> Any:
        """The JSON answer, unless it is to be copied `into` a file."""
        given = urlencode({name: value for name, value in query.items() if value is not None}, doseq=True)
        resource = (
            "/api/" + "/".join(quote(step, safe="") or "-" for step in path) + (f"?{given}" if given else "")
        )
        connection = (HTTPSConnection if self._tls else HTTPConnection)(self._host, self._port, timeout=120)
        try:
            connection.connect()
            headers = {
                "Authorization": f"Bearer {quote(self._token(), safe=_VISIBLE)}",
                "Content-Type": _JSON,
            }
            connection.request(method, resource, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            if into and response.status == 200:
                return _copy(response, into)
            answer = json.loads(response.read() or "null")
        except ssl.SSLCertVerificationError as error:
            advice = "If a private CA signed it, set SSL_CERT_FILE to that CA's certificate."
            raise click.ClickException(
                f"{self.url} is not trusted: {error.verify_message}. {advice}"
            ) from None
        except (OSError, HTTPException, ValueError):
            raise NoGateway(
                f"No gateway answers at {self.url}. Start `holdgate serve`, or give --admin."
            ) from None
        finally:
            connection.close()
        if response.status >= 300:
            raise click.ClickException(
                printable(str(answer.get("detail") if isinstance(answer, dict) else answer))
            )
        return answer

    def items(self, *path: str, **query: Any) -> Iterator[Any]:
        page: dict[str, Any] = {"next": None}
        while True:
            page = self.call("GET", *path, cursor=page["next"], **query)
            yield from page["items"]
            if page["next"] is None:
                return

    def _token(self) -> str:
        path = self.state / ADMIN_TOKEN
        try:
            return (os.environ.get("HOLDGATE_ADMIN_TOKEN") or path.read_text("utf-8-sig", "replace")).strip()
        except OSError as error:
            advice = "Set HOLDGATE_ADMIN_TOKEN, or give the gateway's --state."
            raise click.ClickException(f"{path}: {error.strerror}. {advice}") from None


def _copy(response: HTTPResponse, into: IO[bytes]) -> None:
    try:
        shutil.copyfileobj(response, into)
    except OSError as error:
        raise click.ClickException(f"The copy is not complete: {error.strerror or error}.") from None
    if response.length:
        raise click.ClickException("The copy is not complete: the gateway stopped sending it.")


_JSON = "application/json"
_VISIBLE = "".join(map(chr, range(0x20, 0x7F)))


def with_remote[**P](command: Callable[Concatenate[Remote, P], None]) -> Callable[..., None]:
    @admin_option
    @state_option
    @wraps(command)
    def run(admin: tuple[str, int], state: Path, *args: Any, **options: Any) -> None:
        command(Remote(admin, state), *args, **options)

    return run
