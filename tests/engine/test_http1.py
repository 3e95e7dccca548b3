import pytest

from tests.lab.gateway import read_reply
from tests.lab.network import until
from tests.lab.shop import API, RULES, WWW

PUT = b"PUT http://api.shop.com/notes HTTP/1.1\r\n"
GET = b"GET http://www.shop.com/ HTTP/1.1\r\n"
CHUNKED = PUT + b"Transfer-Encoding: chunked\r\n\r\n"

MALFORMED = {
    "not HTTP": b"hello\r\n\r\n",
    "no host": b"GET / HTTP/1.1\r\n\r\n",
    "no colon": GET + b"Oops\r\n\r\n",
    "space before colon": PUT + b"Content-Length : 1\r\n\r\nx",
    "folded header": GET + b"A: b\r\n c: d\r\n\r\n",
    "bare CR": GET + b"A: b\rContent-Length: 1\r\n\r\n",
    "both lengths": PUT + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    "two lengths": PUT + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nxx",
    "signed length": PUT + b"Content-Length: +1\r\n\r\nx",
    "another coding": PUT + b"Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
    "bad chunk": CHUNKED + b"zz\r\nhello\r\n0\r\n\r\n",
    "long chunk": CHUNKED + b"1\r\nhello\r\n0\r\n\r\n",
    "endless chunk header": CHUNKED + b"1;" + b"x" * 300_000,
    "endless header": GET + b"A: " + b"x" * 300_000,
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_http_is_refused_and_nothing_is_sent(shop, lab, name):
    assert shop.raw(MALFORMED[name]).outcome == (403, "malformed")
    assert not lab.connections


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"SSH-2.0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nA: " + b"x" * 300_000,
        b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n",
    ],
    ids=range(5),
)
def test_an_unusable_answer_is_a_failure(shop, lab, answer):
    lab.routes["/"] = lambda visit: visit.hang_up(answer)
    assert shop.curl(WWW).outcome == (502, "origin")


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTrailer: S\r\n\r\n2\r\nok\r\n0\r\nS: 1\r\n\r\n",
    ],
    ids=["early hints", "trailers"],
)
def test_unusual_answers_do_not_hang_the_client(shop, lab, answer):
    lab.routes["/"] = lambda visit: visit.wfile.write(answer)
    with shop.client() as client:
        assert [client.get(WWW).text for _ in range(2)] == ["ok", "ok"]


def test_one_connection_serves_many_requests(shop, lab):
    with shop.client() as client:
        assert {client.get(f"{WWW}/redirect?to=/").text for _ in range(10)} == {"ok"}
        assert [client.head(WWW).status_code, client.post(WWW).status_code, client.get(WWW).text] == [
            200,
            403,
            "ok",
        ]
    assert len({seen.peer for seen in lab.seen if seen.path == "/"}) < 12


def test_the_origin_s_connection_is_reused(shop, lab):
    with shop.client() as client:
        assert {client.get(WWW).text for _ in range(20)} == {"ok"}
    assert len(lab.connections) == 1


def test_when_a_reused_connection_dies_a_read_is_repeated_and_a_write_is_not(shop, lab):
    def first_request_only(visit):
        if hasattr(visit, "used"):
            return visit.hang_up()
        visit.used = True
        return visit.reply()

    lab.routes["api.shop.com"] = first_request_only
    with shop.client() as client:
        assert [client.get(API).status_code for _ in range(2)] == [200, 200]
        write = client.post(f"{API}/notes", content=b"a=1")
    assert write.status_code == 502 and "may have taken effect" in write.text
    assert len(lab.writes) == 1


def test_each_pipelined_request_gets_its_own_verdict(shop, lab):
    refused = b"DELETE http://www.shop.com/ HTTP/1.1\r\n\r\n"
    with shop.connect() as connection, connection.makefile("rb") as answers:
        connection.sendall((GET + b"\r\n" + refused) * 3)
        assert [read_reply(answers).status for _ in range(6)] == [200, 403] * 3
    assert [seen.method for seen in lab.seen] == ["GET"] * 3


def test_a_refused_body_is_never_read_as_a_request(shop, lab):
    inner = GET + b"\r\n"
    with shop.connect() as connection, connection.makefile("rb") as answers:
        connection.sendall(
            b"POST http://www.shop.com/ HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(inner), inner)
        )
        assert read_reply(answers).status == 403
        assert answers.read() == b""
    assert not lab.connections


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\nConnection: close", b"HTTP/1.0 200 OK"])
def test_a_connection_that_the_origin_will_close_is_not_reused(shop, lab, head):
    def last_answer(visit):
        visit.wfile.write(head + b"\r\nContent-Type: image/png\r\nContent-Length: 2000000\r\n\r\n")
        visit.hang_up(bytes(2_000_000))
        visit.rfile.read(1)

    lab.routes["/last"] = last_answer
    with shop.client() as client:
        assert client.get(f"{API}/last").status_code == 200
        assert client.post(f"{API}/notes", content=b"a=1").status_code == 200
    assert [seen.body for seen in lab.writes] == [b"a=1"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (b"HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 204),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok", 200),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 1\r\n\r\nok", 502),
    ],
    ids=["chunked 204", "one length twice", "two lengths"],
)
def test_an_origin_s_slip_in_framing_passes_if_it_has_one_meaning(shop, lab, answer, status):
    lab.routes["/slip"] = lambda visit: visit.wfile.write(answer)
    with shop.client() as client:
        assert [client.get(f"{WWW}/slip").status_code, client.get(WWW).text] == [status, "ok"]


def test_a_connection_left_behind_serves_only_that_agent_s_reads(gateway, lab):
    gate = gateway(rules=RULES)
    for options in ((), (), ("--interface", "127.0.0.9"), ("-d", "a=1")):
        assert gate.curl("https://api.shop.com/notes", *options).status == 200
        until(lambda: gate.metric("holdgate_connections") == 0)
    first, again, other_agent, write = (seen.peer for seen in lab.seen)
    assert first == again and len({first, other_agent, write}) == 3
