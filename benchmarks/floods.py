"""What one agent can do to a gateway. Each flood runs in a process of its own, until that is ended."""

import http.client
import json
import multiprocessing
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

from websockets.sync.client import connect
from websockets.sync.server import ServerConnection, serve

from benchmarks.proxies import content, loads
from benchmarks.proxies.contenders import Proxy
from proxy_addons.formats import grpc
from tests.lab.http2 import End
from tests.lab.network import PUBLIC

HOST = content.URL.removeprefix("https://")
FOREVER = 3600

BEGUN = multiprocessing.get_context("fork").Event()
"""Set when a flood has been prepared. The measuring starts then."""
GATHERING = multiprocessing.get_context("fork").Event()
"""Set while a crowd is still arriving. The measuring goes on until it is whole."""

type Flood = Callable[[Proxy], None]

FLOODS: dict[str, Flood] = {}


def flood(function: Flood) -> Flood:
    FLOODS[function.__name__] = function
    return function


@flood
def none(_: Proxy) -> None:
    """None"""
    BEGUN.set()
    time.sleep(FOREVER)


@flood
def connections(proxy: Proxy) -> None:
    """2,000 open TLS connections, each with one to the origin"""
    _crowd(proxy, [b"GET /files/page.html HTTP/1.1\r\n\r\n"] * 2000)


@flood
def idle(proxy: Proxy) -> None:
    """6,000 idle sockets"""
    GATHERING.set()
    with ExitStack() as opened:
        for _ in range(6000):
            opened.enter_context(_connect(proxy))
        GATHERING.clear()
        time.sleep(FOREVER)


@flood
def waiting(proxy: Proxy) -> None:
    """1,000 clients waiting on drafts"""
    _crowd(proxy, [b"POST /refunds HTTP/1.1\r\nContent-Length: 6\r\n\r\n%6d" % n for n in range(1000)])


@flood
def reads(proxy: Proxy) -> None:
    """Reads on 64 connections"""
    _hey(proxy)


@flood
def streams(proxy: Proxy) -> None:
    """Reads on 250 HTTP/2 streams"""
    trust = ssl.create_default_context(cafile=proxy.ca)
    trust.set_alpn_protocols(["h2"])
    client = End(_tunnel(proxy, HOST, trust), client_side=True)
    head = {":method": "GET", ":scheme": "https", ":authority": HOST, ":path": "/files/page.html"}
    while True:
        for _ in range(250):
            client.h2.send_headers(client.h2.get_next_available_stream_id(), head.items(), end_stream=True)
        client.flush()
        while client.h2.open_outbound_streams:
            client.step()
        assert {stream.outcome for stream in client.streams.values()} == {(200, None)}
        client.streams.clear()


@flood
def refusals(proxy: Proxy) -> None:
    """Refused writes on 64 connections"""
    _hey(proxy, "-m", "POST", "-d", "a=1")


@flood
def chats(proxy: Proxy) -> None:
    """Model calls of 10 MB, eight at once"""
    message = {"role": "user", "content": "The quick brown fox jumps over the lazy dog. " * 22}
    _model_calls(proxy, 8, {"model": "m", "messages": [message] * 10_000})


@flood
def objects(proxy: Proxy) -> None:
    """4 MB of small JSON objects, six at once"""
    _model_calls(proxy, 6, {"model": "m", "messages": [{"a": n % 10} for n in range(400_000)]})


@flood
def chunks(proxy: Proxy) -> None:
    """Answers of 200,000 one-byte chunks"""
    _answers(proxy, b"text/plain", [b"x"] * 200_000)


@flood
def events(proxy: Proxy) -> None:
    """Bursts of 20,000 events"""
    _answers(proxy, b"text/event-stream", [b'data: {"text": "word %d"}\n\n' % n for n in range(20_000)])


@flood
def messages(proxy: Proxy) -> None:
    """Bursts of 20,000 WebSocket messages"""

    def burst(connection: ServerConnection) -> None:
        for _ in connection:
            connection.socket.sendall(b"\x81\x02hi" * 20_000)

    with serve(burst, PUBLIC, 80, ping_interval=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with connect(f"ws://{HOST}/socket", proxy=proxy.url, ping_interval=None) as client:
            BEGUN.set()
            while True:
                client.send("more")
                assert {client.recv() for _ in range(20_000)} == {"hi"}


@flood
def binary(proxy: Proxy) -> None:
    """gRPC answers of 4 MB of binary data"""
    _answers(proxy, b"application/grpc", [grpc.framed(b"\n\x80\x80\x80\x02" + os.urandom(4 << 20))])


@flood
def unread(proxy: Proxy) -> None:
    """600 downloads that are never read"""
    _crowd(proxy, [b"GET /files/200MB.bin HTTP/1.1\r\n\r\n"] * 600)


@flood
def unfinished(proxy: Proxy) -> None:
    """Ten uploads of 1 GB that never end"""

    def upload() -> None:
        with suppress(OSError), _tunnel(proxy, HOST) as connection:
            connection.sendall(b"POST /refunds HTTP/1.1\r\nContent-Length: 1000000000\r\n\r\n")
            for _ in range(999):
                connection.sendall(bytes(1_000_000))
            time.sleep(FOREVER)

    _at_once(10, upload)


@flood
def silence(proxy: Proxy) -> None:
    """100 approved drafts to a silent origin"""
    token = {"Authorization": f"Bearer {(proxy.ca.parent / 'admin-token').read_text()}"}

    def ask(port: int, method: str, url: str, headers: dict[str, str]) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request(method, url, "{}", headers | {"Content-Type": "application/json"})
        return connection.getresponse()

    with _origin(lambda _: time.sleep(FOREVER)), ExitStack() as opened:
        for order in range(100):
            request = b"POST http://%s/refunds?%d HTTP/1.1\r\nContent-Length: 0\r\n\r\n" % (
                HOST.encode(),
                order,
            )
            opened.enter_context(_connect(proxy)).sendall(request)
        while True:
            time.sleep(1)
            for draft in json.load(ask(proxy.port + 1, "GET", "/api/holds?state=held", token))["items"]:
                ask(proxy.port + 1, "POST", f"/api/holds/{draft['id']}/approve", token)


def _connect(proxy: Proxy) -> socket.socket:
    BEGUN.set()
    return socket.create_connection(("127.0.0.1", proxy.port))


def _hey(proxy: Proxy, *options: str) -> None:
    BEGUN.set()
    os.execvp("hey", ["hey", "-z", "1h", "-c", "64", *options, "-x", proxy.url, loads.PAGE])


def _tunnel(proxy: Proxy, host: str, trust: ssl.SSLContext | None = None) -> ssl.SSLSocket:
    connection = _connect(proxy)
    connection.sendall(f"CONNECT {host}:443 HTTP/1.1\r\n\r\n".encode())
    connection.recv(4096)
    return (trust or ssl.create_default_context(cafile=proxy.ca)).wrap_socket(
        connection, server_hostname=host
    )


def _crowd(proxy: Proxy, requests: list[bytes]) -> None:
    trust = ssl.create_default_context(cafile=proxy.ca)
    GATHERING.set()
    with ExitStack() as opened:
        for request in requests:
            opened.enter_context(_tunnel(proxy, HOST, trust)).sendall(request)
        GATHERING.clear()
        time.sleep(FOREVER)


def _model_calls(proxy: Proxy, clients: int, document: object) -> None:
    body = json.dumps(document).encode()

    def call() -> None:
        while True:
            connection = http.client.HTTPConnection(content.MODELS)
            connection.sock = _tunnel(proxy, content.MODELS)
            connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
            assert (status := connection.getresponse().status) in (200, 429), status

    _at_once(clients, call)


def _answers(proxy: Proxy, kind: bytes, pieces: list[bytes]) -> None:
    head = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\n\r\n" % kind
    answer = head + b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    with _origin(lambda connection: connection.sendall(answer)):
        while True:
            client = http.client.HTTPConnection("127.0.0.1", proxy.port)
            client.sock = _connect(proxy)
            client.request("GET", f"http://{HOST}/")
            assert client.getresponse().read() == b"".join(pieces)


@contextmanager
def _origin(answer: Callable[[socket.socket], object]) -> Iterator[None]:
    class Visit(StreamRequestHandler):
        def handle(self) -> None:
            while self.rfile.readline().strip():
                pass
            answer(self.request)

    ThreadingTCPServer.allow_reuse_address, ThreadingTCPServer.request_queue_size = True, 128
    with ThreadingTCPServer((PUBLIC, 80), Visit) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield


def _at_once(clients: int, work: Callable[[], None]) -> None:
    threading.excepthook = lambda failure: (print(repr(failure.exc_value), flush=True), os._exit(1))
    for _ in range(clients):
        threading.Thread(target=work, daemon=True).start()
    time.sleep(FOREVER)
