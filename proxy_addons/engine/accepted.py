"""A connection that a port has accepted: whose budget it counts against, and whether it is in TLS."""

import ipaddress
import ssl
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mitmproxy import connection
from mitmproxy.proxy import layer

from proxy_addons.engine.budgets import NARROW, OVERDRAFT, Lease, Shares
from proxy_addons.engine.dispatcher import Dispatcher
from proxy_addons.engine.envelope import Envelope
from proxy_addons.engine.flow import Arrival
from proxy_addons.engine.peer import Peer
from proxy_addons.model.verdict import Stop
from proxy_addons.telemetry import metrics

if TYPE_CHECKING:
    import asyncio

HEAD_COPIES = 4
"""A head is kept as bytes, as text, and in the forms that are judged and sent."""

HANDSHAKE = b"\x16"
USE_TLS = (
    b"HTTP/1.1 403 Forbidden\r\nHoldgate-Reason: scheme\r\nConnection: close\r\n\r\n"
    b"This port speaks TLS. Begin its URL with https://.\n"
)


def memory_for(head: Arrival) -> int:
    fields = sum(len(name) + len(value) + 50 for name, value in head.headers.fields)
    return (len(head.target) + fields) * HEAD_COPIES


class Port(NamedTuple):
    shares: Shares
    tls: Callable[[], ssl.SSLContext] | None
    begin: Callable[["Accepted"], None]


class Accepted(Peer):
    def __init__(self, hooks: Dispatcher, stack: layer.Layer, socket: connection.Client, port: Port) -> None:
        super().__init__(hooks, stack, socket, port.shares.of(""))
        self._port, self._tls = port, port.tls
        self._backlog = Lease(self.share.memory)
        self._address = ""

    @property
    def unparsed(self) -> int:
        """Bytes that the layers hold, such as an unfinished head."""
        raise NotImplementedError

    def connection_made(self, transport: "asyncio.BaseTransport") -> None:
        super().connection_made(transport)
        if not (address := transport.get_extra_info("peername")):
            return self.close()
        self._address = address[0].removeprefix("::ffff:").partition("%")[0]
        self.socket.peername = self._address, address[1]
        self.socket.state = connection.ConnectionState.OPEN
        self.identify(self._address)
        if not (self.share.make_room(0) or self.share.make_room(-OVERDRAFT, grace=0)):
            return self.evict()
        self.rest()
        return self._port.begin(self)

    def data_received(self, data: bytes) -> None:
        if self._tls and not self._begin_tls(self._tls(), data):
            return
        try:
            super().data_received(self.envelope.open(data) if self.envelope else data)
            self._backlog.resize(max(self.unparsed - NARROW // 4, 0))
        except (ssl.SSLError, Stop):
            self.close()

    def identify(self, agent: str) -> None:
        """From here on the connection counts against this agent."""
        if agent and not self.closed and (share := self._port.shares.of(agent)) is not self.share:
            self.work()
            self.share, self._backlog = share, Lease(share.memory)
            self.descriptor.pass_to(share)
            share.make_room(0)

    def admit(self, arrival: Arrival) -> Lease:
        """Room for a request, for as long as it lasts. Raises `Stop` past a budget."""
        if not self.share.make_room(0):
            raise self.share.connections.refusal()
        return Lease(self.share.memory, memory_for(arrival))

    def evict(self) -> None:
        metrics.OVER_BUDGET.labels("connections").inc()
        super().evict()

    def close(self) -> None:
        super().close()
        self._backlog.close()

    def _begin_tls(self, context: ssl.SSLContext, first: bytes) -> bool:
        """Programs on the gateway's own machine may do without: nothing of theirs crosses a network."""
        assert self.transport
        self._tls = None
        if first.startswith(HANDSHAKE):
            self.envelope = Envelope(context, self.transport.write)
        elif not ipaddress.ip_address(self._address).is_loopback:
            self.put(USE_TLS)
            self.close()
        return not self.closed
