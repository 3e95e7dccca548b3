"""The admin port: uvicorn, inside the gateway's own event loop."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from proxy_addons.engine.accepted import HANDSHAKE, USE_TLS
from proxy_addons.server.port_tls import PortCertificate
from proxy_addons.server.tasks import keep_running, readable

PATIENCE = 10
"""Seconds for a new connection to show whether it speaks TLS, and again for its handshake."""


class AdminPort(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket, certificate: PortCertificate | None) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=1,
            )
        )
        self._listener, self._certificate = listener, certificate
        self._greetings: set[asyncio.Task[None]] = set()

    async def run_until_told(self) -> None:
        """Until `should_exit` is set."""
        await self.serve([] if self._certificate else [self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self._certificate:
            self._accepting = keep_running(self._accept)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def _accept(self) -> None:
        self._listener.setblocking(False)
        while True:
            connection, (address, *_) = await asyncio.get_running_loop().sock_accept(self._listener)
            greeting = asyncio.create_task(self._greet(connection, address))
            self._greetings.add(greeting)
            greeting.add_done_callback(self._greetings.discard)

    async def _greet(self, connection: socket.socket, address: str) -> None:
        """As on the proxy's port, only programs on the gateway's own machine may do without TLS."""
        assert self._certificate
        try:
            async with asyncio.timeout(PATIENCE):
                await readable(connection.fileno())
                connection.setblocking(False)
                tls = connection.recv(1, socket.MSG_PEEK) == HANDSHAKE
                if not (tls or ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback):
                    connection.recv(1 << 16)
                    connection.send(USE_TLS)
                    return connection.close()
                await asyncio.get_running_loop().connect_accepted_socket(
                    self._protocol, connection, ssl=self._certificate.current() if tls else None
                )
        except OSError:
            connection.close()

    def _protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(  # type: ignore[call-arg]
            config=self.config, server_state=self.server_state, app_state=self.lifespan.state
        )
