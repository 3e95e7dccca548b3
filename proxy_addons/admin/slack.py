"""Keeps a Slack message in step with each held draft, and takes the presses of its buttons."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import parse_qs

from fastapi import APIRouter, BackgroundTasks, HTTPException, Request, Response
from pydantic import BaseModel, Field, ValidationError

from proxy_addons.admin.access import WithBackend
from proxy_addons.admin.backend import Backend, Detail
from proxy_addons.approvals import Conflict, State
from proxy_addons.approvals.progress import progress
from proxy_addons.notify import slack_blocks
from proxy_addons.notify.slack import SlackApp, SlackFailed
from proxy_addons.previews import Extent
from proxy_addons.store.database import StoreUnavailable
from proxy_addons.store.slack_messages import Posting
from proxy_addons.telemetry.log import log

PACE_SECONDS = 1
"""Slack takes about one message a second in a channel."""

router = APIRouter(include_in_schema=False)


class _Named(BaseModel):
    id: str


class _Button(BaseModel):
    action_id: Literal["approve", "deny"]
    value: str


class _Press(BaseModel):
    type: Literal["block_actions"]
    user: _Named
    channel: _Named
    actions: list[_Button] = Field(min_length=1, max_length=1)


@router.post("/slack/actions")
async def press(backend: WithBackend, request: Request, afterwards: BackgroundTasks) -> Response:
    app, body, header = backend.config().slack, await request.body(), request.headers.get
    if not (
        app and app.signed(body, header("x-slack-request-timestamp", ""), header("x-slack-signature", ""))
    ):
        raise HTTPException(401, "This is not signed by Slack, or is over five minutes old.")
    try:
        pressed = _Press.model_validate_json(parse_qs(body.decode(errors="replace")).get("payload", [""])[0])
    except ValidationError:
        return Response()  # Slack also sends checks of its own
    if problem := await asyncio.to_thread(_decide, backend, app, pressed):
        afterwards.add_task(_tell, app, pressed, problem)
    return Response()


def _decide(backend: Backend, app: SlackApp, pressed: _Press) -> str | None:
    """Why nothing was decided, if it was not."""
    [button], user = pressed.actions, pressed.user.id
    if not (approver := app.settings.users.get(user)):
        return f"Nothing was decided: your member id, {user}, is not under approvals.slack.users."
    try:
        if button.action_id == "approve":
            backend.approve(button.value, approver, None)
        else:
            backend.deny(button.value, approver, None)
    except HTTPException as error:
        return error.detail
    except (Conflict, StoreUnavailable) as error:
        return str(error)
    return None


async def _tell(app: SlackApp, pressed: _Press, text: str) -> None:
    try:
        await app.call(
            "chat.postEphemeral", channel=pressed.channel.id, user=pressed.user.id, **slack_blocks.reply(text)
        )
    except SlackFailed as failure:
        log("slack_failed", problem=str(failure))


class SlackCourier:
    """It works from the store, so its failures never reach the gate, and a restart loses no message."""

    def __init__(self, backend: Backend, console_url: Callable[[], str]) -> None:
        self._backend, self._console_url = backend, console_url
        self._messages = backend.store.slack_messages

    async def run(self) -> None:
        while True:
            await asyncio.sleep(PACE_SECONDS)
            with suppress(StoreUnavailable):
                app = self._backend.config().slack
                if app and (posting := await asyncio.to_thread(self._messages.take_due)):
                    await self._deliver(app, posting)

    async def _deliver(self, app: SlackApp, posting: Posting) -> None:
        message = await asyncio.to_thread(self._message, posting.draft)
        try:
            if posting.ts:
                sent = await app.call("chat.update", channel=posting.channel, ts=posting.ts, **message)
            else:
                unfurling = {
                    "unfurl_links": False,
                    "unfurl_media": False,
                }  # or Slack would fetch an agent's URL
                sent = await app.call(
                    "chat.postMessage", channel=app.settings.channel, **unfurling, **message
                )
        except SlackFailed as failure:
            log("slack_failed", problem=str(failure), hold=posting.draft)
            if failure.retry_after:
                await asyncio.to_thread(self._messages.put_off, posting, failure.retry_after)
                await asyncio.sleep(failure.retry_after)
            if str(failure) != "message_not_found":
                return
            sent = {"channel": posting.channel, "ts": posting.ts}  # someone has deleted it
        await asyncio.to_thread(self._messages.settle, posting, sent["channel"], sent["ts"])

    def _message(self, draft_id: str) -> dict[str, Any]:
        backend = self._backend
        draft, link = backend.draft(draft_id), f"{self._console_url().rstrip('/')}/holds/{draft_id}"
        if draft.state is not State.HELD:
            return slack_blocks.message(draft, link, progress(draft, timed=False))
        detail = backend.detail(draft, Extent.PAGE)
        return slack_blocks.message(draft, link, detail.tally, detail.request, list(_warnings(detail)))


def _warnings(detail: Detail) -> Iterator[str]:
    draft, evidence = detail.draft, detail.evidence
    if evidence:
        yield f"The agent had read {evidence.page}: {evidence.excerpt}"
    if draft.earlier_sent_at:
        yield "The same request was already sent."
    if draft.keys > 1:
        yield f"It was asked for with {draft.keys:,} different idempotency keys. Approving sends it once."
    if draft.opens:
        yield f"Approving also lets through, unseen: {draft.opens}"
