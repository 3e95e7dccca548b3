"""HTTP/2 a frame at a time: a client, and an origin that speaks nothing else."""

import socket
import ssl
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError

from tests.lab.namespace import add_address

ADDRESS, HOST = "203.0.114.22", "two.shop.com"


@dataclass
class Received:
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    trailers: dict = field(default_factory=dict)
    interim: list = field(default_factory=list)
    ended: bool = False
    reset: int | None = None

    @property
    def outcome(self):
        return int(self.headers[":status"]), self.headers.get("holdgate-reason")


class End:
    """It checks nothing that it sends, and gives credit only for the streams that are not `stalled`."""

    def __init__(self, connection, *, client_side):
        lax = {"validate_outbound_headers": False, "normalize_outbound_headers": False}
        self.h2 = H2Connection(H2Configuration(client_side, header_encoding="latin-1", **lax))
        self.socket, self.streams, self.stalled = connection, defaultdict(Received), set()
        self.goodbye = None
        self.h2.initiate_connection()
        self.h2.increment_flow_control_window(1 << 30)
        self.flush()

    def flush(self):
        self.socket.sendall(self.h2.data_to_send())

    def step(self):
        """Reads once. Gives the ids of the streams that have just ended."""
        if not (data := self.socket.recv(1 << 16)):
            raise EOFError
        happened = self.h2.receive_data(data)
        for event in happened:
            self._note(event)
        self.flush()
        return [event.stream_id for event in happened if isinstance(event, events.StreamEnded)]

    def _note(self, event):
        stream = self.streams[event.stream_id] if getattr(event, "stream_id", 0) else None
        match event:
            case events.RequestReceived() | events.ResponseReceived():
                stream.headers = dict(event.headers)
            case events.InformationalResponseReceived():
                stream.interim.append(dict(event.headers))
            case events.TrailersReceived():
                stream.trailers = dict(event.headers)
            case events.DataReceived():
                stream.body += event.data
                if event.data and not event.stream_ended and event.stream_id not in self.stalled:
                    with suppress(ProtocolError):
                        self.h2.increment_flow_control_window(len(event.data), event.stream_id)
            case events.StreamEnded():
                stream.ended = True
            case events.StreamReset():
                stream.reset = event.error_code
            case events.ConnectionTerminated():
                self.goodbye = event.error_code


class Client(End):
    def __init__(self, gate, host):
        context = ssl.create_default_context(cafile=gate.ca)
        context.set_alpn_protocols(["h2"])
        super().__init__(
            context.wrap_socket(gate.tunnel(f"{host}:443"), server_hostname=host), client_side=True
        )
        self.host = host

    def start(self, path="/", method="GET", body=None, trailers=None, headers=(), authority=None):
        number = self.h2.get_next_available_stream_id()
        line = {":method": method, ":scheme": "https", ":authority": authority or self.host, ":path": path}
        self.h2.send_headers(number, [*line.items(), *headers], end_stream=body is None)
        if body is not None:
            self.h2.send_data(number, body, end_stream=not trailers)
        if trailers:
            self.h2.send_headers(number, trailers, end_stream=True)
        self.flush()
        return number

    def answer(self, number):
        while not (self.streams[number].ended or self.streams[number].reset is not None):
            self.step()
        return self.streams[number]

    def ask(self, *args, **options):
        return self.answer(self.start(*args, **options))


class Visit(End):
    """One connection to the origin."""

    def reply(self, number, body=b"ok", headers=(), trailers=None):
        self.h2.send_headers(number, [(":status", "200"), *headers])
        self.h2.send_data(number, body, end_stream=not trailers)
        if trailers:
            self.h2.send_headers(number, trailers, end_stream=True)
        self.flush()


class Origin:
    """`route(visit, stream id)` answers each request."""

    def __init__(self, certificates):
        add_address(ADDRESS)
        self.reset()
        self._tls = certificates.context_for(HOST)
        self._tls.set_alpn_protocols(["h2"])
        self._listener = socket.create_server((ADDRESS, 443))
        threading.Thread(target=self._accept, daemon=True).start()

    def reset(self):
        for visit in getattr(self, "visits", ()):
            with suppress(OSError):
                socket.socket.shutdown(visit.socket, socket.SHUT_RDWR)
        self.seen, self.visits, self.route = [], [], Visit.reply

    def _accept(self):
        while True:
            threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, connection):
        with suppress(OSError, EOFError), self._tls.wrap_socket(connection, True) as secured:
            self.visits.append(visit := Visit(secured, client_side=False))
            with suppress(ProtocolError):
                while True:
                    for number in visit.step():
                        self.seen.append(visit.streams[number])
                        self.route(visit, number)
            while secured.recv(1 << 16):  # a reset could overtake what it has said
                pass
