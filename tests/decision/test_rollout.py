from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.decision.examples import judge_example, mismatch
from proxy_addons.decision.judge import Judge
from proxy_addons.decision.rollout.learning import learn
from proxy_addons.decision.rollout.recorded import Recorded
from proxy_addons.decision.rollout.replay import replay
from proxy_addons.decision.rollout.routes import route
from proxy_addons.policy import parse_policy
from tests.asking import ask, judge, outcome

OBSERVING = "version: 1\nunmatched_writes: observe\n"
SMALL = "rules: [{name: small, host: a.com, path: /refunds, amount: {max: 20}, action: allow}]"


def seen(line, agent="", was="allowed", reason="observed", by="http.write"):
    method, url = line.split(" ", 1)
    return Recorded(agent, method, f"https://{url}", was, reason, by)


def learned(*records, text=OBSERVING):
    lesson = learn(text, Path("policy.yaml"), Counter(records))
    policy = parse_policy(lesson.policy)
    found = Judge(policy)
    assert not any(mismatch(test, judge_example(found, test)[0]) for test in policy.tests)
    return lesson, policy, lambda line, **more: found.decide(ask(line, **more)).outcome


def test_only_the_named_agents_are_observed():
    agents = "agents:\n- {name: new, addresses: 10.0.0.1, unmatched_writes: observe}\n"
    agents += "- {name: old, addresses: 10.0.0.2}"
    assert [outcome(ask("PUT a.com/x", agent=it), agents) for it in ("new", "old")] == ["allowed", "refused"]


def test_observing_does_not_lift_a_rules_bound():
    policy = f"unmatched_writes: observe\n{SMALL}"
    asked = [
        ask("POST a.com/refunds", "amount=5"),
        ask("POST a.com/refunds", "amount=50"),
        ask("POST a.com/x"),
    ]
    assert [judge(policy).decide(it).reason for it in asked] == ["rule", "write", "observed"]


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("/v2/notes/17/tags/ch_3Mx9aB", "/v2/notes/{id}/tags/{id2}"),
        ("/jobs/0b0e1a52-7c1d-4b7e-9a55-3f0c2d1e4a66:pause", "/jobs/{id}:pause"),
        ("/issues/PROJ-12.json", "/issues/{id}.json"),
        ("/oauth2/s3/add_ipv4", "/oauth2/s3/add_ipv4"),
        ("/17/18", "/17/18"),
        ("/api/v1/17", "/api/v1/17"),
        ("/notes/17/18", "/notes/{id}/18"),
        *((path, None) for path in ("/a/*", "/a/%2A", "/a/{x}", "/a%2Fb", "/a;b", "/a//b", "/a%0Arules:")),
    ],
)
def test_ids_become_segments_and_nothing_else_does(path, pattern):
    assert route(path) == pattern


def test_methods_stay_apart_and_what_looks_irreversible_is_held():
    lines = ["PUT a.com/notes/1", "PUT a.com/notes/2", "DELETE a.com/tags/3", "POST a.com/carts/4"]
    lesson, _, verdict = learned(*map(seen, [*lines, "POST a.com/carts/checkout"]))
    expected = {
        "PUT a.com/notes/9": "allowed",
        "PUT a.com/notes/9/owner": "refused",
        "POST a.com/notes/9": "refused",
        "PUT b.com/notes/9": "refused",
        "DELETE a.com/tags/9": "held",
        "POST a.com/carts/checkout": "held",
    }
    assert {line: verdict(line) for line in expected} == expected
    assert '"/notes/{id}"  # 2 observed' in lesson.policy


def test_a_refusal_at_a_bound_teaches_no_way_round_it():
    lesson, _, verdict = learned(
        seen("POST a.com/refunds", was="refused", reason="write"), text=OBSERVING + SMALL
    )
    assert (lesson.rules, verdict("POST a.com/refunds", body="amount=50")) == (0, "refused")


def test_a_rule_is_for_the_agents_that_needed_it():
    text = "version: 1\nagents:\n- {name: a, addresses: 10.0.0.1, unmatched_writes: observe}\n"
    _, policy, verdict = learned(seen("PUT a.com/x", "a"), text=text + "- {name: b, addresses: 10.0.0.2}")
    assert [verdict("PUT a.com/x", agent=it) for it in "ab"] == ["allowed", "refused"]
    assert not policy.observed


@pytest.mark.parametrize(
    "rules",
    [
        "rules:\n  - name: mine # kept\n    host: b.com\n    action: hold\n\n# Ports.\nnetwork: {ports: 443}",
        "rules:\r\n- {name: mine, host: b.com, action: hold} # kept\r\ntests:\r\n",
        "rules: [{name: mine, host: b.com, action: hold}] # kept\ntests: []",
        "# kept\nrules:\n  name: mine\n  host: b.com\n  action: hold\nlimits: {}",
    ],
)
def test_the_policy_keeps_its_rules_and_comments_however_it_is_laid_out(rules):
    lesson, policy, _ = learned(seen("PUT a.com/x"), text=OBSERVING + rules)
    assert [rule.name for rule in policy.rules] == ["mine", "put x on a.com"]
    assert "# kept" in lesson.policy and len(policy.tests) == 2


@given(st.text("/*{}%0A2a1:'\" #-.,[]\n\\&!", max_size=12), st.sampled_from(["a.com", "*.com", "a,b.com"]))
def test_an_agents_text_adds_no_key_and_no_wildcard(path, host):
    _, policy, verdict = learned(seen(f"PUT {host}/{path}"))
    assert policy.model_fields_set <= {"version", "unmatched_writes", "rules", "tests"}
    assert {verdict(f"PUT {url}") for url in ("a.com/users", "a.com/users/admin", "b.com/")} == {"refused"}


@pytest.mark.parametrize(
    ("record", "policy", "now"),
    [
        (seen("PUT a.com/x"), "", "refused"),
        (seen("PUT a.com/x"), "rules: {name: r, path: /x, action: hold}", "held"),
        (seen("PUT a.com/x"), "rules: {name: r, ref: main, action: hold}", "refused"),
        (seen("POST a.com/refunds"), SMALL, None),
        (seen("POST a.com/graphql"), "services: {name: graphql, hosts: a.com}", None),
        (seen("POST sqs.us-east-1.amazonaws.com/", "", "held", "held", "aws.write"), "", "held"),
        (seen("POST api.stripe.com/v1/refunds", "", "allowed", "grant", "stripe.refund"), "", "held"),
        (seen("PUT a.com/x", "", "refused", "secret"), "unmatched_writes: observe", None),
        (seen("GET a.com/x", "", "refused", "denied_host", None), "", "allowed"),
        (seen("GET a.com/x", "", "refused", "write"), "", None),
    ],
)
def test_a_replay_gives_the_new_verdict_or_says_that_it_cannot(record, policy, now):
    assert replay(judge(policy), record).now == now
