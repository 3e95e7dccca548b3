import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.decision.suggestions import change_allowing
from tests.asking import ask, judge, outcome, push

FORBIDDING = "- {name: closed, host: [github.com, api.github.com, mcp.linear.app], action: refuse}"


def suggestion(asked, policy=f"rules:\n{FORBIDDING}"):
    return change_allowing(judge(policy), asked, judge(policy).decide(asked))


def following(advice, policy=f"rules:\n{FORBIDDING}"):
    """Edits the policy's text as a person would, going by each comment."""
    lines = policy.splitlines()
    for where, text in re.findall(r"# (.*):\n((?:[^#].*\n?)+)", advice):
        text = text.rstrip()
        if "just before" in where:
            name = json.loads(where.partition("before ")[2])
            lines.insert(next(n for n, line in enumerate(lines) if f"name: {name}," in line), text)
        elif "replace ports" in where:
            lines = [f"  {text}" if "ports:" in line else line for line in lines]
        elif "under network" in where:
            lines.insert(lines.index("network:") + 1, f"  {text}")
        elif "to the list" in where:
            lines.insert(lines.index(f"  {where.rpartition('.')[2]}:") + 1, f"  {text}")
        else:
            lines.append(text)
    return "\n".join(lines)


def mutation(name):
    return ask("POST api.github.com/graphql", {"query": f"mutation {{ {name} }}"})


def call(name):
    return ask("POST mcp.linear.app/mcp", {"method": "tools/call", "params": {"name": name}})


@pytest.mark.parametrize(
    ("refused", "neighbour"),
    [
        (ask("POST a.com/notes", "a=1"), ask("POST a.com/notes/1", "a=1")),
        (ask("POST a.com/notes", "a=1"), ask("DELETE a.com/notes")),
        (ask("POST a.com/a%2Fb", "_method=PUT"), ask("POST b.com/a%2Fb")),
        (ask("PUT a.com/", agent="10.0.0.1"), ask("PUT a.com/", agent="10.0.0.2")),
        (ask("GET a.com/live", headers={"Upgrade": "websocket"}), ask("POST a.com/live")),
        (push("agent/a"), push("main")),
        (mutation("addComment"), mutation("deleteRef")),
        (call("get_issue"), call("delete_issue")),
        (ask("GET a.com:8443/"), ask("GET a.com:8444/")),
        (ask("GET wiki.internal/"), ask("GET mail.internal/")),
    ],
)
def test_a_suggestion_allows_the_request_and_not_its_neighbour(refused, neighbour):
    policy = following(suggestion(refused))
    assert (outcome(refused, policy), outcome(neighbour, policy)) == ("allowed", "refused")


@pytest.mark.parametrize(
    "asked",
    [
        ask("POST a.com/*"),
        ask("POST a.com/%2A"),
        ask("POST a.com/{any}"),
        ask("POST discord.com/api/webhooks/1/" + "t" * 60),
        ask("GET 10.0.0.1/"),
        call("*"),
    ],
)
def test_nothing_is_suggested_that_is_wide_or_shows_a_secret(asked):
    assert outcome(asked, f"rules:\n{FORBIDDING}") == "refused"
    assert suggestion(asked) is None


@given(st.text("/a.;:\"'#,[]}\\%2F", max_size=10))
def test_the_agent_s_text_cannot_change_what_a_suggestion_means(path):
    asked = ask("POST a.com/")
    asked = replace(asked, target=asked.target.at(f"/x{path}"))
    if advice := suggestion(asked):
        assert outcome(asked, following(advice)) == "allowed"
        assert outcome(ask("POST a.com/other"), following(advice)) == "refused"


@pytest.mark.parametrize(
    ("policy", "refused", "still_allowed"),
    [
        ("", "POST a.com:8443/", "GET a.com/"),
        ("network:\n  ports: [443, 8080]", "GET a.com:8443/", "GET a.com:8080/"),
        ("network:\n  deny: b.com", "GET wiki.internal:8443/", "GET a.com/"),
        ("network:\n  allow_only:\n  - b.com", "PUT a.com/", "GET b.com/"),
        ("rules:\n- {name: put a.com/, host: b.com, action: allow}", "PUT a.com/", "PUT b.com/"),
    ],
)
def test_a_suggestion_fits_the_policy_in_force(policy, refused, still_allowed):
    changed = following(suggestion(ask(refused), policy), policy)
    assert outcome(ask(refused), changed) == outcome(ask(still_allowed), changed) == "allowed"


def test_a_suggestion_never_lifts_a_bound():
    small, large = (ask("POST a.com/pay", {"amount": amount}) for amount in (5, 5000))
    policy = "rules:\n- {name: small, host: a.com, amount: {max: 50}, action: allow}"
    assert suggestion(small, policy) is None
    changed = following(suggestion(large, policy), policy)
    assert (outcome(small, changed), outcome(large, changed)) == ("allowed", "held")
    assert (
        suggestion(large, "rules:\n- {name: large, host: a.com, amount: {min: 50}, action: refuse}") is None
    )


def test_nothing_is_suggested_that_would_not_help():
    assert suggestion(ask("GET a.com:8443/"), "network: {deny: a.com}") is None
    assert suggestion(ask("POST a.com/", "key=ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG1"), "") is None
