"""Whatever breaks, nothing unapproved leaves and nothing acknowledged is lost."""

import gzip
import json
import os
import resource
import socket
import sqlite3
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest

from tests.lab.gateway import read_reply
from tests.lab.network import until
from tests.lab.shop import API, EXPORTS, NOTES, REFUNDS, RULES, WWW, held, refund, state

READ = b"GET http://www.shop.com/ HTTP/1.1\r\nHost: www.shop.com\r\n\r\n"


def post(path, body):
    return b"POST http://api.shop.com%s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (path, len(body), body)


@pytest.fixture
def crowd():
    """Opens many connections, and closes them at the end."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with ExitStack() as opened:
        yield lambda gate, count: [opened.enter_context(gate.connect()) for _ in range(count)]


def test_2000_open_connections_leave_room_for_more_and_are_all_let_go(gateway, crowd):
    gate = gateway()
    connections = crowd(gate, 2000)
    for connection in connections:
        connection.sendall(READ[:-2])
    until(lambda: gate.metric("holdgate_connections") == 2000)
    assert gate.curl(WWW).status == 200
    assert {gate.raw(b"\r\n", connection).status for connection in connections[::20]} == {200}
    for connection in connections:
        connection.close()
    until(lambda: gate.metric("holdgate_connections") == 0)


def test_reads_go_on_while_1000_clients_wait_on_drafts(gateway, lab, crowd):
    gate = gateway(rules=RULES, approvals={"wait": "10m"})
    waiting = crowd(gate, 1000)
    for number, connection in enumerate(waiting):
        connection.sendall(post(b"/refunds", b"%d" % number))
    assert gate.curl(WWW).status == 200
    until(lambda: gate.metric("holdgate_drafts", state="held") == 1000, 120)
    assert refund(gate).outcome == (403, "draft_limit")
    gate.approve(held(gate)[0])
    [sent] = until(lambda: lab.writes)
    assert gate.raw(b"", waiting[int(sent.body)]).body == b"ok"


def test_a_noisy_agent_does_not_make_another_wait_its_turn(gateway, crowd):
    gate = gateway(rules=RULES)
    for number, connection in enumerate(crowd(gate, 900)):
        connection.sendall(post(b"/refunds", b"%d" % number))
    assert refund(gate, 1, "--interface", "127.0.0.9").status == 428
    order = [entry["agent"] for entry in gate.log("request") if entry["verdict"] == "held"]
    assert order.count("127.0.0.1") < 900


def test_a_full_disk_refuses_writes_and_keeps_what_was_acknowledged(gateway, lab, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    prelude = f"""
import os, subprocess
os.unshare(os.CLONE_NEWNS)
subprocess.run("mount --make-rprivate / && mount -t tmpfs -o size=4m none {disk}", shell=True, check=True)
"""
    gate = gateway(
        rules=RULES, state=disk, prelude=prelude, env={"HOLDGATE_ADMIN_TOKEN": "a-token-of-16-or-more"}
    )
    hold, filler = refund(gate, 1).hold, f"/proc/{gate.process.pid}/root{disk}/filler"
    subprocess.run(["dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True)
    (tmp_path / "large").write_bytes(bytes(1 << 20))
    assert refund(gate, 2).outcome == (503, "store")
    assert gate.curl(f"{API}/notes", "-T", tmp_path / "large").outcome == (503, "store")
    assert gate.api("POST", f"/holds/{hold}/approve").status_code == 503
    assert (gate.curl(WWW).status, lab.writes, gate.log("bug")) == (200, [], [])
    os.remove(filler)  # noqa: PTH107
    assert held(gate) == [hold]
    assert gate.api("POST", f"/holds/{hold}/approve").is_success
    assert refund(gate, 1).status == 200
    assert [json.loads(seen.body) for seen in lab.writes] == [{"order": 1}]


def test_a_locked_database_refuses_writes_until_it_is_free(gateway, lab):
    gate = gateway(rules=RULES, prelude="import proxy_addons.store.database as it; it.PATIENCE = 1")
    hold = refund(gate, 1).hold
    with closing(sqlite3.connect(gate.state / "holdgate.db")) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        assert refund(gate, 2).outcome == gate.curl(f"{API}/notes", "-d", "a").outcome == (503, "store")
        assert (gate.curl(WWW).status, lab.writes, gate.log("bug")) == (200, [], [])
    gate.approve(hold)
    assert refund(gate, 1).status == 200 and len(lab.writes) == 1


def test_it_recovers_from_running_out_of_descriptors(gateway, lab, crowd):
    gate = gateway(rules=RULES)
    hold, inside = refund(gate, 1).hold, gate.connect()
    resource.prlimit(gate.process.pid, resource.RLIMIT_NOFILE, (100, 100))
    connections = crowd(gate, 200)
    assert connections[-1].recv(1) == b""
    assert gate.raw(READ, inside).status in (200, 502)
    for connection in connections:
        connection.close()
    until(lambda: gate.curl(WWW).status == 200)
    gate.approve(hold)
    assert refund(gate, 1).status == 200 and len(lab.writes) == 1


def test_every_request_meets_one_whole_policy_while_it_is_reloaded(gateway, lab):
    gate, done = gateway(rules=RULES), threading.Event()

    def keep_asking(_):
        with gate.client() as client:
            answers = set()
            while not done.is_set():
                answers.add(
                    tuple(client.post(API + path).status_code for path in ("/notes", "/refunds", "/exports"))
                )
            return answers

    with ThreadPoolExecutor(4) as pool:
        results = pool.map(keep_asking, range(4))
        try:
            for rules in [[EXPORTS, NOTES, REFUNDS], "not rules", RULES] * 4:
                gate.reload(rules=rules)
        finally:
            done.set()
    assert set.union(*results) == {(200, 428, 403)}
    assert {seen.path for seen in lab.writes} == {"/notes"} and len(held(gate)) == 1


@pytest.mark.parametrize(
    "said", [b"", READ[:20], b"CONNECT www.shop.com:443 HTTP/1.1\r\n\r\n\x16\x03\x01\x02"]
)
def test_a_client_that_falls_silent_is_dropped(gateway, lab, said):
    with gateway(timeouts={"client": "0.3s"}).connect() as connection:
        connection.sendall(said)
        while connection.recv(4096):
            pass
    assert not lab.connections


def test_a_client_that_breaks_tls_is_dropped(shop, lab):
    with shop.tunnel("www.shop.com:443", "www.shop.com") as secured:
        bare = socket.socket(fileno=os.dup(secured.fileno()))
    with bare, suppress(ConnectionResetError):
        bare.settimeout(30)
        bare.sendall(b"\x17\x03\x03\x00\x20" + bytes(32))
        while bare.recv(4096):
            pass
    assert not lab.connections


def test_a_tls_name_that_is_no_name_is_refused(shop, lab):
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    secured = trusting.wrap_socket(shop.tunnel("www.shop.com:443"), server_hostname=b"not a/name")
    assert shop.raw(b"GET / HTTP/1.1\r\nHost: www.shop.com\r\n\r\n", secured).status == 403
    assert not lab.connections


def test_requests_pipelined_behind_a_hold_get_their_own_verdicts(gateway, lab):
    gate = gateway(rules=RULES)
    with gate.connect() as connection, connection.makefile("rb") as answers:
        connection.sendall(post(b"/refunds", b"1") + post(b"/refunds", b"2") + READ)
        assert [read_reply(answers).status for _ in range(3)] == [428, 428, 200]
    assert (len(held(gate)), lab.writes) == (2, [])


SMALL_REFUNDS = {"name": "small", "host": "api.shop.com", "amount": {"max": 20}, "action": "allow"}
AMOUNT = b'{"amount": 1, "note": '
BOMBS = {
    "compressed": (
        f"{API}/refunds",
        lambda: gzip.compress(AMOUNT) + gzip.compress(b" " * (50 << 20)) * 40,
        "gzip",
    ),
    "nothing, thrice": (
        f"{API}/refunds",
        lambda: gzip.compress(gzip.compress(gzip.compress(b"") * 50_000) * 1000),
        "gzip, gzip, gzip",
    ),
    "wide JSON": (f"{API}/refunds", lambda: gzip.compress(AMOUNT + b"[" + b"[]," * 10**7 + b"1]}"), "gzip"),
    "deep JSON": (f"{API}/refunds", lambda: AMOUNT + b"[" * 500_000 + b"]" * 500_000 + b"}", "identity"),
    "deep GraphQL": (
        "https://api.github.com/graphql",
        lambda: json.dumps({"query": "{a" * 20_000 + "}" * 20_000}).encode(),
        "identity",
    ),
}


@pytest.mark.parametrize(("url", "body", "coding"), BOMBS.values(), ids=BOMBS)
def test_a_bomb_is_stopped_under_a_memory_cap(gateway, lab, url, body, coding):
    gate = gateway(rules=[SMALL_REFUNDS])
    resource.prlimit(gate.process.pid, resource.RLIMIT_DATA, (600 << 20,) * 2)
    with gate.client(headers={"Content-Type": "application/json", "Content-Encoding": coding}) as client:
        assert client.post(url, content=body()).status_code in (403, 428)
    assert (gate.curl(WWW).status, lab.writes) == (200, [])


LOSES_THE_FIRST_CLAIM_S_REPLY = """
import sqlalchemy as sa
commit, replies = sa.Connection.commit, [sa.exc.OperationalError("", None, OSError("reset"))]
def unanswered(connection):
    claims = connection.scalar(sa.text("SELECT count(*) FROM drafts WHERE state = 'sending'"))
    commit(connection)
    if claims and replies:
        raise replies.pop()
sa.Connection.commit = unanswered
"""


@pytest.mark.parametrize("replayable", [True, False])
def test_a_claim_whose_commit_goes_unanswered_fails_and_can_be_asked_for_again(gateway, lab, replayable):
    gate = gateway(rules=[REFUNDS | {"replayable": replayable}], prelude=LOSES_THE_FIRST_CLAIM_S_REPLY)
    hold = refund(gate).hold
    gate.approve(hold)
    assert replayable or refund(gate).outcome == (503, "store")
    until(lambda: state(gate, hold) == "failed")
    assert not lab.connections
    gate.approve(refund(gate).hold)
    assert (refund(gate).status, len(lab.writes), gate.log("bug")) == (200, 1, [])
