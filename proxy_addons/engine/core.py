"""The listeners, and the life of each connection that they accept."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from mitmproxy import options
from mitmproxy.proxy.context import Context

from proxy_addons.engine.accepted import Accepted, Port
from proxy_addons.engine.budgets import Shares
from proxy_addons.engine.client import Client
from proxy_addons.engine.client_side import ClientSide
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.exchange import Exchange
from proxy_addons.engine.flow import NOWHERE, Flow, Source, no_client
from proxy_addons.engine.pool import Origins, Spares
from proxy_addons.engine.stream import Stream
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Stop
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import log_bug

if TYPE_CHECKING:
    from proxy_addons.runtime.config import CurrentConfig


class Engine:
    def __init__(self, current: "CurrentConfig", shares: Shares) -> None:
        # No user's options reach mitmproxy, and none of its own addons is loaded.
        self._options = options.Options()
        self._hooks, self._spares = Dispatcher(), Spares()
        self._current = current
        self._shares = shares
        self._servers: list[asyncio.Server] = []
        self._clients: dict[Client, asyncio.Task[None]] = {}
        self._draining = False

    def add(self, *addons: object) -> None:
        for addon in addons:
            self._hooks.add(addon)

    async def listen(
        self,
        listener: socket.socket,
        *,
        transparent: bool = False,
        tls: Callable[[], ssl.SSLContext] | None = None,
    ) -> None:
        port = Port(self._shares, tls, partial(self._begin, sniff=transparent))

        def accept() -> Client:
            return Client(self._hooks, self._context(), self._current.policy.timeouts.client, port)

        self._servers.append(
            await asyncio.get_running_loop().create_server(accept, sock=listener, backlog=4096)
        )

    async def drain(self) -> None:
        """Stop accepting, and wait for the requests that are under way."""
        self._draining = True
        for server in self._servers:
            server.close()
        for client in self._clients:
            client.leave()
        if self._clients:
            await asyncio.wait(self._clients.values())

    @asynccontextmanager
    async def send(self, flow: Flow) -> AsyncIterator[Flow]:
        """Take a draft, or a tool's request, through the same hooks as a client's request."""
        with self._origins(Context(flow.client_conn, self._options)) as origins:
            async with Exchange(flow, None, self._hooks, origins, self._shares).answering():
                yield flow

    def _begin(self, client: Accepted, sniff: bool) -> None:
        assert isinstance(client, Client)
        self._clients[client] = asyncio.create_task(self._converse(client, sniff))

    async def _converse(self, client: Client, sniff: bool) -> None:
        metrics.CONNECTIONS.inc()
        try:
            with self._origins(client.context) as origins, _until_hang_up():
                await client.speak_http(sniff=sniff)
                while not (self._draining or client.closed or client.http2):
                    client.rest()
                    await self._serve(ClientSide(client, client), origins)
                if client.http2:
                    await self._multiplex(client, origins)
        finally:
            del self._clients[client]
            metrics.CONNECTIONS.dec()
            client.close()

    async def _multiplex(self, client: Client, origins: Origins) -> None:
        async def serve(stream: Stream) -> None:
            with closing(stream), _until_hang_up():
                await self._serve(ClientSide(client, stream), origins)

        async with asyncio.TaskGroup() as streams:
            while stream := await client.next_stream():
                await client.share.turns.wait()  # one packet can open a hundred
                streams.create_task(serve(stream))
                if self._draining:
                    client.leave()

    async def _serve(self, side: ClientSide, origins: Origins) -> None:
        arrival = await side.arrival()
        if not arrival or side.stream.closed:
            return side.stream.close()
        unread = Request(arrival.method, NOWHERE)
        flow = Flow(side.client.context.client, self._current.config, Source.CLIENT, unread, arrival)
        side.stream.task = asyncio.current_task()
        side.client.work()
        await Exchange(flow, side, self._hooks, origins, self._shares).serve()
        side.stream.task = None
        return None

    def _context(self) -> Context:
        return Context(no_client(), self._options)

    def _origins(self, context: Context) -> closing[Origins]:
        return closing(Origins(self._hooks, context, self._spares))


@contextmanager
def _until_hang_up() -> Iterator[None]:
    try:
        yield
    except (OSError, Stop, asyncio.CancelledError):
        pass
    except Exception:
        log_bug("engine")
