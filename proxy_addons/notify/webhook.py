"""Tells people that something waits for them. It reads the outbox, so its failures never reach the gate."""

import asyncio
import base64
import hmac
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from html import escape
from pathlib import Path

from proxy_addons.notify.trust import trusting
from proxy_addons.policy import PolicyError
from proxy_addons.policy.approvals import Webhook
from proxy_addons.store.database import StoreUnavailable
from proxy_addons.store.notices import Notice, Notices
from proxy_addons.telemetry.log import log

POLL_SECONDS = 0.5
PATIENCE = 10
USUAL_PAUSE, LONGEST_PAUSE = 30, 3600

_HEADLINES = {
    "held": "A write waits for approval",
    "rejected": "The origin turned down an approved write",
    "unknown": "A write may or may not have been sent",
    "escalated": "An agent keeps being refused",
    "several": "Several things need a person",
}


@dataclass(frozen=True, slots=True)
class Hook:
    url: str
    key: bytes | None
    slack: bool
    more_roots: Path | None

    @classmethod
    def from_policy(cls, webhook: Webhook, more_roots: Path | None) -> "Hook":
        """Raises PolicyError if a variable that it names is not set."""
        secret = _variable(webhook.secret_env) if webhook.secret_env else ""
        try:
            key = base64.b64decode(secret[6:]) if secret.startswith("whsec_") else secret.encode()
        except ValueError:
            raise PolicyError(
                f"approvals.webhook: {webhook.secret_env} is not base64 after whsec_."
            ) from None
        url = webhook.url or _variable(webhook.url_env or "")
        return cls(url, key or None, webhook.format == "slack", more_roots)


class Notifier:
    def __init__(
        self, notices: Notices, hook: Callable[[], Hook | None], console_url: Callable[[], str]
    ) -> None:
        self._notices, self._hook, self._console_url = notices, hook, console_url

    async def run(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(StoreUnavailable):
                if not (hook := self._hook()):
                    await asyncio.to_thread(self._notices.drop_all)
                elif notice := await asyncio.to_thread(self._notices.take_next):
                    await self._deliver(hook, notice)

    async def _deliver(self, hook: Hook, notice: Notice) -> None:
        import httpx  # many gateways have no webhook

        body, pause = json.dumps(self._message(hook, notice)).encode(), None
        try:
            async with (
                asyncio.timeout(PATIENCE),
                await asyncio.to_thread(
                    lambda: httpx.AsyncClient(timeout=PATIENCE, verify=trusting(hook.more_roots))
                ) as client,
                client.stream("POST", hook.url, content=body, headers=_headers(hook, notice, body)) as answer,
            ):
                problem = None if answer.is_success else f"status {answer.status_code}"
                if answer.status_code == 429 or (
                    answer.status_code == 503 and "retry-after" in answer.headers
                ):
                    pause = _retry_after(answer.headers.get("retry-after", ""))
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            problem = type(error).__name__
        if problem:
            log("webhook_failed", problem=problem, attempt=notice.attempts + 1, pause=pause)
        if pause is None:
            await asyncio.to_thread(self._notices.settle, notice, not problem)
        else:
            await asyncio.to_thread(self._notices.put_off, notice, pause)

    def _message(self, hook: Hook, notice: Notice) -> dict[str, object]:
        facts = json.loads(notice.payload)
        page = "/" if facts["event"] in ("escalated", "several") else f"/holds/{facts['id']}"
        link = self._console_url().rstrip("/") + page
        if not hook.slack:
            return {**facts, "url": link}
        headline = f"<{link}|{_HEADLINES[facts['event']]}>"
        quoted = {
            "type": "plain_text",
            "emoji": False,
            "text": escape(f"{facts['agent']}: {facts['summary']}", False),
        }
        blocks = [
            {"type": "section", "text": text} for text in ({"type": "mrkdwn", "text": headline}, quoted)
        ]
        return {"text": headline, "blocks": blocks}


def _headers(hook: Hook, notice: Notice, body: bytes) -> dict[str, str]:
    """Signed as the Standard Webhooks specification says."""
    now = str(int(time.time()))
    headers = {"content-type": "application/json", "webhook-id": notice.id, "webhook-timestamp": now}
    if hook.key:
        signature = hmac.digest(hook.key, f"{notice.id}.{now}.".encode() + body, "sha256")
        headers["webhook-signature"] = "v1," + base64.b64encode(signature).decode()
    return headers


def _retry_after(value: str) -> float:
    """Seconds, from a number of them or from a date."""
    try:
        seconds = int(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return USUAL_PAUSE
    return min(seconds, LONGEST_PAUSE)


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise PolicyError(f"approvals.webhook: the variable {name} is not set, or is empty.")
    return value
