"""Slack's Web API, and the signature on what Slack sends."""

import asyncio
import hmac
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from proxy_addons.model.text import shorten
from proxy_addons.notify.trust import trusting
from proxy_addons.policy.approvers import Slack

PATIENCE = 10
FRESH_SECONDS = 300


class SlackFailed(Exception):
    """The message is Slack's code for the error, or the kind of failure."""

    def __init__(self, problem: str, retry_after: float = 0) -> None:
        super().__init__(problem)
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class SlackApp:
    settings: Slack
    more_roots: Path | None
    token: str = field(repr=False)
    signing_secret: str = field(repr=False)

    def signed(self, body: bytes, timestamp: str, signature: str) -> bool:
        """Whether Slack sent this body, within the last five minutes."""
        if not (timestamp.isdecimal() and len(timestamp) < 12):
            return False
        digest = hmac.digest(self.signing_secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256")
        fresh = abs(time.time() - int(timestamp)) <= FRESH_SECONDS
        return fresh and hmac.compare_digest(signature.encode(), f"v0={digest.hex()}".encode())

    async def call(self, method: str, **arguments: object) -> dict[str, Any]:
        import httpx  # many gateways do without Slack

        url = f"{self.settings.api_url.rstrip('/')}/{method}"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json; charset=utf-8"}
        try:
            trust = await asyncio.to_thread(trusting, self.more_roots)
            async with asyncio.timeout(PATIENCE), httpx.AsyncClient(verify=trust) as client:
                response = await client.post(url, json=arguments, headers=headers, timeout=PATIENCE)
            if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                raise SlackFailed("ratelimited", min(int(response.headers.get("retry-after", 60)), 3600))
            answer = dict(response.raise_for_status().json())
        except (httpx.HTTPError, OSError, ValueError, TypeError) as error:
            raise SlackFailed(type(error).__name__) from None
        if not answer.get("ok"):
            raise SlackFailed(shorten(str(answer.get("error")), 100))
        return answer
