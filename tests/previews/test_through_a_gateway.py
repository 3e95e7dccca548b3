import json

import pytest

from tests.clients.servers import reply_json
from tests.lab.network import PUBLIC, until
from tests.lab.shop import API, RULES

STRIPE, KEY = "https://api.stripe.com/v1", ("-H", "Authorization: Bearer holdgate-secret-key")
SECRETS = [{"name": "key", "env": "KEY", "hosts": ["api.stripe.com", "api.github.com"]}]
UNKNOWN = "minor units (currency unknown)"
PAYMENTS = {"ch_usd": "usd", "ch_jpy": "jpy", "ch_kwd": "kwd"}
MERGE = "mutation($input: MergePullRequestInput!) { mergePullRequest(input: $input) { clientMutationId } }"


@pytest.fixture
def gate(gateway, lab):
    def stripe(visit):
        name = visit.path.rpartition("/")[2]
        if visit.command == "GET" and visit.headers["Authorization"] == "Bearer the-real-key":
            known = name in PAYMENTS
            reply_json(visit, {"currency": PAYMENTS.get(name), "amount": 9000}, 200 if known else 404)
        else:
            reply_json(visit, {})

    lab.routes["api.stripe.com"] = stripe
    rules = [
        {"name": "small", "operation": "stripe.refund", "amount": {"max": 20}, "action": "allow"},
        {"name": "sandbox", "repository": "github.com/acme/sandbox", "action": "allow"},
    ]
    return gateway(rules=rules + RULES, secrets=SECRETS, env={"KEY": "the-real-key"})


def detail(gate, reply):
    return gate.api("GET", f"/holds/{reply.hold}").json()


def test_amounts_are_in_their_own_currency_and_no_bound_passes_on_a_guess(gate, lab):
    expected = {
        "payouts amount=50000&currency=jpy": "pay out 50,000 JPY",
        "payouts amount=50000&currency=KWD": "pay out 50.000 KWD",
        "payouts amount=50000&currency=isk": "pay out 500.00 ISK",
        "payouts amount=50000&currency=ugx": "pay out 50,000 minor units (UGX)",
        "refunds amount=1500&charge=ch_jpy": "refund 1,500 JPY of ch_jpy",
        "refunds amount=1500&charge=ch_gone": f"refund 1,500 {UNKNOWN} of ch_gone",
        "refunds amount=9000&charge=ch_usd&currency=kwd": f"refund 9,000 {UNKNOWN} of ch_usd",
        "payment_intents/pi_1/cancel cancellation_reason=duplicate": "cancel the payment pi_1",
    }
    held = {}
    for call, summary in expected.items():
        path, form = call.split()
        held[call] = gate.curl(f"{STRIPE}/{path}", "-d", form, *KEY)
        assert detail(gate, held[call])["draft"]["summary"] == summary
    assert detail(gate, held["refunds amount=1500&charge=ch_jpy"])["request"]["facts"] == [
        ["ch_jpy", "9,000 JPY"]
    ]
    assert not lab.writes
    for form in ("amount=1500&charge=ch_usd", "amount=9000&charge=ch_kwd"):
        assert gate.curl(f"{STRIPE}/refunds", "-d", form, *KEY).status == 200

    gate.approve(held["payouts amount=50000&currency=KWD"].hold, "--uses", "5")
    assert gate.curl(f"{STRIPE}/payouts", "-d", "amount=40000&currency=kwd", *KEY).status == 200
    assert gate.curl(f"{STRIPE}/payouts", "-d", "amount=40&currency=usd", *KEY).status == 428


def test_a_mutation_is_named_by_github_and_not_by_the_agent(gate, lab):
    def node(name):
        home = {"nameWithOwner": f"acme/{name.removeprefix('PR_')}"}
        branches = {"headRefName": "fix", "baseRefName": "main"}
        return {"__typename": "PullRequest", "number": 12, "title": "Fix", "repository": home, **branches}

    def github(visit):
        ids = json.loads(visit.body)["variables"].get("ids", [])
        reply_json(visit, {"data": {"nodes": [None if it == "PR_gone" else node(it) for it in ids]}})

    def merge(name):
        variables = {"input": {"pullRequestId": name, "clientMutationId": "PR_sandbox"}, "id": "PR_sandbox"}
        body = json.dumps({"query": MERGE, "variables": variables})
        return gate.curl("https://api.github.com/graphql", "--json", body, *KEY)

    lab.routes["api.github.com"] = github
    words = "acme/app#12 'Fix' (PullRequest, fix into main)"
    found = detail(gate, merge("PR_app"))
    assert found["draft"]["summary"] == f"GitHub mutation mergePullRequest {words}"
    assert found["request"]["facts"] == [["PR_app", words]]
    assert "Not known" in detail(gate, merge("PR_gone"))["request"]["facts"][0][1]
    assert not any(b"mutation" in seen.body for seen in lab.seen)
    assert merge("PR_sandbox").status == 200


def test_a_lookup_that_the_policy_would_hold_is_not_made(gateway, lab):
    gate = gateway(rules=[{"name": "all", "host": "api.stripe.com", "action": "hold"}])
    gate.curl(f"{STRIPE}/refunds", "-d", "amount=1&charge=ch_usd", "-u", "key:")
    assert len(gate.api("GET", "/holds").json()["items"]) == 1
    assert not lab.seen and not gate.api("GET", "/refusals").json()["items"]


def test_a_whole_body_and_a_masked_value_can_be_had_on_the_record(gate, tmp_path):
    rows = "".join(f"row {number},{'x' * 90}\n" for number in range(50_000))
    (tmp_path / "big.csv").write_text(rows)
    hold = gate.curl(f"{API}/refunds", "-F", "password=hunter2", "-F", f"file=@{tmp_path}/big.csv").hold
    assert "hunter2" not in gate.api("GET", f"/holds/{hold}?full=true").text
    assert "row 49999," in gate.cli("show", hold, "--file", "1", "--page", "26").stdout
    assert gate.cli("show", hold, "--reveal", "fields.password").stdout == "    | hunter2\n"
    gate.cli("show", hold, "--save", tmp_path / "saved")
    assert rows.encode() in (tmp_path / "saved").read_bytes()

    token = gate.api("POST", "/approvers", json={"name": "auditor", "read_only": True}).json()["token"]
    for options in (["--reveal", "fields.password"], ["--save", "-"]):
        done = gate.cli("show", hold, *options, env={"HOLDGATE_ADMIN_TOKEN": token})
        assert done.returncode == 1 and not done.stdout
    seen = [(it["event"], it["by"]) for it in gate.api("GET", "/audit").json()["items"] if "note" in it]
    assert seen == [("revealed", "admin"), ("downloaded", "admin")]


@pytest.mark.parametrize("replayable", [True, False])
def test_a_rejection_reaches_the_approver_the_agent_the_webhook_and_the_metrics(gateway, lab, replayable):
    rules = [{"name": "all", "host": "slack.com", "action": "hold", "replayable": replayable}]
    gate = gateway(
        rules=rules,
        approvals={"webhook": {"url": f"http://{PUBLIC}/hook", "secret_env": "KEY"}},
        env={"KEY": "signing"},
    )
    lab.routes["slack.com"] = lambda visit: reply_json(
        visit, {"ok": b"good" in visit.body, "error": "is_archived"}
    )
    for channel, outcome, note in (("good", "succeeded", None), ("old", "rejected", "is_archived")):
        post = ("https://slack.com/api/chat.postMessage", "-d", f"channel={channel}")
        gate.approve(hold := gate.curl(*post).hold)
        assert gate.curl(*post).status == 200
        status = f"http://holdgate.internal/holds/{hold}"
        until(lambda status=status: json.loads(gate.curl(status).body)["state"] == "sent")
        told = json.loads(gate.curl(status).body)
        assert (told["outcome"], told["note"]) == (outcome, note)
        assert f"Outcome  {outcome}" in gate.cli("show", hold).stdout
        assert gate.metric("holdgate_draft_outcomes_total", outcome=outcome) == 1
    until(lambda: any(b'"rejected"' in seen.body and hold.encode() in seen.body for seen in lab.seen))
