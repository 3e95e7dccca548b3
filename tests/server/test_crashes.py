"""kill -9 in each state, on one gateway and on replicas."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from proxy_addons.engine.authority import generate
from tests.lab.network import until
from tests.lab.shop import API, RULES, WWW, refund, state
from tests.screens.samples import PLANTED

NEVER_SENDS = "from proxy_addons.approvals.sending import Sending; Sending.claim_next = lambda self: None"


@pytest.fixture
def replicas(gateway, postgres, tmp_path):
    (tmp_path / "ca.pem").write_bytes(generate())
    env = {
        "HOLDGATE_DATABASE_URL": postgres.new_database(),
        "HOLDGATE_STORE_KEY": "the replicas' store key",
        "HOLDGATE_ADMIN_TOKEN": "the-replicas-admin-token",
        "HOLDGATE_CA_FILE": str(tmp_path / "ca.pem"),
    }
    return lambda count, **policy: [gateway(env=env, **{"rules": RULES} | policy) for _ in range(count)]


def orders(lab):
    return Counter(json.loads(seen.body)["order"] for seen in lab.writes)


def test_every_state_survives_kill_9(gateway, lab):
    release = threading.Event()
    lab.routes["/refunds"] = lambda visit: (
        release.wait(60) if b"sending" in visit.body else visit.reply(201, b"done")
    )
    gate = gateway(rules=RULES)
    holds = {name: refund(gate, name).hold for name in ("held", "approved", "sending", "sent", "denied")}
    gate.cli("deny", holds["denied"])
    gate.approve(holds["sent"])
    gate.approve(holds["sending"])
    until(lambda: len(lab.writes) == 2 and state(gate, holds["sent"]) == "sent")
    gate.crash()
    release.set()

    gate = gateway(rules=RULES, state=gate.state, prelude=NEVER_SENDS)
    gate.approve(holds["approved"])
    gate.crash()

    gate = gateway(rules=RULES, state=gate.state)
    assert {name: refund(gate, name).outcome for name in holds} == {
        "held": (428, "held"),
        "approved": (201, None),
        "sending": (403, "outcome_unknown"),
        "sent": (201, None),
        "denied": (403, "denied"),
    }
    assert orders(lab) == {"approved": 1, "sending": 1, "sent": 1}
    assert gate.metric("holdgate_drafts", state="unknown") == 1
    assert gate.cli("resolve", holds["sending"][:6], "--not-sent").returncode == 0
    assert refund(gate, "sending").status == 428 and gate.cli("audit", "verify").returncode == 0


def test_a_draft_held_approved_and_retried_on_three_replicas_is_sent_once(replicas, lab):
    first, second, third = replicas(3, rules=[*RULES[:1], RULES[1] | {"rate": "1/hour"}])
    second.approve(refund(first, 1).hold, "--uses", "1")
    assert refund(third, 1).status == 200
    assert [refund(gate, order).status for gate, order in ((first, 2), (third, 3))] == [200, 428]
    assert orders(lab) == {1: 1, 2: 1}
    assert [gate.curl(f"{API}/notes", "-d", gate.admin_url).status for gate in (first, second)] == [200, 428]
    assert first.ca.read_bytes() == third.ca.read_bytes() and third.cli("audit", "verify").returncode == 0


def test_a_mark_made_on_one_replica_holds_writes_on_another(replicas, lab):
    first, second = replicas(2)
    lab.routes["/ticket"] = lambda visit: visit.reply(200, PLANTED.encode())
    assert first.curl(f"{WWW}/ticket").headers["holdgate-flag"] == "injection"
    assert second.curl(f"{API}/notes", "-d", "a=1").outcome == (428, "held")


def test_killing_one_of_two_replicas_mid_run_loses_and_doubles_nothing(replicas, lab):
    doomed, survivor = replicas(2)
    release = threading.Event()
    lab.routes["/refunds"] = lambda visit: (release.wait(60), visit.reply(201))
    with ThreadPoolExecutor(4) as pool:
        holds = list(pool.map(lambda order: refund((doomed, survivor)[order % 2], order).hold, range(40)))
    for hold in holds:
        assert doomed.api("POST", f"/holds/{hold}/approve").is_success
    until(lambda: len(lab.writes) == 32)  # as many as two senders take at once
    doomed.crash()
    release.set()

    def settled():
        return all(draft["state"] == "unknown" for draft in survivor.api("GET", "/holds").json()["items"])

    until(settled)
    assert Counter(state(survivor, hold) for hold in holds) == {"sent": 24, "unknown": 16}
    assert Counter(refund(survivor, order).status for order in range(40)) == {201: 24, 403: 16}
    assert orders(lab) == dict.fromkeys(range(40), 1)


def test_with_the_database_lost_reads_go_on_and_writes_wait_for_it(replicas, postgres, lab):
    [gate] = replicas(1)
    hold = refund(gate, 1).hold
    postgres.stop()
    try:
        assert gate.curl(WWW).status == 200
        assert refund(gate, 2).outcome == gate.curl(f"{API}/notes", "-d", "a=1").outcome == (503, "store")
        assert gate.curl(WWW, "-d", "a=1").outcome == (403, "write")
        assert gate.metric("holdgate_store_up") == 0 and not lab.writes
    finally:
        postgres.start()
    gate.approve(hold)
    assert refund(gate, 1).status == 200 and orders(lab) == {1: 1}


def test_with_the_database_frozen_a_write_is_told_so(replicas, postgres, lab):
    hasty = (
        "from proxy_addons.store.postgres import TimeLimitedConnection; TimeLimitedConnection.patience = 2"
    )
    [gate] = replicas(1, prelude=hasty)
    hold = refund(gate, 1).hold
    with postgres.frozen():
        assert gate.curl(WWW).status == 200
        assert refund(gate, 2).outcome == (503, "store") and not lab.writes
    gate.approve(hold)
    assert refund(gate, 1).status == 200 and orders(lab) == {1: 1}
