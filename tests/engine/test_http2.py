import json
import signal
import ssl
import threading
from contextlib import suppress

import pytest
from h2.errors import ErrorCodes
from h2.settings import SettingCodes
from hyperframe.frame import ContinuationFrame, GoAwayFrame, HeadersFrame, SettingsFrame

from proxy_addons.engine.budgets import OVERDRAFT
from proxy_addons.engine.http2 import MOST_RESETS
from proxy_addons.engine.http2_protocol import Protocol
from tests.lab import http2
from tests.lab.gateway import Gateway
from tests.lab.http2 import HOST, Client
from tests.lab.network import until
from tests.lab.shop import API, RULES, WWW, held

KEY = "the-shop-s-real-key"
TWO = {"name": "two", "host": HOST, "methods": "POST", "action": "allow"}
VERSIONS = ["--http1.1", "--http2"]


@pytest.fixture(scope="module")
def origin(hosts):
    return http2.Origin(hosts.certificates)


@pytest.fixture
def two(origin, lab):
    origin.reset()
    lab.names.records[HOST] = [http2.ADDRESS]
    return origin


@pytest.fixture(scope="module")
def running(hosts, tmp_path_factory):
    secrets = [{"name": "shop", "env": "KEY", "hosts": [HOST, "api.shop.com"]}]
    folder = tmp_path_factory.mktemp("http2")
    gate = Gateway(hosts, folder, rules=[*RULES, TWO], secrets=secrets, env={"KEY": KEY})
    yield gate.start()
    gate.crash()


@pytest.fixture
def gate(running, lab):
    yield running
    assert not running.log("bug")


@pytest.mark.parametrize("version", VERSIONS)
def test_either_client_reaches_an_origin_that_speaks_only_http2(gate, two, version, tmp_path):
    (tmp_path / "body").write_bytes(body := b"text " * 200_000)
    assert gate.curl(f"https://{HOST}/a?b", version, "--data-binary", f"@{tmp_path}/body").body == b"ok"
    [seen] = two.seen
    assert (seen.headers[":authority"], seen.headers[":path"], seen.body) == (HOST, "/a?b", body)


def test_each_stream_has_its_own_verdict(gate, lab):
    client = Client(gate, "api.shop.com")
    streams = [
        client.start("/"),
        client.start("/exports"),
        client.start("/notes", "POST", b"note"),
        client.start("/", authority="www.other.com"),
        client.start("/", headers=[("host", "www.other.com")]),
    ]
    outcomes = [(200, None), (403, "rule"), (200, None), (403, "host_mismatch"), (403, "host_mismatch")]
    assert [client.answer(number).outcome for number in streams] == outcomes
    assert sorted((seen.path, seen.body) for seen in lab.seen) == [("/", b""), ("/notes", b"note")]


@pytest.mark.parametrize(
    "request_",
    [
        {"path": "/ HTTP/1.1\r\nHost: api.shop.com\r\n\r\nPOST /refunds"},
        {"path": "https://www.other.com/"},
        {"method": "GET /refunds HTTP/1.1\r\nX:"},
        {"method": "CONNECT"},
        {"headers": [("x", "1\r\n\r\nPOST /refunds HTTP/1.1")]},
        {"headers": [("x: y", "1")]},
        {"headers": [("transfer-encoding", "chunked")]},
        {"headers": [(":path", "/refunds")]},
        {"headers": [("upgrade", "websocket")]},
    ],
    ids=repr,
)
def test_what_would_be_another_request_in_http1_is_refused(gate, lab, request_):
    client = Client(gate, "api.shop.com")
    assert client.ask(**request_).outcome == (403, "malformed") and not lab.connections
    assert client.ask("/").body == b"ok"


def test_a_body_without_a_length_is_framed_for_http1(gate, lab):
    hidden = b"POST /refunds HTTP/1.1\r\nHost: api.shop.com\r\n\r\n"
    client = Client(gate, "api.shop.com")
    assert client.ask("/", body=hidden).outcome == (403, "write")
    client.ask("/notes", "POST", hidden, headers=[("cookie", "a=1"), ("cookie", "b=2")])
    assert [(seen.path, seen.body, seen.headers["cookie"]) for seen in lab.seen] == [
        ("/notes", hidden, "a=1; b=2")
    ]


def test_streams_share_one_connection_to_the_origin_but_agents_do_not(gate, two):
    client = Client(gate, HOST)
    assert {client.answer(number).body for number in [client.start() for _ in range(30)]} == {b"ok"}
    assert len(two.visits) == 1
    client.socket.close()
    gate.curl(f"https://{HOST}/", "--http2", "--interface", "127.0.0.9")
    assert len(two.visits) == 2


def test_a_stream_that_is_not_read_holds_back_its_origin_and_no_neighbour(gate, lab):
    client = Client(gate, "www.shop.com")
    client.stalled.add(stalled := client.start("/mebibytes?n=200"))
    assert len(client.ask("/mebibytes?n=2").body) == 2 << 20
    assert len(client.streams[stalled].body) <= 65_535 and lab.streamed < 40 << 20


def test_an_origin_gets_credit_only_for_what_the_client_has_taken(gate, two):
    sent = []

    def flood(visit, number):
        visit.h2.send_headers(number, [(":status", "200"), ("content-type", "image/png")])
        visit.socket.settimeout(1)
        with suppress(TimeoutError):
            while sum(sent) < 100 << 20:
                while room := min(visit.h2.local_flow_control_window(number), 16_384):
                    visit.h2.send_data(number, bytes(room))
                    sent.append(room)
                visit.flush()
                visit.step()
        done.set()

    two.route, done, client = flood, threading.Event(), Client(gate, HOST)
    client.stalled.add(client.start())
    assert done.wait(60) and sum(sent) < 8 << 20


def test_a_held_stream_does_not_stall_its_neighbours(gateway, lab):
    gate = gateway(rules=RULES, approvals={"wait": 60})
    client = Client(gate, "api.shop.com")
    waiting = client.start("/refunds", "POST", b"order=1")
    assert client.ask("/").body == b"ok" and not lab.writes
    gate.approve(*until(lambda: held(gate)))
    assert client.answer(waiting).outcome == (200, None)
    assert [seen.body for seen in lab.writes] == [b"order=1"]


def test_trailers_and_early_hints_pass_with_secrets_masked(gate, two):
    def answer(visit, number):
        visit.h2.send_headers(number, [(":status", "103"), ("link", f"</{KEY}>")])
        visit.reply(
            number, headers=[("content-length", "2")], trailers=[("x-key", KEY), ("holdgate-hold", "1")]
        )

    two.route, masked = answer, "*" * len(KEY)
    trailers = [("content-digest", "sha-256=:AA==:"), ("x-http-method-override", "DELETE")]
    got = Client(gate, HOST).ask("/", "POST", b"body", trailers)
    assert (got.interim, got.trailers) == ([{":status": "103", "link": f"</{masked}>"}], {"x-key": masked})
    assert two.seen[0].trailers == {"content-digest": "sha-256=:AA==:"}


def test_trailers_and_early_hints_pass_over_http1(gate, lab):
    hints = f"HTTP/1.1 103 Early Hints\r\nLink: </{KEY}>\r\n\r\n"
    rest = f"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nSum: {KEY}\r\n\r\n"
    lab.routes["/"] = lambda visit: visit.wfile.write((hints + rest).encode())
    with gate.tunnel("api.shop.com:443", "api.shop.com") as tunnel:
        tunnel.sendall(b"GET / HTTP/1.1\r\nHost: api.shop.com\r\nConnection: close\r\n\r\n")
        got, masked = tunnel.makefile("rb").read().decode(), "*" * len(KEY)
    assert got.startswith("HTTP/1.1 103") and f"</{masked}>" in got
    assert got.endswith(f"ok\r\n0\r\nSum: {masked}\r\n\r\n")


def test_a_key_in_a_request_s_trailers_is_refused(gate, lab):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    got = Client(gate, "api.shop.com").ask("/notes", "POST", b"a", [("x-checksum", token)])
    assert got.outcome == (403, "secret") and not lab.seen


def go_away(visit, last):
    visit.socket.sendall(GoAwayFrame(0, last_stream_id=last).serialize())


@pytest.mark.parametrize(
    "decline",
    [
        lambda visit, _: go_away(visit, 0),
        lambda visit, n: (visit.h2.reset_stream(n, ErrorCodes.REFUSED_STREAM), visit.flush()),
    ],
    ids=["goaway", "refused stream"],
)
def test_a_write_that_the_origin_did_not_process_is_sent_again(gate, two, decline):
    two.route = lambda visit, number: decline(visit, number) if len(two.seen) == 1 else visit.reply(number)
    assert Client(gate, HOST).ask("/", "POST", b"once").body == b"ok"
    assert [seen.body for seen in two.seen] == [b"once"] * 2


def test_streams_that_a_goodbye_leaves_out_share_the_next_connection(gate, two):
    def answer(visit, number):
        if visit is not two.visits[0]:
            visit.reply(number)
        elif len(two.seen) == 20:
            go_away(visit, 0)

    two.route, client = answer, Client(gate, HOST)
    assert {client.answer(number).body for number in [client.start() for _ in range(20)]} == {b"ok"}
    assert len(two.visits) == 2


@pytest.mark.parametrize(
    "fail",
    [
        lambda visit, n: (go_away(visit, n), visit.socket.close()),
        lambda visit, n: (visit.h2.reset_stream(n), visit.flush()),
    ],
    ids=["goaway", "reset"],
)
def test_a_write_that_it_may_have_processed_is_not(gate, two, fail):
    client = Client(gate, HOST)
    client.ask("/")
    two.route = fail
    got = client.ask("/", "POST", b"once")
    assert got.outcome == (502, "origin") and "may have taken effect" in json.loads(got.body)["message"]
    assert [seen.body for seen in two.seen] == [b"", b"once"]


def test_an_answer_may_follow_the_origin_s_goodbye(gate, two):
    two.route = lambda visit, number: (go_away(visit, number), visit.reply(number))
    client = Client(gate, HOST)
    assert [client.ask("/", "POST", b"x").body for _ in range(2)] == [b"ok"] * 2
    assert len(two.visits) == len(two.seen) == 2


@pytest.mark.parametrize("version", VERSIONS)
def test_an_answer_that_is_cut_is_not_a_success(gate, two, version):
    def cut(visit, number):
        visit.h2.send_headers(number, [(":status", "200"), ("content-length", "5")], end_stream=True)
        visit.flush()

    two.route = cut
    reply = gate.curl(f"https://{HOST}/", version)
    assert reply.exit != 0 or reply.status == 502


def test_a_flood_of_resets_ends_the_connection(gate, lab):
    client = Client(gate, "www.shop.com")
    head = [(":method", "POST"), (":scheme", "https"), (":authority", client.host), (":path", "/")]
    for number in range(1, 2 * (MOST_RESETS + 1), 2):
        client.h2.send_headers(number, head)
        client.h2.reset_stream(number)
    client.flush()
    with suppress(EOFError, OSError):
        while client.goodbye is None:
            client.step()
    assert client.goodbye == ErrorCodes.ENHANCE_YOUR_CALM and gate.curl(WWW).status == 200


def test_streams_count_against_the_agent_s_connections(gateway, lab):
    gate = gateway(rules=RULES, approvals={"wait": 60}, budgets={"connections": 10})
    client = Client(gate, "api.shop.com")
    for order in range(12):
        client.start("/refunds", "POST", b"order=%d" % order)
    assert client.answer(until(client.step)[0]).outcome == (429, "budget")
    assert gate.curl(API, "--interface", "127.0.0.9").status == 200


def test_a_stop_lets_open_streams_finish(gateway, lab):
    release = threading.Event()
    lab.routes["/slow"] = lambda visit: (release.wait(30), visit.reply(200, b"late"))
    gate = gateway()
    slow = []
    thread = threading.Thread(target=lambda: slow.append(gate.curl(f"{WWW}/slow", "--http2")))
    thread.start()
    idle = Client(gate, "www.shop.com")
    until(lambda: lab.seen)
    gate.signal(signal.SIGTERM)
    while idle.goodbye is None:
        idle.step()
    release.set()
    thread.join()
    gate.process.join()
    assert (idle.goodbye, slow[0].body, gate.process.exitcode) == (0, b"late", 0)


def started(client):
    stream = client.streams[client.start()]
    while not (stream.headers or stream.reset):
        client.step()
    return stream


def test_answers_that_wait_for_credit_count_as_memory(gateway, lab):
    lab.routes["/"] = lambda visit: visit.reply(200, bytes(15_000), {"Content-Type": "image/png"})
    gate = gateway(budgets={"memory": "1MiB"})
    client = Client(gate, "www.shop.com")
    client.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 0})
    streams = [started(client) for _ in range(80)]
    assert (streams[0].outcome, streams[-1].outcome) == ((200, None), (429, "budget"))


def test_streams_far_past_the_budget_are_not_even_answered(gateway, lab):
    gate = gateway(budgets={"connections": 10})
    client = Client(gate, "www.shop.com")
    client.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 0})
    assert [started(client) for _ in range(20 + OVERDRAFT)][-1].reset == ErrorCodes.REFUSED_STREAM


def test_a_peer_s_settings_do_not_size_the_gateway_s_tables():
    protocol = Protocol(client_side=False)
    wishes = dict.fromkeys(range(100, 200), 1) | {SettingCodes.HEADER_TABLE_SIZE: 1 << 31}
    protocol.receive_data(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + SettingsFrame(0, wishes).serialize())
    assert protocol.encoder.header_table_size == 4096 and len(protocol.remote_settings) < 10


def test_a_head_without_end_closes_the_connection(gate, lab):
    client = Client(gate, "www.shop.com")
    piece = bytes(16_000)
    frames = [HeadersFrame(1, piece), *[ContinuationFrame(1, piece)] * 12]
    with suppress(ConnectionError, ssl.SSLError):
        client.socket.sendall(b"".join(frame.serialize() for frame in frames))
        while client.socket.recv(4096):  # or it times out
            pass
    assert not lab.connections
