"""What leaves is what was approved, and it leaves once."""

import itertools
from uuid import uuid4

import pytest

from tests.clients.servers import reply_json
from tests.lab.gateway import Gateway
from tests.lab.network import until
from tests.lab.shop import API, RULES

STRIPE, FORM = "https://api.stripe.com/v1", "charge=ch_1&amount=500"
ADDS_A_NONCE = """
import secrets
def request(flow):
    flow.request.headers["X-Nonce"] = flow.request.query["nonce"] = secrets.token_hex(8)
    flow.request.urlencoded_form["nonce"] = secrets.token_hex(8)
"""
DIES_BEFORE_ANSWERING = """
import os
from proxy_addons.addons.holds import Holds
Holds.answered = lambda self, flow: "holdgate-replayed" in flow.response.headers and os.kill(os.getpid(), 9)
"""

_addresses = itertools.count(1)


@pytest.mark.parametrize(("method", "times"), [("GET", 2), ("POST", 1)])
def test_only_a_safe_method_is_sent_again_when_a_reused_connection_drops(shop, lab, method, times):
    lab.routes["/token"] = lambda visit: visit.hang_up()
    form = {"grant_type": "refresh_token"} if method == "POST" else None
    with shop.client() as client:
        client.get("https://oauth2.googleapis.com/")
        assert client.request(method, "https://oauth2.googleapis.com/token", data=form).status_code == 502
    assert [seen.path for seen in lab.seen].count("/token") == times


@pytest.fixture(scope="module")
def running_gate(hosts, tmp_path_factory):
    gate = Gateway(hosts, tmp_path_factory.mktemp("once"), rules=RULES)
    yield gate.start()
    gate.crash()


@pytest.fixture
def agent(running_gate, lab):
    """Each test has an address of its own, and so its own drafts and grants."""
    lab.routes["api.stripe.com"] = lambda visit: reply_json(visit, {"currency": "usd"})  # of any charge
    return Agent(running_gate, f"127.0.1.{next(_addresses)}")


class Agent:
    def __init__(self, gate, address):
        self.gate, self._options = gate, ("--interface", address, "-u", "key:")

    def post(self, form, *options, url=f"{STRIPE}/refunds"):
        return self.gate.curl(url, "-d", form, *self._options, *options)

    def decide(self, verb, reply, **terms):
        self.gate.api("POST", f"/holds/{reply.hold}/{verb}", json=terms).raise_for_status()

    def has_sent(self, form, *options, url=f"{STRIPE}/refunds", **terms):
        held = self.post(form, *options, url=url)
        self.decide("approve", held, **terms)
        until(lambda: self.draft(held)["state"] == "sent")
        return held

    def draft(self, reply):
        return self.gate.api("GET", f"/holds/{reply.hold}").json()["draft"]


def bodies(lab):
    return [seen.body.decode() for seen in lab.writes]


def test_a_request_cannot_ask_to_be_approved_by_its_target(agent, lab):
    agent.has_sent("amount=50&to=first", "-HAuthorization: AWS4-x", url=f"{API}/refunds")
    assert agent.post("amount=50&to=second", url=f"{API}/refunds").status == 428
    assert bodies(lab) == ["amount=50&to=first"]


@pytest.mark.parametrize(
    ("form", "header", "status"),
    [
        (FORM, "X-Request-Id: 2", 200),
        ("amount=500&charge=ch_1", "baggage: a=b", 200),
        (FORM, "X-Never-Heard-Of: 1", 428),
        ("charge=%63h_1&amount=500", "Accept: */*", 428),
    ],
)
def test_no_grant_sends_an_uncollected_write_again(agent, lab, form, header, status):
    agent.has_sent(FORM, "-HX-Request-Id: 1", uses=5)
    assert agent.post(form, f"-H{header}").status == status
    assert bodies(lab) == [FORM]


@pytest.mark.parametrize(
    ("form", "header", "reason"),
    [
        (FORM, "baggage: a=b", "denied"),
        ("amount=500&charge=ch_1", "Accept: */*", "denied"),
        (FORM, "X-Never-Heard-Of: 1", "held"),
    ],
)
def test_no_grant_sends_a_denied_write(agent, lab, form, header, reason):
    denied = agent.post(FORM)
    agent.decide("deny", denied)
    agent.has_sent("charge=ch_2&amount=500", uses=5)
    for _ in range(2):
        again = agent.post(form, f"-H{header}")
        assert again.reason == reason and f"draft {denied.hold}" in again.message
    assert agent.post("charge=ch_3&amount=500").status == 200
    assert bodies(lab) == ["charge=ch_2&amount=500", "charge=ch_3&amount=500"]


def test_keys_that_the_caller_chose_are_two_payments(agent, lab):
    keys = [f"-HIdempotency-Key: invoice-{number}" for number in (1, 2)]
    for held in [agent.post(FORM, key) for key in keys]:
        agent.decide("approve", held)
    assert [agent.post(FORM, key).status for key in keys] == [200, 200]
    assert sorted(seen.headers["idempotency-key"] for seen in lab.writes) == ["invoice-1", "invoice-2"]


def test_the_approver_sees_how_many_random_keys_joined(agent):
    keys = [uuid4() for _ in range(3)]
    [hold] = {agent.post(FORM, f"-HIdempotency-Key: {key}").hold for key in keys * 2}
    assert "3 different" in agent.gate.cli("show", hold).stdout


def test_the_approver_is_told_what_stays_open(agent):
    held = agent.post("", url="https://ghcr.io/v2/acme/app/blobs/uploads/")
    assert "A tag needs an approval of its own" in agent.gate.cli("show", held.hold).stdout


def test_a_removed_approver_s_grants_end(agent, lab):
    token = agent.gate.api("POST", "/approvers", json={"name": "leaver"}).json()["token"]
    approval = {"json": {"uses": 5}, "headers": {"Authorization": f"Bearer {token}"}}
    agent.gate.api("POST", f"/holds/{agent.post(FORM).hold}/approve", **approval)
    assert [agent.post(form).status for form in (FORM, "charge=ch_2&amount=1")] == [200, 200]
    agent.gate.api("DELETE", "/approvers/leaver")
    assert agent.post("charge=ch_3&amount=1").status == 428
    assert len(lab.writes) == 2


def test_a_retry_finds_its_draft_though_an_addon_adds_a_nonce(gateway, lab, tmp_path):
    (tmp_path / "nonce.py").write_text(ADDS_A_NONCE)
    agent = Agent(gateway(rules=RULES, addons=[str(tmp_path / "nonce.py")]), "127.0.0.1")
    agent.has_sent(FORM, url=f"{API}/refunds", uses=5)
    assert agent.post(FORM, "-HX-Never-Heard-Of: 1", url=f"{API}/refunds").status == 428
    assert "holdgate-replayed" in agent.post(FORM, url=f"{API}/refunds").headers
    assert [len(seen.headers["x-nonce"]) for seen in lab.writes] == [16]


def test_an_answer_outlives_a_crash_while_it_is_collected(gateway, lab):
    agent = Agent(gateway(prelude=DIES_BEFORE_ANSWERING), "127.0.0.1")
    agent.has_sent(FORM, uses=5)
    assert agent.post(FORM).exit != 0
    agent.gate.process.join()
    agent.gate = gateway(state=agent.gate.state)
    assert "holdgate-replayed" in agent.post(FORM).headers
    assert bodies(lab) == [FORM]
