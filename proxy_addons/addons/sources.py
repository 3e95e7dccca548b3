"""Remembers the destinations that untrusted text names, and tells admission when a request goes to one."""

import asyncio
from functools import partial
from urllib.parse import unquote

from proxy_addons.agent_api.replies import shown_url
from proxy_addons.decision.conversations import users_words
from proxy_addons.decision.redirects import REDIRECTS
from proxy_addons.decision.streams import as_request, is_model_call
from proxy_addons.engine.bodies import Reader
from proxy_addons.engine.flow import Flow, Source
from proxy_addons.formats.headers import end_to_end
from proxy_addons.formats.protobuf import strings_in
from proxy_addons.model.request import NO_HEADERS, Message, Request
from proxy_addons.model.sources import UNEXPOSED, Exposure
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.runtime.reading import Untrusted, recall, vouch
from proxy_addons.runtime.threads import RESPONSES, off_loop_if_large
from proxy_addons.screens.destinations import named_in, page_at
from proxy_addons.screens.results import windows
from proxy_addons.screens.streams import Windows
from proxy_addons.tools.calls import is_call

_EXPOSURE, _PAGE = "exposure", "untrusted page"
_FROM_STRANGERS = "from strangers"
"""The request, or one that redirected to it, goes where untrusted text led."""
_MOVED = "moved"
"""An untrusted page redirected here."""


def exposure_of(flow: Flow) -> Exposure:
    exposure: Exposure = flow.metadata.get(_EXPOSURE, UNEXPOSED)
    return exposure


class Sources:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store

    async def request(self, flow: Flow) -> None:
        rules = flow.config.judge.sources
        if not rules.in_use or flow.source is Source.LOOKUP:
            if flow.writes:
                flow.metadata[_EXPOSURE] = rules.exposure(rules.stance(flow.egress, flow.verdict), {})
            return
        ask = partial(rules.question, verdict=flow.verdict, headers=end_to_end(flow.arrival.headers))
        question = await off_loop_if_large(ask, flow.egress)
        page = page_at(flow.egress.target)
        memory = await recall(self._store, flow, {page, *question.asks})
        flow.metadata[_MOVED] = page in memory
        flow.metadata[_EXPOSURE] = rules.exposure(question, memory)
        if rules.follows_strangers(question, memory):
            flow.metadata[_FROM_STRANGERS] = True
        elif not (flow.egress.tool or flow.metadata.get(_FROM_STRANGERS)):
            await vouch(self._store, flow, [each for each in question.visits if each not in memory])
        if flow.verdict.operation and flow.verdict.operation.inference:
            await self._note_task(flow, flow.egress)

    async def message(self, flow: Flow, message: Message) -> None:
        """A stream's message can't wait for a person. One who approved the stream has been warned already."""
        rules = flow.config.judge.sources
        if not (rules.in_use and message.outward):
            return
        if is_model_call(flow.verdict):
            await self._note_task(flow, as_request(flow.egress, message))
        elif flow.writes and not exposure_of(flow).why:
            ask = partial(rules.question, verdict=flow.verdict, headers=NO_HEADERS)
            question = await off_loop_if_large(ask, as_request(flow.egress, message))
            if why := rules.exposure(question, await recall(self._store, flow, question.asks)).why:
                raise Stop(refuse(Reason.INJECTION, f"{why} The message is refused. Ask the user."))

    async def _note_task(self, flow: Flow, call: Request) -> None:
        named = await RESPONSES.run(flow.principal.agent, lambda: named_in(users_words(call)))
        known = await recall(self._store, flow, named)
        await vouch(self._store, flow, named - known.keys())


class UntrustedText:
    def __init__(self, store: AsyncStore) -> None:
        self._store = store

    async def responseheaders(self, flow: Flow) -> None:
        request, headers = flow.egress, flow.head.headers
        if is_call(request) or flow.source is Source.LOOKUP or not _is_untrusted(flow):
            return
        page = Untrusted(self._store, flow, shown_url(flow) or "", request.target.url)
        if not flow.metadata.get(_FROM_STRANGERS):
            page.ignore_links_in(unquote(request.target.query or ""))
        onward = [f'href="{each}"' for each in headers.get_all("location")] + headers.get_all("link")
        await page.note(" ".join(onward))
        if flow.head.status_code in REDIRECTS and "location" in headers:
            await page.note_move(headers["location"])
        if flow.in_messages:
            flow.metadata[_PAGE] = page
        else:
            limit = flow.config.policy.screens.results.scan_limit
            body = Windows(headers.get("content-type", ""), headers.get("content-encoding", ""), limit)
            flow.reader = _Noted(flow.reader, body, page, flow.principal.agent)

    async def message(self, flow: Flow, message: Message) -> None:
        if (page := flow.metadata.get(_PAGE)) and not message.outward:
            texts = [message.content.decode(errors="ignore")]
            if flow.origin_status != 101:
                texts = await RESPONSES.run(flow.principal.agent, partial(strings_in, message.content))
            for window in windows("\n\n".join(texts)):
                await page.note(window)


def _is_untrusted(flow: Flow) -> bool:
    """Whether strangers write the answer."""
    by_policy = flow.config.judge.sources.is_untrusted(flow.egress, flow.verdict)
    return by_policy or any(map(flow.metadata.get, (_FROM_STRANGERS, _MOVED)))


class _Noted:
    def __init__(self, source: Reader, windows: Windows, page: Untrusted, agent: str) -> None:
        self._source, self._windows, self._page, self._agent = source, windows, page, agent
        self._data = b""
        self._noting: asyncio.Task[None] | None = None

    async def read(self) -> bytes:
        """A reader that stops waiting, as the tripwire's does, gets the same chunk when it asks again."""
        if not self._noting:
            self._data = await self._source.read()
            self._noting = asyncio.create_task(self._note(self._data))
        await asyncio.shield(self._noting)
        self._noting = None
        return self._data

    async def _note(self, data: bytes) -> None:
        if data and self._windows.wants(data):
            texts = self._windows.texts(data)
            while (text := await RESPONSES.run(self._agent, partial(next, texts, None))) is not None:
                await self._page.note(text)
            if self._windows.gap == "size":
                await self._page.note_unread_rest()
