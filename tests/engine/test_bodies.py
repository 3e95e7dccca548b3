import hashlib
import random
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.lab.gateway import read_reply
from tests.lab.network import until
from tests.lab.shop import API, NOTES, RULES, WWW


def test_a_body_that_declares_too_much_is_refused(shop):
    assert shop.curl(f"{WWW}/mebibytes?n=9").outcome == (403, "response_too_large")
    assert shop.curl(f"{WWW}/mebibytes?n=9", "-I").status == 200
    assert len(shop.curl(f"{WWW}/mebibytes?n=8").body) == 8 << 20


@pytest.mark.parametrize("version", ["--http1.1", "--http1.0"])
def test_at_the_cap_the_read_stops_and_the_client_sees_a_failure(shop, lab, version):
    reply = shop.curl("http://www.shop.com/mebibytes?n=4000&chunked=1", version)
    assert reply.exit in (18, 56) and len(reply.body) <= 8 << 20
    assert lab.streamed < 64 << 20


def test_a_body_that_ends_at_the_close_is_given_chunks(shop, lab):
    lab.routes["/whole"] = lambda visit: visit.hang_up(b"HTTP/1.0 200 OK\r\n\r\nall of it")
    lab.routes["/large"] = lambda visit: visit.hang_up(b"HTTP/1.0 200 OK\r\n\r\n" + bytes(9 << 20))
    whole = shop.curl(f"{WWW}/whole", "--http1.1")
    assert (whole.exit, whole.body, whole.headers["transfer-encoding"]) == (0, b"all of it", "chunked")
    assert shop.curl(f"{WWW}/large").exit != 0


@pytest.mark.parametrize(
    "head", [b"Content-Length: 9\r\n\r\nhalf", b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"]
)
def test_an_origin_that_vanishes_is_never_a_short_success(shop, lab, head):
    lab.routes["/"] = lambda visit: visit.hang_up(b"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n" + head)
    reply = shop.curl(WWW)
    assert reply.exit in (18, 56) or reply.outcome == (502, "origin")


def test_events_arrive_as_they_are_sent(shop, lab):
    heard = threading.Semaphore(0)

    def events():
        for number in range(3):
            yield b"data: %d\n\n" % number
            assert heard.acquire(timeout=20)

    lab.routes["/events"] = lambda visit: visit.stream(events(), {"Content-Type": "text/event-stream"})
    with shop.client() as client, client.stream("GET", f"{WWW}/events") as response:
        assert [(chunk, heard.release())[0] for chunk in response.iter_raw()] == [
            b"data: %d\n\n" % n for n in range(3)
        ]


def test_a_client_that_does_not_read_slows_the_origin(gateway, lab):
    with gateway().connect() as connection:
        connection.sendall(b"GET http://www.shop.com/mebibytes?n=1000 HTTP/1.1\r\n\r\n")
        until(lambda: (before := lab.streamed) and not time.sleep(0.5) and lab.streamed == before)
        assert lab.streamed < 64 << 20


def test_a_client_that_leaves_ends_the_origin_s_stream(shop, lab):
    ended = threading.Event()

    def wait_for_the_close(visit):
        visit.rfile.read(1)
        ended.set()

    lab.routes["/"] = wait_for_the_close
    with shop.connect() as connection:
        connection.sendall(b"GET http://www.shop.com/ HTTP/1.1\r\n\r\n")
        until(lambda: lab.seen)
    assert ended.wait(20)


def test_a_slow_origin_is_waited_for_up_to_its_own_timeout(gateway, lab):
    gate = gateway(timeouts={"client": "1s", "origin": "3s"})
    lab.routes["/slow"] = lambda visit: time.sleep(1.5) or visit.reply(200, b"worth it")
    lab.routes["/never"] = lambda visit: visit.rfile.read(1)
    assert gate.curl(f"{WWW}/slow").body == b"worth it"
    assert gate.curl(f"{WWW}/never").outcome == (504, "timeout")
    with gate.connect() as idle:
        idle.sendall(b"GET http://www.shop.com/ HT")
        assert idle.recv(1) == b""


@pytest.mark.parametrize("options", [[], ["-HTransfer-Encoding: chunked"]])
def test_a_large_upload_arrives_whole(shop, lab, tmp_path, options):
    data = random.Random(1).randbytes(5_000_001)
    (tmp_path / "upload").write_bytes(data)
    assert shop.curl(f"{API}/notes", "-T", tmp_path / "upload", *options).status == 200
    assert [hashlib.sha256(seen.body).digest() for seen in lab.seen] == [hashlib.sha256(data).digest()]


def test_an_origin_may_answer_before_the_upload_ends(shop, lab):
    def too_large(visit):
        visit.reply(413, b"no")
        time.sleep(5)
        visit.hang_up()

    too_large.leaves_body_unread = True
    lab.routes["/notes"] = too_large
    with shop.client() as client:
        assert client.put(f"{API}/notes", content=bytes(30 << 20)).status_code == 413


def test_request_bodies_have_a_limit_that_a_rule_may_raise(gateway, lab):
    roomy = NOTES | {"name": "roomy", "path": "/roomy", "limits": {"request_body": "2KB", "response_body": 1}}
    gate = gateway(limits={"request_body": "1KB"}, rules=[NOTES, roomy])
    for options in ([], ["-HTransfer-Encoding: chunked"]):
        assert gate.curl(f"{API}/notes", "-d", "x" * 1001, *options).outcome == (403, "request_too_large")
    assert not lab.seen

    reply = gate.curl(f"{API}/roomy", "-d", "x" * 1001)
    assert reply.outcome == (502, "response_withheld") and "status 200" in reply.message
    assert len(lab.writes) == 1


def test_a_write_with_no_rule_is_refused_before_its_body_is_read(shop, lab):
    head = b"POST http://www.shop.com/ HTTP/1.1\r\nContent-Length: 1000000\r\n"
    assert shop.raw(head + b"\r\n").outcome == (403, "write")
    assert shop.raw(head + b"Expect: 100-continue\r\n\r\n").outcome == (403, "write")
    with shop.client() as client:
        assert client.post(WWW, content=bytes(30 << 20)).headers["holdgate-reason"] == "write"
    assert not lab.connections


def test_a_body_that_never_ends_sends_nothing(shop, lab):
    with shop.connect() as connection, connection.makefile("rb") as answers:
        connection.sendall(
            b"PUT http://api.shop.com/notes HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
        )
        assert read_reply(answers).status == 100
        connection.sendall(b"half")
    until(lambda: shop.log("request")[-1]["reason"] == "client_gone")
    assert not lab.connections


def test_an_idle_gateway_gives_back_the_disk_that_bodies_took(gateway):
    def spools():
        with suppress(FileNotFoundError):
            files = [str(link.readlink()) for link in Path(f"/proc/{gate.process.pid}/fd").iterdir()]
            return [file for file in files if file.startswith(str(gate.state)) and "(deleted)" in file]

    gate, body = gateway(rules=RULES, prelude="import gc; gc.disable()"), bytes(900_000)
    with gate.client() as client:
        gate.approve(client.post(f"{API}/refunds", content=body).headers["holdgate-hold"])
        assert [client.post(API + path, content=body).text for path in ("/refunds", "/notes")] == ["ok", "ok"]
    until(lambda: spools() == [])


COUNTS_THE_INBOX = """
from proxy_addons.engine.peer import Peer
deliver = Peer.deliver
def counted(peer, event):
    deliver(peer, event)
    assert len(peer._inbox) < 1000
Peer.deliver = counted
"""


def test_tiny_chunks_are_not_kept_one_by_one(gateway, lab):
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    lab.routes["/"] = lambda visit: visit.wfile.write(head + b"1\r\na\r\n1\r\nb\r\n" * 20_000 + b"0\r\n\r\n")
    assert gateway(prelude=COUNTS_THE_INBOX).curl(WWW).body == b"ab" * 20_000
