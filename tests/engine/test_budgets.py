"""One agent at its budgets, and another beside it."""

import random
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mitmproxy.proxy.layers.http._http1 import ReceiveBuffer

from proxy_addons.engine import turns
from proxy_addons.engine.budgets import Shares
from proxy_addons.engine.http1 import _Chunks
from proxy_addons.engine.spool import Spool
from proxy_addons.policy.network import Budgets
from tests.lab.gateway import read_reply
from tests.lab.network import until
from tests.lab.shop import WWW

OTHER = ("--interface", "127.0.0.3")
UPLOADS = [{"name": "uploads", "host": "files.shop.com", "action": "allow"}]
UPLOAD = b"POST http://files.shop.com/ HTTP/1.1\r\nContent-Length: %d\r\n\r\n"
SILENT = b"GET http://silent.com/ HTTP/1.1\r\n\r\n"


@pytest.fixture
def sockets():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def silence(lab):
    ended = threading.Event()
    lab.routes["silent.com"] = lambda visit: ended.wait(60) and visit.reply()
    yield ended
    ended.set()


def spools(gate):
    files = []
    for link in Path(f"/proc/{gate.process.pid}/fd").iterdir():
        with suppress(OSError):
            if (path := str(link.readlink())).startswith(str(gate.state)) and path.endswith("(deleted)"):
                files.append(link)
    return files


def test_idle_sockets_at_the_descriptor_limit_lock_nobody_out(gateway, sockets):
    gate = gateway(prelude="import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (300, 300))")
    for _ in range(400):
        sockets.enter_context(gate.connect())

    assert gate.curl(WWW, *OTHER).body == b"ok"
    assert gate.admin("/healthz").is_success
    until(lambda: gate.curl(WWW).body == b"ok")  # its own idle sockets make way
    assert gate.metric("holdgate_over_budget_total", budget="connections") > 250
    assert gate.log("bug") == []


def test_busy_connections_count_against_the_agent_and_not_its_address(gateway, lab, sockets, silence):
    agents = [{"name": name, "password_env": "PASSWORD"} for name in ("one", "two")]
    gate = gateway(agents=agents, env={"PASSWORD": "pw"}, budgets={"connections": 8})
    for count in range(1, 5):
        login = b"\r\nProxy-Authorization: Basic b25lOnB3\r\n\r\n"
        sockets.enter_context(gate.connect()).sendall(SILENT.replace(b"\r\n\r\n", login))
        until(lambda count=count: len(lab.seen) == count)

    refused = gate.curl(WWW, "-U", "one:pw")
    assert refused.outcome == (429, "budget")
    assert "budgets.connections" in refused.message
    assert gate.curl(WWW, "-U", "two:pw").body == b"ok"
    silence.set()
    until(lambda: gate.curl(WWW, "-U", "one:pw").body == b"ok")
    assert {gate.curl(f"https://site{n}.com/", "-U", "two:pw").body for n in range(10)} == {b"ok"}


def test_answers_in_transit_count_as_memory(gateway, lab, sockets, silence):
    gate = gateway(budgets={"memory": "2MiB"})
    for _ in range(12):
        sockets.enter_context(gate.connect()).sendall(SILENT)
    until(lambda: gate.metric("holdgate_over_budget_total", budget="memory"))

    assert "budgets.memory" in gate.curl(WWW).message
    assert gate.curl(WWW, *OTHER).body == b"ok"
    sockets.close()
    until(lambda: gate.curl(WWW).body == b"ok")


def test_spools_are_encrypted_limited_and_given_back(gateway, lab, sockets):
    gate = gateway(rules=UPLOADS, budgets={"spool": "3MB"})
    body = b"confidential " * 160_000
    first = sockets.enter_context(gate.connect())
    first.sendall(UPLOAD % len(body) + body[:-1])
    [spool] = until(lambda: [file for file in spools(gate) if file.stat().st_size > 2_000_000])
    assert b"confidential" not in spool.read_bytes()

    refused = gate.raw(UPLOAD % len(body) + body)
    assert refused.outcome == (429, "budget")
    assert "budgets.spool" in refused.message

    first.sendall(body[-1:])
    assert read_reply(first.makefile("rb")).body == b"ok"
    until(lambda: spools(gate) == [])  # though the connection is still open
    assert gate.raw(UPLOAD % len(body) + body).body == b"ok"
    assert [seen.body for seen in lab.writes] == [body, body]


def test_a_body_that_the_disk_cannot_take_whole_stays_in_memory(gateway, lab):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))"
    gate = gateway(rules=UPLOADS, budgets={"memory": "16MiB"}, prelude=limit)
    body = b"".join(b"%7d " % n for n in range(300_000))

    assert gate.raw(UPLOAD % len(body) + body).body == b"ok"
    assert gate.raw(UPLOAD % 12_000_000 + bytes(12_000_000)).outcome == (503, "store")
    assert [seen.body for seen in lab.writes] == [body]


@given(
    st.lists(st.tuples(st.binary(min_size=1, max_size=40), st.sampled_from([b"", b";a=b", b" "]))),
    st.integers(1, 200),
)
def test_runs_of_chunks_are_read_as_they_were_sent(chunks, step):
    framed = b"".join(b"%x%s\r\n%s\r\n" % (len(data), extra, data) for data, extra in chunks) + b"0\r\n\r\n"
    reader, buffer, events = _Chunks(), ReceiveBuffer(), []
    for start in range(0, len(framed), step):
        buffer += framed[start : start + step]
        while buffer and (event := reader(buffer)):
            events.append(event)

    assert b"".join(event.data for event in events[:-1]) == b"".join(data for data, _ in chunks)
    assert type(events[-1]).__name__ == "EndOfMessage"


@given(st.integers(0, 700_000), st.integers(0, 700_000), st.integers(0, 200_000))
def test_a_spool_reads_from_anywhere(tmp_path_factory, size, offset, length):
    body, spool = (
        random.Random(1).randbytes(size),
        Spool(Shares(Budgets, tmp_path_factory.getbasetemp()).of("a")),
    )
    for start in range(0, size, 50_001):
        spool.write(body[start : start + 50_001])
    file = spool.open()
    file.seek(offset)

    assert file.read(length) == body[offset : offset + length]
    assert b"".join(spool.chunks()) == body


def test_turns_are_long_only_for_an_agent_that_has_been_alone(monkeypatch):
    rounds, slices = turns.Rounds(), []
    for now, agent in [(0, "a"), (1, "a"), (2, "b"), (3, "a"), (62, "a"), (64, "a"), (65, "b")]:
        monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda now=now: now))
        slices.append(rounds.slice_for(agent))
    long, short = turns.SLICE_ALONE, turns.SLICE
    assert slices == [long, long, short, short, short, long, short]
