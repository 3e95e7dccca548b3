from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.decision.suggestions import rule_allowing
from tests.asking import ask, judge, outcome, push

FORBIDDING = "- {name: closed, host: [github.com, api.github.com, mcp.linear.app], action: refuse}"


def suggestion(asked, policy=f"rules:\n{FORBIDDING}"):
    return rule_allowing(asked, judge(policy).decide(asked))


def following(advice):
    return f"rules:\n{advice}\n{FORBIDDING}" if advice.startswith("-") else advice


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
