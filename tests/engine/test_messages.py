"""What WebSockets and gRPC have in common: each message is checked whole, within the agent's budgets."""

import gzip
import json
import sqlite3
import ssl
import threading

import pytest
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve
from websockets.uri import parse_uri

from proxy_addons.formats.protobuf import strings_in
from tests.lab.http2 import Client
from tests.lab.namespace import add_address
from tests.lab.network import until
from tests.lab.shop import WWW

ADDRESS, CHAT, MODEL = "203.0.114.25", "wss://chat.com/", "wss://api.openai.com/v1/responses"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
SOCKETS = {"name": "chat", "host": "chat.com", "action": "allow", "websocket": True}
LONG = bytes(20 << 20)


@pytest.fixture(scope="module")
def echo(hosts):
    heard = []

    def converse(socket):
        for message in socket:
            heard.append(message)
            socket.send(LONG if message == "at length" else message)

    add_address(ADDRESS)
    with serve(converse, ADDRESS, 443, ssl=hosts.certificates.by_name, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield heard


@pytest.fixture
def heard(echo, lab):
    echo.clear()
    lab.names.records |= {"chat.com": [ADDRESS], "api.openai.com": [ADDRESS]}
    return echo


def dial(gate, url):
    return connect(url, proxy=gate.proxy_url, ssl=ssl.create_default_context(cafile=gate.ca), max_size=None)


def ask(socket, message):
    """The answer, or why the socket was closed."""
    try:
        socket.send(message)
        return socket.recv(30)
    except ConnectionClosed as closed:
        return closed.rcvd.reason


def test_a_message_that_unpacks_past_the_budget_is_stopped(gateway, lab):
    packed = gzip.compress(b"\n\x80\x80\x80\x01" + b"a" * (2 << 20))
    head = {"Content-Type": "application/grpc", "grpc-encoding": "gzip"}
    lab.routes["/"] = lambda visit: visit.reply(200, b"\1" + len(packed).to_bytes(4) + packed, head)
    gate = gateway(budgets={"memory": "4MiB"})
    got = Client(gate, "www.shop.com").ask()
    assert got.body == b"" and "budgets.memory" in got.trailers["grpc-message"]
    assert gate.curl(f"{WWW}/other").status == 200


def test_a_stream_s_refusal_is_logged_though_its_client_hangs_up_at_once(gateway, lab):
    def answer(visit):
        visit.stream(iter(lambda: done.wait(30) and b"", b""), {"Content-Type": "application/grpc"})

    answer.leaves_body_unread, lab.routes["/Chat"], done = True, answer, threading.Event()
    gate = gateway(rules=[{"name": "chat", "host": "www.shop.com", "action": "allow", "stream": True}])
    client = Client(gate, "www.shop.com")
    line = {":method": "POST", ":scheme": "https", ":authority": client.host, ":path": "/Chat"}
    client.h2.send_headers(1, [*line.items(), ("content-type", "application/grpc")])
    client.flush()
    while not client.streams[1].headers:
        client.step()
    with sqlite3.connect(gate.state / "holdgate.db") as busy:
        busy.execute("BEGIN IMMEDIATE")  # so that the refusal is still being stored
        client.h2.send_data(1, b"\0" + len(TOKEN).to_bytes(4) + TOKEN.encode())
        client.flush()
        assert client.answer(1).trailers["grpc-status"] == "7"
        client.h2.reset_stream(1)
        assert client.ask("/").body == b"ok"
    done.set()
    until(lambda: [line for line in gate.log("request") if line["reason"] == "secret"])


def test_a_refusal_does_not_cut_into_a_long_message_that_is_arriving(gateway, heard):
    gate = gateway(rules=[SOCKETS])
    protocol = ClientProtocol(parse_uri(CHAT), max_size=None)
    with gate.tunnel("chat.com:443", "chat.com") as tunnel:

        def exchange():
            tunnel.sendall(b"".join(protocol.data_to_send()))
            data = tunnel.recv(1 << 20)
            assert data
            protocol.receive_data(data)
            return protocol.events_received()

        protocol.send_request(protocol.connect())
        exchange()
        protocol.send_text(b"at length")
        frames = exchange()
        protocol.send_text(TOKEN.encode())
        while not protocol.close_rcvd:
            frames += exchange()
    assert frames[0].data == LONG and "it carries" in protocol.close_rcvd.reason


def test_each_model_call_on_a_socket_counts_against_the_rate(gateway, heard):
    gate = gateway(agents=[{"name": "coder", "addresses": "127.0.0.0/8", "rate": "5/24h"}])
    with dial(gate, MODEL) as socket:
        answers = iter(lambda: ask(socket, json.dumps({"model": "m"})), None)
        assert any("is limited to 5 requests" in next(answers) for _ in range(11))
    assert heard


def test_a_message_is_judged_by_the_policy_in_force(gateway, heard):
    gate = gateway(rules=[SOCKETS])
    with dial(gate, CHAT) as first, dial(gate, CHAT) as second, dial(gate, CHAT) as third:
        gate.reload(rules=[SOCKETS | {"limits": {"request_body": 10}}])
        assert ask(first, "short") == "short" and "over" in ask(first, "rather too long")
        gate.reload(rules=[SOCKETS | {"action": "hold"}])
        assert "policy has changed" in ask(second, "held")
        gate.reload(rules=[SOCKETS], agents=[{"name": "another", "addresses": "127.0.0.9"}])
        assert "policy has changed" in ask(third, "removed")
    assert heard == ["short"]


def test_text_of_several_lines_is_not_taken_for_fields():
    assert strings_in(b"\n\x0a\n\x08hi(a(b(\n") == ["hi(a(b(\n"]
