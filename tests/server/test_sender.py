"""Approved drafts, when an origin is silent, the gateway is stopping, or the store is under strain."""

import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.lab.gateway import read_reply
from tests.lab.network import until
from tests.lab.shop import RULES, WWW, refund

EVERYWHERE = [{"name": "all", "host": "*.com", "methods": "POST", "action": "hold"}]


@pytest.fixture
def silence(lab):
    ended = threading.Event()
    lab.routes["/silent"] = lambda visit: ended.wait(60) and visit.reply()
    yield ended
    ended.set()


def approved(gate, url, *options):
    hold = gate.curl(url, "-d", "a=1", *options).hold
    assert gate.api("POST", f"/holds/{hold}/approve", json={}).is_success
    return hold


def test_a_silent_origin_holds_up_only_its_own_drafts_of_that_agent(gateway, lab, silence):
    gate = gateway(rules=EVERYWHERE, budgets={"sends": 4})
    for url in ("a.com/silent?1", "a.com/silent?2", "a.com/3", "a.com.com/4"):
        approved(gate, f"https://{url}")
    until(lambda: gate.log("draft"))
    assert sorted(seen.path for seen in lab.writes) == ["/4", "/silent?1"]

    for url in ("b.com/silent", "c.com/silent", "d.com/silent", "e.com/5"):
        approved(gate, f"https://{url}")
    approved(gate, "https://a.com/6", "--interface", "127.0.0.3")
    until(lambda: len(gate.log("draft")) == 2 and len(lab.writes) == 6)
    assert "/5" not in [seen.path for seen in lab.writes]

    silence.set()
    until(lambda: gate.metric("holdgate_draft_sends_total", state="sent") == 9)
    assert len(lab.writes) == 9


def test_no_send_starts_after_sigterm(gateway, lab, silence):
    gate, streaming = gateway(rules=EVERYWHERE, budgets={"sends": 4}), threading.Event()
    lab.routes["/stream"] = lambda visit: streaming.wait(60) and visit.reply()
    approved(gate, "https://a.com/silent")
    approved(gate, "https://a.com/next")
    with ThreadPoolExecutor() as pool:
        stream = pool.submit(gate.curl, f"{WWW}/stream")
        until(lambda: len(lab.seen) == 2)
        gate.signal(signal.SIGTERM)
        until(lambda: gate.log("draining"))
        silence.set()
        until(lambda: gate.log("draft"))
        time.sleep(0.6)  # long enough for the sender to look again
        assert len(lab.writes) == 1
        streaming.set()
        assert stream.result().status == 200
    gate.process.join()

    assert gate.start().curl("https://a.com/next", "-d", "a=1").status == 200
    assert [seen.path for seen in lab.writes] == ["/silent", "/next"]


def test_writes_do_not_depend_on_the_default_isolation_level(gateway, postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        name = url.rpartition("/")[2]
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    gates = [
        gateway(rules=RULES, env={"HOLDGATE_DATABASE_URL": url, "HOLDGATE_STORE_KEY": "k" * 16}) for _ in "ab"
    ]
    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(lambda order: refund(gates[order % 2], order).status, range(60))) == {428}


def test_a_hold_that_cannot_be_stored_leaves_nothing_behind(gateway, tmp_path):
    fails_late = """
import proxy_addons.store.cipher as it
seal = it.Cipher.seal
def failing(self, place, data):
    if place.endswith(" 40"):
        raise it.StoreUnavailable("full")
    return seal(self, place, data)
it.Cipher.seal = failing
"""
    gate = gateway(rules=EVERYWHERE, prelude=fails_late)
    (tmp_path / "body").write_bytes(bytes(4 << 20))
    assert gate.curl("https://a.com/", "--data-binary", f"@{tmp_path}/body").outcome == (503, "store")
    with closing(sqlite3.connect(gate.state / "holdgate.db")) as database:
        assert database.execute("SELECT count(*) FROM chunks").fetchone() == (0,)


def test_a_full_disk_shows_in_the_metric_and_model_calls_go_on(gateway, lab, tmp_path):
    small_disk = f"""
import os, subprocess
os.unshare(os.CLONE_NEWNS)
subprocess.run("mount --make-rprivate / && mount -t tmpfs -o size=8m none {tmp_path}", shell=True, check=True)
"""
    gate = gateway(state=tmp_path, rules=RULES, prelude=small_disk)
    filler = Path(f"/proc/{gate.process.pid}/root{tmp_path}/filler")
    assert gate.metric("holdgate_store_up") == 1
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(8 << 20))

    assert (gate.metric("holdgate_store_up"), gate.metric("holdgate_state_free_bytes")) == (0, 0)
    assert refund(gate).outcome == (503, "store")
    with gate.client() as client:
        chat = {"model": "m", "messages": [{"role": "user", "content": "word " * 200_000}]}
        assert client.post("https://api.openai.com/v1/chat/completions", json=chat).text == "ok"
    filler.unlink()
    assert (gate.metric("holdgate_store_up"), refund(gate).status) == (1, 428)


def test_a_client_that_waits_on_an_unsent_draft_is_told_of_the_stop(gateway, lab, silence):
    gate = gateway(rules=EVERYWHERE, budgets={"sends": 1})
    approved(gate, "https://a.com/silent")
    request = b"POST http://a.com/next HTTP/1.1\r\nContent-Length: 3\r\n\r\na=1"
    hold = gate.raw(request).hold
    gate.approve(hold)
    with gate.connect() as waiter:
        waiter.sendall(request)
        assert gate.curl(WWW).status == 200  # by now the gateway has the request
        gate.signal(signal.SIGTERM)
        assert "stays approved" in read_reply(waiter.makefile("rb")).message
    assert [seen.path for seen in lab.writes] == ["/silent"]


def test_a_draft_that_finds_no_room_is_sent_later(gateway, lab, silence):
    gate = gateway(rules=EVERYWHERE, budgets={"connections": 2})
    for host in "abc":
        approved(gate, f"https://{host}.com/silent")
    until(lambda: gate.metric("holdgate_draft_sends_total", state="approved"))
    silence.set()
    until(lambda: gate.metric("holdgate_draft_sends_total", state="sent") == 3)
    assert sorted(seen.host for seen in lab.writes) == ["a.com", "b.com", "c.com"]
