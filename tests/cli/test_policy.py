import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

DOCS = Path(__file__).parents[2] / "docs"
POLICY = """version: 1
rules:
  - name: café
    operation: stripe.refund
    amount: {max: 20}
    action: allow
  - name: branches
    ref: agent/*
    action: allow
tests:
  - {method: POST, url: "https://api.stripe.com/v1/refunds", body: "charge=ch_1&amount=2000", currency: usd,
     expect: allow, rule: café}
  - {method: POST, url: "https://api.stripe.com/v1/refunds", body: "charge=ch_1&amount=2001", currency: usd,
     expect: hold}
  - {url: "https://github.com/acme/app", push: agent/fix, expect: allowed}
  - {name: private, url: "http://10.0.0.1/", expect: refused, reason: address}
"""
SAVED = {
    "as it is": POLICY,
    "Windows": POLICY.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": POLICY.encode("utf-16"),
    "JSON": json.dumps(yaml.safe_load(POLICY)),
    "capitals": POLICY.replace(": allow", ": Allow").replace(": hold", ": HOLD").replace("POST", "post"),
    "quoted numbers": POLICY.replace("max: 20", 'max: "20.00"'),
}
MANUAL = [
    pytest.param("version: 1\n" + text.removeprefix("version: 1\n"), id=f"{page} {number}")
    for page in ("rules.md", "services.md")
    for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
]


@pytest.mark.parametrize("form", SAVED)
def test_a_policy_passes_its_tests_however_it_is_saved(holdgate, form):
    assert holdgate("policy", "check", policy=SAVED[form]).stdout == "policy.yaml is valid. Rules: 2.\n"
    done = holdgate("policy", "test")
    assert (done.exit_code, done.stdout) == (0, "4 of 4 passed.\n")


def test_a_wrong_verdict_is_named(holdgate):
    Path("more.yaml").write_text('tests: [{name: notes, method: PUT, url: "https://a.com/", expect: held}]')
    done = holdgate("policy", "test", "more.yaml", policy=POLICY)
    assert done.exit_code == 1
    assert "Test 1, notes: expected held, but it is refused (write)" in done.stdout


@pytest.mark.parametrize(
    ("command", "policy", "message"),
    [
        ("check", POLICY.replace("amount:", "amout:"), "policy.yaml:5: rules[0].amout"),
        ("check", POLICY.replace("stripe.refund", "stripe.refunds"), "Did you mean 'stripe.refund'?"),
        ("check", POLICY.replace("ref: agent/*", "ref:"), "ref is empty"),
        ("check", POLICY.replace("{max: 20}", ""), "amount is empty"),
        ("check", POLICY.replace("{max: 20}", "{max: 1,000}"), "rules[0].amount"),
        ("check", POLICY.replace("amount: {max: 20}", "rate:"), "rate is empty"),
        ("test", "version: 1", "nothing to test"),
    ],
)
def test_a_mistake_is_misuse(holdgate, command, policy, message):
    done = holdgate("policy", command, policy=policy)
    assert (done.exit_code, message in done.stderr) == (2, True), done.output


@pytest.mark.parametrize("policy", [POLICY, *MANUAL])
def test_examples_hold_and_fit_the_schema(holdgate, policy):
    done = holdgate("policy", "test" if "\ntests:" in policy else "check", policy=policy)
    assert done.exit_code == 0, done.output
    jsonschema.validate(yaml.safe_load(policy), json.loads(holdgate("policy", "schema").stdout))


@pytest.mark.parametrize("rule", [{"name": "a", "acton": "allow"}, {"name": "a", "action": "permit"}])
def test_the_schema_finds_mistakes(holdgate, rule):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"version": 1, "rules": [rule]}, json.loads(holdgate("policy", "schema").stdout))


def test_services_are_listed_as_the_policy_leaves_them(holdgate):
    policy = "version: 1\nservices: [{name: slack, enabled: false}, {name: mcp, hosts: mcp.acme.com}]"
    table = holdgate("services", policy=policy).stdout
    assert re.search(r"^mcp +read +call$", table, re.MULTILINE) and "slack" not in table
    assert "mcp.acme.com" in json.loads(holdgate("services", "mcp", "--json").stdout)[0]["hosts"]
    assert "Did you mean 'stripe'?" in holdgate("services", "strip").stderr


def test_a_printed_service_can_be_pasted_into_a_policy(holdgate):
    for service in json.loads(holdgate("services", "--json").stdout):
        printed = holdgate("services", service["name"], policy="version: 1").stdout
        assert yaml.safe_load(printed) == {"services": [service]}
        assert holdgate("policy", "check", policy=f"version: 1\n{printed}").exit_code == 0
