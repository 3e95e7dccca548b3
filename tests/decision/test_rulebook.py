from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.model.findings import Findings
from tests.asking import JSON, ask, judge, outcome, push

POLICY = """
agents: [{name: coder, addresses: 10.0.0.1}, {name: billing, addresses: 10.0.0.2}]
secrets: [{name: shop, env: KEY, hosts: shop.com, headers: x-api-key}]
rules:
  - {name: no releases, ref: release, action: refuse}
  - {name: own branches, ref: agent/*, action: allow}
  - {name: small refunds, agent: billing, operation: stripe.refund, amount: {max: 20}, action: allow}
  - {name: comments, graphql: addComment, action: allow}
  - {name: lookups, host: mcp.linear.app, mcp_tool: [get_*, list_*], action: allow}
  - {name: colleagues, operation: resend.send, body: {to: "*@acme.com"}, recipients: {max: 2}, action: allow}
  - {name: exports, host: shop.com, path: /exports*, action: refuse}
  - {name: no force, host: shop.com, query: {force: true}, action: refuse}
  - {name: large, host: shop.com, path: /credits, amount: {min: 100}, action: hold}
  - {name: credits, host: shop.com, path: /credits, action: allow}
  - {name: trials, host: shop.com, path: /jobs, action: allow,
     body: {options.dry: true, size: {min: 1, max: 9}}}
  - {name: notes, host: shop.com, methods: POST, path: /notes*, risk: {reversible: true}}
  - {name: search, host: shop.com, path: /search, risk: {write: false}}
  - {name: unsubscribe, host: shop.com, path: /unsubscribe, risk: {reversible: false}}
  - {name: live, host: shop.com, path: /live, websocket: true, action: allow}
  - {name: ours, host: shop.com, path: /account*, credentials: gateway, action: allow}
  - {name: uploads, host: shop.com, path: /uploads, limits: {request_body: 5}, action: allow}
"""
UPGRADE = {"Upgrade": "websocket"}


def refund(body, agent="billing", query=""):
    request = ask(f"POST api.stripe.com/v1/charges/ch_1/refunds{query}", body, agent=agent)
    return replace(request, findings=Findings(currency="USD"))


def mutation(text):
    return ask("POST api.github.com/graphql", {"query": text})


def calls(*names):
    batch = [{"jsonrpc": "2.0", "method": "tools/call", "params": {"name": name}} for name in names]
    return ask("POST mcp.linear.app/mcp", batch)


def mail(*to):
    return ask("POST api.resend.com/emails", {"to": to})


def job(**fields):
    return ask("POST shop.com/jobs", fields)


CASES = {
    "allowed": [
        push("agent/a", "agent/b/c"),
        refund("amount=2000"),
        mutation("mutation { x: addComment { id } }"),
        calls("get_issue", "list_teams"),
        mail("a@acme.com", "b@acme.com"),
        ask("GET shop.com/?force=false"),
        ask("POST shop.com/credits", {"amount": 99.99}),
        job(options={"dry": True}, size=9),
        ask("POST shop.com/%6Eotes/1", "a=1"),
        ask("POST shop.com/search", "a=1"),
        ask("GET shop.com/live", headers=UPGRADE),
        ask("GET shop.com/account?pageToken=2", headers={"X-Api-Key": "holdgate-secret-shop"}),
        ask("PUT shop.com/uploads", "12345"),
    ],
    "held": [
        push("main"),
        push("agent/a", "main"),
        push("refs/tags/agent/a"),
        push("agent/a", options=["merge_request.merge_when_pipeline_succeeds"]),
        *map(refund, ["amount=2001", "charge=ch_1", "amount=1e1", "amount=1&amount=2000", "x=1;amount=1"]),
        refund("amount=1", agent="coder"),
        refund("amount=1", query="?amount=9999"),
        mutation("mutation addComment { addComment: deleteRepository { id } }"),
        mutation("mutation { addComment { id } ...F } fragment F on Mutation { deleteRef { id } }"),
        calls("get_issue", "delete_issue"),
        mail("a@acme.com", "b@other.com"),
        mail("b@other.com, a@acme.com"),
        mail(*["a@acme.com"] * 3),
        ask("POST shop.com/credits", {"amount": 100}),
        ask("POST shop.com/credits", {"Amount": 100}),
        ask("POST shop.com/credits", '{"amount": 100}', "text/plain"),
        ask("GET shop.com/unsubscribe"),
    ],
    "refused": [
        push("agent/a", "release"),
        push("agent/../release"),
        *(
            ask(f"GET shop.com{path}")
            for path in ["/EXPORTS", "//exports", "/a/..%2Fexports", "/a/..;/exports"]
        ),
        *(ask(f"GET shop.com/?{query}") for query in ["force=TRUE", "Force=true", "force=true;a"]),
        job(options={"dry": True}),
        job(options={"dry": True}, size=10),
        job(**{"options.dry": True}, size=1),
        ask("POST shop.com/jobs", '{"options": {"dry": true}, "size": 99, "size": 1}', JSON),
        ask("POST shop.com/NOTES", "a=1"),
        ask("POST shop.com/notes/..%2Forders", "a=1"),
        ask("POST shop.com/notes", "_method=DELETE"),
        ask("GET shop.com/credits", headers=UPGRADE),
        ask("GET shop.com/account", headers={"X-Api-Key": "mine"}),
        ask("GET shop.com//account", headers={"X-Api-Key": "mine"}),
        ask("GET shop.com/account?access_token=mine"),
        ask("POST shop.com/account", "token=mine"),
        ask("GET shop.com/", headers={"Authorization": "Basic dTpob2xkZ2F0ZS1zZWNyZXQtc2hvcA=="}),
        ask("PUT shop.com/uploads", "123456"),
    ],
}
ALL = [(expected, asked) for expected, requests in CASES.items() for asked in requests]


@pytest.mark.parametrize(("expected", "asked"), ALL)
def test_verdicts(expected, asked):
    assert outcome(asked, POLICY) == expected


@pytest.mark.parametrize("asked", [asked for expected, asked in ALL if expected != "refused"])
def test_nothing_that_could_pass_is_refused_before_its_body(asked):
    assert judge(POLICY).refusal_before_body(replace(asked, body=ask("GET a.com").body)) is None


def test_unmatched_writes_can_be_held_but_a_websocket_is_still_refused():
    policy = "unmatched_writes: hold"
    assert outcome(ask("POST a.com/", "a=1"), policy) == "held"
    assert outcome(ask("GET a.com/", headers=UPGRADE), policy) == "refused"


def test_the_first_rule_that_matches_wins_whatever_its_host_pattern():
    rules = ["{name: a, host: '*.a.com', action: hold}", "{name: b, host: x.a.com, path: /b, action: allow}"]
    for order, expected in ((rules, "held"), (rules[::-1], "allowed")):
        assert outcome(ask("GET x.a.com/b"), f"rules: [{', '.join(order)}]") == expected


@given(st.lists(st.sampled_from(["agent/a", "agent/b", "main", "agent", "refs/tags/v1"]), min_size=1))
def test_a_push_passes_only_if_every_ref_does(refs):
    assert (outcome(push(*refs), POLICY) == "allowed") == all(ref.startswith("agent/") for ref in refs)


@given(st.lists(st.booleans(), min_size=7, max_size=7), st.sampled_from(["/", "//", "/a/../", "/a/..%2f"]))
def test_no_spelling_of_a_refused_path_passes(escapes, start):
    name = "".join(f"%{ord(it):x}" if escape else it for it, escape in zip("exports", escapes, strict=True))
    assert outcome(ask(f"GET shop.com{start}{name}"), POLICY) == "refused"
