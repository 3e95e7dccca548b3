"""One request, from its head to the end of its answer, with the addons' hooks in between.

    requestheaders -> read the body -> request -> send -> responseheaders -> answered -> relay -> response
                                          ^-------- a redirect hop -------'

When a step fails, the flow gets the verdict and the `error` hook makes the answer. The names are mitmproxy's,
except for `answered`, which runs once the answer is final, whether an origin or an addon gave it.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial

from proxy_addons.engine.budgets import Shares
from proxy_addons.engine.client import GONE, Client
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.flow import UNDECIDED, Clearance, Flow
from proxy_addons.engine.origin import HungUp, Origin
from proxy_addons.engine.pool import Origins
from proxy_addons.engine.spool import Spool
from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import error_verdict


class Exchanges:
    """The requests of one client, or of the sender, one after another."""

    def __init__(self, hooks: Dispatcher, origins: Origins, shares: Shares) -> None:
        self._hooks = hooks
        self._origins = origins
        self._origin: Origin | None = None
        self._shares = shares
        self._window = ExitStack()
        self._held = ExitStack()
        """What the current request has of its agent's budgets."""

    def close(self) -> None:
        self._origins.close()

    async def serve(self, flow: Flow, client: Client) -> None:
        if flow.arrival.opens_tunnel:
            await self._or_error(flow, self._hooks.run("http_connect", flow))
            if not flow.response:
                client.identify(flow.principal.agent)
                await client.open_tunnel(flow)
                return
        async with self.answering(flow, client):
            try:
                await client.respond(flow)
                if flow.head.status_code == 101:
                    await self._relay_frames(flow, client)
            except OSError:
                client.cut(flow)
            except Exception as error:
                flow.overrule(error_verdict(error))
                client.cut(flow)
        await client.settle()

    @asynccontextmanager
    async def answering(self, flow: Flow, client: Client | None) -> AsyncIterator[None]:
        """Inside, the flow has a response whose body can be read."""
        try:
            if not flow.response:
                await self._or_error(flow, self._find_answer(flow, client))
            yield
        except asyncio.CancelledError:
            if flow.verdict is UNDECIDED:
                flow.verdict = GONE
            raise
        finally:
            with self._held:
                await self._release()
                await self._hooks.run_all("response", flow)

    async def _or_error(self, flow: Flow, steps: Awaitable[None]) -> None:
        """Any exception takes back the clearance and the answer."""
        try:
            await steps
        except Exception as error:
            flow.overrule(error_verdict(error))
            flow.response = flow.clearance = None
            await self._hooks.run_all("error", flow)

    async def _find_answer(self, flow: Flow, client: Client | None) -> None:
        if client:
            await self._receive(flow, client)
        while not flow.response:
            await self._hooks.run("request", flow)
            if not flow.response:
                await self._forward(flow, client)
        await self._hooks.run("answered", flow)

    async def _receive(self, flow: Flow, client: Client) -> None:
        if flow.arrival.malformed:
            raise Stop(flow.arrival.malformed)
        await self._hooks.run("requestheaders", flow)
        client.identify(flow.principal.agent)
        if flow.response:
            return
        self._held.enter_context(client.admit(flow.arrival))
        if flow.arrival.has_body:
            body = Spool(client.share)
            self._held.callback(body.close)
            with client.share.window(client):
                await client.read_body(flow, body)
            flow.egress = replace(flow.egress, body=body)

    async def _forward(self, flow: Flow, client: Client | None) -> None:
        clearance, flow.clearance = flow.clearance, None
        if clearance is None or not flow.verdict.allowed:
            raise Stop(UNDECIDED)
        await self._release()
        share = client.share if client else self._shares.of_sends(flow.principal.agent)
        reused = self._origins.reuse(clearance, flow.config)
        dial = partial(self._origins.dial, clearance, flow.config, share)
        try:
            await self._ask(flow, clearance, reused or await dial(), client)
        except HungUp:
            # An idle connection can be closed just as it is reused.
            if not (reused and clearance.repeatable):
                raise
            await self._release()
            await self._ask(flow, clearance, await dial(), client)
        await self._hooks.run("responseheaders", flow)

    async def _ask(self, flow: Flow, clearance: Clearance, origin: Origin, client: Client | None) -> None:
        self._origin = origin
        self._window.enter_context(origin.share.window(origin, client or origin))
        flow.mark_sent()
        metrics.BYTES_OUT.inc(clearance.request.body.size)
        response = await origin.ask(clearance.request)
        flow.mark_sent(response.status_code)
        offered = clearance.request.headers.get("upgrade").lower()
        if response.status_code == 101 and not (
            offered and response.headers.get("upgrade", "").lower() == offered
        ):
            raise Stop(fail(Reason.ORIGIN, "The origin switched to a protocol that was not asked for."))
        flow.response, flow.reader = response, origin

    async def _release(self) -> None:
        if origin := self._origin:
            self._origin = None
            self._window.close()
            await self._origins.give_back(origin)

    async def _relay_frames(self, flow: Flow, client: Client) -> None:
        """Carry an allowed WebSocket both ways until either side ends it."""
        origin, patience = self._origin, flow.config.policy.timeouts.origin
        assert origin

        async def outward() -> None:
            while data := await client.read(patience):
                await origin.write(data)

        async def inward() -> None:
            while data := await flow.reader.read():
                flow.received += len(data)
                await client.write(data)
                client.wake()

        tasks = [asyncio.create_task(outward()), asyncio.create_task(inward())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            origin.close()
            client.close()
