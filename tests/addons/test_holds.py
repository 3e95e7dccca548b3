import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lab.network import CLOSED, until
from tests.lab.shop import API, RULES, WWW, refund, state


@pytest.mark.parametrize(
    "options",
    [
        *(["-X", method, "-d", "a=1"] for method in ("POST", "PUT", "PATCH", "DELETE", "MKCOL", "GET")),
        ["-X", "DELETE"],
        ["-X", "get"],
        ["-H", "X-HTTP-Method-Override: DELETE"],
        ["-G", "-d", "_method=delete"],
        ["--http1.1", "-H", "Upgrade: websocket"],
    ],
    ids=" ".join,
)
def test_a_write_with_no_rule_is_refused(shop, lab, options):
    assert shop.curl(f"{WWW}/x", *options).outcome == (403, "write")
    assert not lab.connections and not lab.names.queries


def test_a_rule_s_refusal_says_what_to_use_instead(shop):
    assert "Use save_to_library." in shop.curl(f"{API}/exports").message


def test_a_reversible_write_passes(shop, lab):
    assert shop.curl(f"{API}/notes", "-d", "a=1").status == 200
    assert [seen.body for seen in lab.seen] == [b"a=1"]


def test_a_risky_write_waits_goes_once_and_is_collected_once(gateway, lab):
    gate = gateway(rules=RULES)
    lab.routes["/refunds"] = lambda visit: visit.reply(201, b"refunded", {"X-Refund": "1"})
    held = refund(gate)
    assert held.outcome == (428, "held") and held.message.startswith("DRAFTED and HELD")
    assert not lab.names.queries
    assert [row["id"] for row in json.loads(gate.cli("holds", "--json").stdout)] == [held.hold]

    gate.approve(held.hold)
    until(lambda: state(gate, held.hold) == "sent")
    answer = refund(gate)
    assert (answer.status, answer.body, answer.headers["x-refund"]) == (201, b"refunded", "1")
    assert "holdgate-replayed" in answer.headers

    again = refund(gate)
    assert again.status == 428 and again.hold != held.hold
    assert [seen.body for seen in lab.seen] == [b'{"order": 7}']


@pytest.mark.parametrize(("decision", "status", "sent"), [("approve", 200, 1), ("deny", 403, 0)])
def test_clients_that_are_still_waiting_get_the_decision(gateway, lab, decision, status, sent):
    gate = gateway(rules=RULES, approvals={"wait": "50s"})
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(refund, gate)
        [draft] = until(lambda: json.loads(gate.cli("holds", "--json").stdout))
        gate.cli(decision, draft["id"])
        assert waiting.result().status == status
    assert len(lab.seen) == sent


def test_an_approval_does_not_lift_the_address_checks(gateway, lab):
    gate = gateway(rules=RULES)
    for order, address in enumerate(["10.77.0.5", CLOSED]):
        hold = refund(gate, order).hold
        lab.names.records["api.shop.com"] = [address]
        gate.approve(hold)
        until(lambda hold=hold: state(gate, hold) == "failed")
    assert not lab.connections


def test_a_send_with_no_answer_is_unknown_and_is_not_repeated(gateway, lab):
    gate = gateway(rules=RULES)
    lab.routes["/refunds"] = lambda visit: visit.hang_up()
    hold = refund(gate).hold
    gate.approve(hold)
    until(lambda: state(gate, hold) == "unknown")
    assert refund(gate).outcome == (403, "outcome_unknown")
    assert len(lab.writes) == 1


def test_an_approved_write_whose_answer_is_too_large_says_that_it_was_sent(gateway, lab):
    gate = gateway(rules=RULES, limits={"response_body": 4})
    lab.routes["/refunds"] = lambda visit: visit.stream([b"too long"], {"Content-Type": "image/png"})
    gate.approve(refund(gate).hold)
    answer = refund(gate)
    assert answer.outcome == (502, "response_withheld") and "status 200" in answer.message
    assert len(lab.writes) == 1


@pytest.mark.parametrize(
    ("framing", "rest"),
    [(b"Transfer-Encoding: chunked", b"4\r\ndone\r\n0\r\n\r\n"), (b"Connection: close", b"done")],
)
def test_an_answer_that_starts_before_the_upload_ends_is_kept_whole(gateway, lab, framing, rest):
    uploads = []

    def head_first(visit):
        visit.wfile.write(b"HTTP/1.1 200 OK\r\n%s\r\n\r\n" % framing)
        uploads.append(len(visit.rfile.read(20 << 20)))
        visit.hang_up(rest)

    head_first.leaves_body_unread = True
    lab.routes["/refunds"] = head_first
    gate = gateway(rules=RULES)
    with gate.client() as client:
        gate.approve(client.post(f"{API}/refunds", content=bytes(20 << 20)).headers["holdgate-hold"])
        assert client.post(f"{API}/refunds", content=bytes(20 << 20)).text == "done"
    assert uploads == [20 << 20]


def test_no_grant_repeats_a_send_that_a_person_confirmed(gateway, lab):
    gate = gateway(rules=RULES)
    lab.routes["/refunds"] = lambda visit: visit.hang_up()
    hold = refund(gate).hold
    gate.approve(hold, "--uses", "5")
    until(lambda: state(gate, hold) == "unknown")
    gate.cli("resolve", hold, "--sent")
    again = refund(gate)
    assert again.status == 428 and "already sent" in again.message
    assert len(lab.writes) == 1


def test_no_grant_repeats_a_send_whose_answer_was_never_collected(gateway, lab):
    gate = gateway(rules=RULES, approvals={"collect": 0})
    hold = refund(gate).hold
    gate.approve(hold, "--uses", "5")
    until(lambda: state(gate, hold) == "sent")
    again = refund(gate)
    assert again.status == 428 and "already sent" in again.message
    assert len(lab.writes) == 1


def test_a_denial_s_reason_is_set_apart(gateway):
    gate = gateway(rules=RULES)
    gate.cli("deny", refund(gate).hold, "--reason", "too much")
    assert refund(gate).message.endswith(": too much. Do not try another way.")


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["-H", "X-HTTP-Method-Override: DELETE"], "DELETE"),
        (["-d", "_method=delete"], "DELETE"),
        (["-H", "X-Original-URL: /payouts"], "/payouts"),
    ],
)
def test_an_override_is_shown_and_is_outside_the_grant(gateway, lab, options, shown):
    gate = gateway(unmatched_writes="hold")
    gate.approve(gate.curl(f"{API}/orders/7", "-d", "a=1").hold, "--uses", "5")
    assert gate.curl(f"{API}/orders/7", "-d", "a=1").status == 200
    assert gate.curl(f"{API}/orders/7", "-d", "a=1", *options).status == 428
    assert f"(may be read as {shown})" in gate.cli("holds").stdout
    assert len(lab.writes) == 1
