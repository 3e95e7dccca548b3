import gzip
import json
import re
import resource

import pytest

from proxy_addons import Guard
from tests.admin.people import PAYOUTS
from tests.lab.shop import API, REFUNDS, RULES, WWW, held, refund


def test_every_route_needs_a_token(shop):
    routes = shop.api("GET", "/openapi.json").json()["paths"]
    assert len(routes) > 15
    for path, methods in routes.items():
        for method in methods:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert shop.api(method, path.removeprefix("/api"), headers=headers).status_code == 401


def test_a_read_only_approver_changes_nothing_until_given_a_role(gateway):
    gate = gateway(rules=[PAYOUTS])
    token = gate.cli("approvers", "add", "auditor", "--read-only", "--group", "finance").stdout.strip()
    headers, env = {"Authorization": f"Bearer {token}"}, {"HOLDGATE_ADMIN_TOKEN": token}
    hold = gate.curl(f"{API}/payouts", "-d", "amount=1").hold
    for path, methods in gate.api("GET", "/openapi.json", headers=headers).json()["paths"].items():
        for method in set(methods) - {"get"}:
            answer = gate.api(
                method, path.removeprefix("/api").replace("{id}", hold), headers=headers, json={}
            )
            assert answer.status_code == (200 if path == "/api/links" else 403), path

    gate.cli("approvers", "set", "auditor", "--group", "legal, finance")
    assert gate.cli("approve", hold, env=env).stderr == "Error: You may look, but not decide.\n"
    gate.cli("approvers", "set", "auditor", "--may-decide")
    assert re.search(r"auditor +decide +token +finance, legal", gate.cli("approvers").stdout)
    assert "still held" in gate.cli("approve", hold, env=env).stdout
    assert "1 of 2 approvals from finance: auditor." in gate.cli("show", hold).stdout
    gate.cli("approvers", "set", "auditor", "--group", "")
    assert "Only finance" in gate.api("POST", f"/holds/{hold}/approve", headers=headers).json()["detail"]


def test_one_person_s_grant_does_not_pass_what_may_need_a_quorum(gateway, lab):
    gate = gateway(rules=[REFUNDS | {"body": {"account": "ours"}}, PAYOUTS | {"path": "/refunds"}])
    gate.approve(refund(gate, 1, account="ours").hold, "--uses", "5")
    bodies = [{"account": "ours"}, {"account": ["ours", "theirs"]}, {"account": "ours", "Account": "theirs"}]
    assert [refund(gate, 2, **body).status for body in bodies] == [200, 428, 428]
    assert not any(b"theirs" in seen.body for seen in lab.seen)


def test_a_tool_s_call_answers_to_its_entry_and_to_the_rules_of_its_requests(gateway):
    gate = gateway(rules=[PAYOUTS], tools=[{"name": "wire", "approvers": {"groups": "treasury"}}])
    with Guard(gate.policy_file, gate.proxy_url) as guard:

        @guard.tool()
        def wire(amount):
            raise AssertionError

        wire(5)
    gate.curl(
        "http://holdgate.internal/tools/web_write",
        "--json",
        json.dumps({"method": "POST", "url": f"{API}/payouts"}),
    )
    refusals = [gate.cli("approve", hold).stderr for hold in held(gate)]
    assert ["Only treasury" in refusals[0], "Only finance" in refusals[1]] == [True, True]


def test_lists_are_paged(gateway):
    gate = gateway(rules=RULES)
    holds = [refund(gate, order).hold for order in range(3)]
    first = gate.api("GET", "/holds?limit=2").json()
    second = gate.api("GET", f"/holds?limit=2&cursor={first['next']}").json()
    assert [draft["id"] for draft in first["items"] + second["items"]] == holds[::-1] and second[
        "next"
    ] is None


def test_a_decision_records_who_made_it(gateway, lab):
    gate = gateway(rules=RULES)
    night = {"HOLDGATE_ADMIN_TOKEN": gate.cli("approvers", "add", "night-shift").stdout}
    assert gate.cli("approve", refund(gate, 1).hold[:8], "--for", "5m", env=night).returncode == 0
    assert "Only admin" in gate.cli("approvers", "add", "another", env=night).stderr
    [grant] = json.loads(gate.cli("grants", "--json").stdout)
    assert gate.cli("revoke", grant["id"][:6]).returncode == 0
    gate.cli("approvers", "remove", "night-shift")
    assert "token" in gate.cli("approve", refund(gate, 2).hold, env=night).stderr

    record = [json.loads(line) for line in gate.cli("audit").stdout.splitlines()]
    assert [(entry["event"], entry["by"]) for entry in record if "by" in entry] == [
        ("approver_added", "admin"),
        ("approved", "night-shift"),
        ("granted", "night-shift"),
        ("revoked", "admin"),
        ("approver_removed", "admin"),
    ]
    assert refund(gate, 1).status == 200 and len(lab.writes) == 1


def test_mistakes_at_the_command_line_are_named(gateway, lab):
    gate = gateway(rules=RULES)
    hold = refund(gate).hold
    for arguments, cause in [
        (["approve", "zzz"], "No draft"),
        (["approve", ""], "No draft"),
        (["approve", hold, "--for", "soon"], "not a duration"),
        (["approve", hold, "--uses", "0"], "1 to 10,000"),
        (["approve", hold, "--for", "90d"], "30 days"),
        (["resolve", hold, "--sent"], "is held"),
        (["revoke", "abc"], "No grant"),
        (["holds", "--admin", "127.0.0.1:9"], "No gateway"),
        (["audit", "verify", "--head", "abc"], "cut short"),
    ]:
        done = gate.cli(*arguments)
        assert done.returncode and cause in done.stderr, arguments
    assert not lab.seen


@pytest.fixture
def shown(gateway):
    gate = gateway(rules=RULES)
    return lambda *options, path="": gate.cli("show", gate.curl(f"{API}/refunds{path}", *options).hold).stdout


def test_bodies_are_made_readable(shown, tmp_path):
    (tmp_path / "zipped").write_bytes(gzip.compress(b'{"lines": [{"sku": "A1"}]}'))
    assert "lines[0].sku: A1" in shown("--json", f"@{tmp_path}/zipped", "-H", "Content-Encoding: gzip")
    assert "note: two words" in shown("-d", "note=two+words")
    form = shown("-F", "order=7", "-F", f"file=@{tmp_path}/zipped")
    assert "order: 7" in form and "zipped (26 bytes)" in form and '| {"lines":' in form
    assert "Only part is shown" in shown("--json", json.dumps({"note": "x" * 30_000}))
    repeated = shown("--json", '{"amount": 1, "amount": 900}')
    assert '{"amount": 1, "amount": 900}' in repeated and "Only part" not in repeated


def test_credentials_are_masked_and_escape_codes_stay_text(shown):
    body = json.dumps({"user": {"password": "hunter2"}, "note": "\x1b[2J\u202eok\nRisk     reversible"})
    text = shown("--json", body, "-u", "me:hunter2", "-b", "id=hunter2", path="?api_key=hunter2")
    text += shown("-H", "Content-Type: text/plain", "-d", "client_secret=hunter2")
    assert "hunter2" not in text and "bWU6aHVudGVyMg" not in text and text.count("(masked") == 5
    assert "\\x1b[2J\\u202eok" in text and "\nRisk     reversible" not in text


def test_an_agent_that_keeps_being_refused_is_told_to_stop_and_a_person_hears_once(gateway):
    gate = gateway(rules=RULES)
    replies = [gate.curl(f"{WWW}/x", "-d", "a=1") for _ in range(4)]
    assert {reply.outcome for reply in replies} == {(403, "write")}
    assert ["Stop and ask" in reply.message for reply in replies] == [False, False, True, True]
    assert not any("Stop and ask" in refund(gate).message for _ in range(4))
    [item] = json.loads(gate.cli("escalations", "--json").stdout)
    assert gate.cli("escalations", "dismiss", item["id"]).returncode == 0
    assert "No agent is stuck" in gate.cli("escalations").stdout


def test_a_credential_is_masked_wherever_its_label_stands(shown):
    fields = {
        "api_key": ["hunter2"],
        "secret": {"value": "hunter2"},
        "callback": "https://www.other.com/?access_token=hunter2",
        "database": "https://me:hunter2@db.other.com/shop",
        "header": "Authorization: Bearer hunter2",
        "session": {"amount": 900},
    }
    text = shown("--json", json.dumps(fields))
    assert "hunter2" not in text and "session.amount: 900" in text and "@db.other.com" in text


def test_masking_does_not_hide_that_a_value_is_cut(shown):
    assert "Only part is shown" in shown("--json", json.dumps({"note": f"token={'x' * 30_000} and the rest"}))


def test_a_part_that_origins_read_differently_is_shown_as_written(shown):
    body = "--b\r\nContent-Disposition: form-data; name=note; name*=UTF-8''amount\r\n\r\n900\r\n--b--\r\n"
    text = shown("-H", "Content-Type: multipart/form-data; boundary=b", "--data-binary", body)
    assert "name=note; name*=UTF-8''amount" in text


def test_no_body_makes_its_view_fill_the_memory(gateway):
    gate = gateway(rules=[{"name": "all", "host": "api.shop.com", "action": "hold"}])
    resource.prlimit(gate.process.pid, resource.RLIMIT_DATA, (600 << 20,) * 2)
    bodies = [
        json.dumps({"k" * 300_000: [0] * 100_000}),
        " " * 30_000_000 + "[]",
        "[" * 900 + "]" * 900,
    ]
    with gate.client(headers={"Content-Type": "application/json", "Content-Encoding": "gzip"}) as client:
        for body in bodies:
            hold = client.post(API, content=gzip.compress(body.encode())).headers["holdgate-hold"]
            view = gate.api("GET", f"/holds/{hold}").json()["request"]
            assert view["omitted"] or view["text"] == body or view["fields"] == [["", "[]"]]


def test_a_key_in_a_path_is_in_no_view_and_a_grant_covers_no_other_key(gateway, lab):
    gate = gateway()
    first, second = (f"/applications/a/tokens/ghp_aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG{n}" for n in (1, 2))
    hold = gate.curl(f"https://api.github.com{first}", "-XDELETE").hold
    gate.approve(hold, "--uses", "5")
    replies = [gate.curl(f"https://api.github.com{path}", "-XDELETE") for path in (first, first, second)]
    assert [reply.status for reply in replies] == [200, 200, 428]
    assert [seen.path for seen in lab.writes] == [first, first]
    for view in ("/holds", f"/holds/{hold}", "/grants", "/audit"):
        assert "aB3dE5" not in gate.api("GET", view).text
