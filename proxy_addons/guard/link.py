"""`holdgate.internal`, reached through the proxy as the agent. Nothing there can approve."""

import json
import os
import secrets
import threading
from collections import deque
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from proxy_addons.model.request import Request
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.verdict import Outcome, Reason, Verdict

if TYPE_CHECKING:
    import ssl

    import httpx

DEFAULT_PROXY = "http://127.0.0.1:8080"
PATIENCE = 30
MOST_OWED = 1000
KEY = secrets.token_hex(16)
"""Tells the reports of this process from any that its model sends through a shell."""

_TOO_MUCH = "/marks", {"source": "more results than could be reported to the gateway", "excerpt": ""}
_OUTCOMES = {428: Outcome.HELD, 403: Outcome.REFUSED, 407: Outcome.REFUSED}


class Unreachable(Exception):
    """No gateway answered, or its store is down."""


class Link:
    def __init__(self, proxy: str | None, wait: float) -> None:
        proxy = proxy or os.environ.get("http_proxy") or os.environ.get("HTTP_PROXY") or DEFAULT_PROXY
        self.proxy = proxy if "://" in proxy else f"http://{proxy}"
        self._patience = wait + PATIENCE
        self._owed: deque[tuple[str, object]] = deque()
        self._paying = threading.Lock()

    def get(self, path: str) -> "httpx.Response":
        return self._send("GET", path)

    def post(self, path: str, body: object = None) -> "httpx.Response":
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")  # half a surrogate pair
        return self._send("POST", path, content=content, headers={"Content-Type": "application/json"})

    def submit(self, call: Request, patience: float | None = None) -> "httpx.Response":
        """After all that is owed, so that no call overtakes a mark."""
        self.settle()
        content, timeout = b"".join(call.body.chunks()), patience or self._patience
        return self._send(
            "POST", call.target.path, content=content, headers=call.headers.fields, timeout=timeout
        )

    def owe(self, path: str, body: object) -> None:
        """Tell the gateway now, or else before the next call."""
        if len(self._owed) < MOST_OWED:
            self._owed.append((path, body))
        elif self._owed[-1] is not _TOO_MUCH:
            self._owed.append(_TOO_MUCH)
        with suppress(Unreachable):
            self.settle()

    def settle(self) -> None:
        with self._paying:
            while self._owed:
                if self.post(*self._owed[0]).status_code == 429:
                    raise Unreachable("The gateway is too busy with this agent's other requests.")
                self._owed.popleft()

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    def _send(self, method: str, path: str, **options: Any) -> "httpx.Response":
        import httpx

        try:
            response = self._client.request(method, f"http://{INTERNAL}{path}", **options)
        except httpx.HTTPError as error:
            raise Unreachable(f"The gateway can't be reached ({type(error).__name__}).") from None
        if response.headers.get("holdgate-reason") == Reason.STORE:
            raise Unreachable("The gateway's store is unavailable.")
        if not response.headers.keys() & {"holdgate-reason", "holdgate-step", "holdgate-internal"}:
            raise Unreachable("The proxy that answered is not a Holdgate gateway.")
        return response

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx

        return httpx.Client(proxy=self.proxy, trust_env=False, timeout=self._patience, verify=_roots())


@cache
def _roots() -> "ssl.SSLContext":
    """Loading them takes longer than all the rest of a new `Guard`."""
    import httpx

    return httpx.create_ssl_context(trust_env=False)


def verdict_in(response: "httpx.Response") -> Verdict | None:
    """The gateway's verdict, if this answer is one."""
    if not (reason := response.headers.get("holdgate-reason")):
        return None
    known = Reason(reason) if reason in Reason else Reason.GATEWAY_ERROR
    return Verdict(_OUTCOMES.get(response.status_code, Outcome.FAILED), known, response.json()["message"])
