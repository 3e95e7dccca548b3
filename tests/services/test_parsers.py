import gzip
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.formats.content import FORM, Content, Unreadable
from proxy_addons.services import git
from proxy_addons.services.parsers import PARSERS
from tests.asking import JSON, NEW, OLD, ask, outcome, packets

FETCH = packets("command=fetch\n", "agent=git/2.50 (Apple Git-155)\n", f"want {NEW}\n", "done\n", None)
LFS = {"operation": "download", "ref": {"name": "main"}, "objects": [{"oid": "a" * 64, "size": 1}]}
MUTATION = "mutation M { closeIssue { id } }"
BOTH = f"query Q {{ viewer {{ id }} }} {MUTATION}"


@pytest.mark.parametrize(
    ("path", "body", "kind", "expected"),
    [
        ("git-upload-pack", FETCH, git.FETCH, "allowed"),
        ("git-upload-pack", packets(f"want {NEW} thin-pack agent=git/2\n", None), git.FETCH, "allowed"),
        ("git-upload-pack", FETCH, FORM, "refused"),
        ("git-upload-pack?do=delete", FETCH, git.FETCH, "refused"),
        ("git-upload-pack", '{"order": 1}', git.FETCH, "refused"),
        ("git-upload-pack", FETCH + "more", git.FETCH, "refused"),
        ("git-upload-pack", packets("any text"), git.FETCH, "refused"),
        ("git-upload-pack", packets("agent=x&do=delete"), git.FETCH, "refused"),
        ("git-upload-pack", packets("agent=" + "x" * 2000), git.FETCH, "refused"),
        ("git-upload-pack/..%2Forders", FETCH, git.FETCH, "refused"),
        ("git-receive-pack", "0000", git.PUSH, "allowed"),
        ("git-receive-pack", "0000PACK", git.PUSH, "held"),
        ("git-receive-pack", packets(f"{OLD} {NEW} refs/heads/main", None), git.FETCH, "held"),
        ("info/lfs/objects/batch", LFS, git.LFS, "allowed"),
        ("info/lfs/objects/batch", LFS | {"operation": "upload"}, git.LFS, "held"),
        ("info/lfs/objects/batch", LFS | {"objects": [{"refund": 5}]}, git.LFS, "held"),
        ("info/lfs/objects/batch", LFS, JSON, "held"),
        ("info/lfs/objects/batch", LFS | {"objects": LFS["objects"] * 1000}, git.LFS, "allowed"),
        ("info/lfs/objects/batch", LFS | {"cursor": "x" * 1001}, git.LFS, "held"),
        ("info/lfs/objects/batch", LFS | {"transfers": ["basic"] * 17}, git.LFS, "held"),
        ("info/lfs/objects/batch", LFS | {"objects": [{"oid": "text", "size": 1}]}, git.LFS, "held"),
        ("info/lfs/objects/batch", LFS | {"text in a key": []}, git.LFS, "held"),
        ("info/lfs/objects/batch", '{"operation": "download"' + " " * 5000 + "}", git.LFS, "held"),
        ("info/lfs/locks/verify", {"cursor": "x" * 1001}, git.LFS, "refused"),
        ("info/lfs/locks/verify", {"ref": {"name": "main"}}, git.LFS, "allowed"),
    ],
)
def test_git_on_a_forge(path, body, kind, expected):
    assert outcome(ask(f"POST codeberg.org/app.git/{path}", body, kind)) == expected


def test_a_compressed_fetch_is_read():
    body = gzip.compress(FETCH.encode())
    assert (
        outcome(ask("POST codeberg.org/git-upload-pack", body, git.FETCH, {"Content-Encoding": "gzip"}))
        == "allowed"
    )


@pytest.mark.parametrize(
    ("query", "body", "expected"),
    [
        ("", {"query": '{ search(query: "mutation { a }") { id } }'}, "allowed"),
        ("", {"query": "fragment F on User { id } query { viewer { ...F } }"}, "allowed"),
        ("", [{"query": "{ a }"}, {"query": "{ b }", "variables": {}}], "allowed"),
        ("", {"query": BOTH, "operationName": "Q"}, "allowed"),
        ("?query=" + quote("{ a }"), "", "allowed"),
        ("", {"query": BOTH, "operationName": "M"}, "held"),
        ("", {"query": BOTH}, "held"),
        ("", {"query": f"# query\n{MUTATION}"}, "held"),
        ("", [{"query": "{ a }"}, {"query": MUTATION}], "held"),
        ("", {"query": "subscription { a }"}, "held"),
        ("", {"query": "{ a }", "Query": MUTATION}, "held"),
        ("", {"query": "{ a }", "extensions": {"persistedQuery": {}}}, "held"),
        ("", {"query": "{ a " * 5000 + "}" * 5000}, "held"),
        ("?operationName=M", {"query": BOTH, "operationName": "Q"}, "held"),
        ("?documentId=7", {"query": "{ a }"}, "held"),
        ("?documentId=7", "", "held"),
        ("?query=" + quote(MUTATION), "", "held"),
    ],
)
def test_graphql_on_a_listed_host(query, body, expected):
    assert outcome(ask(f"{'POST' if body else 'GET'} api.github.com/graphql{query}", body)) == expected


@pytest.mark.parametrize(
    "asked",
    [
        ask("POST example.com/graphql", {"query": "{ a }"}),
        ask("POST api.linear.app/projects/1/files/graphql", {"query": "{ a }"}),
        ask("GET example.com/api?query=" + quote(MUTATION)),
        ask("GET example.com/api?query=mutation" + "{a" * 3000 + "}" * 3000),
        ask("POST example.com/mcp", {"jsonrpc": "2.0", "method": "tools/list"}),
        ask("DELETE mcp.linear.app/mcp"),
        ask("DELETE mcp.linear.app/projects/mcp", headers={"Mcp-Session-Id": "1"}),
    ],
)
def test_graphql_and_mcp_elsewhere_are_plain_writes(asked):
    assert outcome(asked) == "refused"


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([{"method": "initialize"}, {"method": "notifications/initialized"}], "allowed"),
        ([{"method": "tools/list"}, {"method": "resources/read"}, {"id": 1, "result": {}}], "allowed"),
        ([{"method": "tools/list"}, {"method": "tools/call", "params": {"name": "get"}}], "held"),
        ([{"method": "tools/list", "Method": "tools/call"}], "held"),
        ([{"method": "tasks/cancel"}], "held"),
        ([{"order": 1}], "held"),
    ],
)
def test_mcp_on_a_listed_host(messages, expected):
    assert outcome(ask("POST mcp.linear.app/mcp", [{"jsonrpc": "2.0", **it} for it in messages])) == expected


def test_an_mcp_session_can_be_ended():
    assert outcome(ask("DELETE mcp.linear.app/mcp", headers={"Mcp-Session-Id": "1"})) == "allowed"


def shell(policy):
    return {"tools": [{"type": "shell", "environment": {"network_policy": {"type": policy}}}]}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"tools": [{"name": "mcp__a__b", "input_schema": {"properties": {"server_url": {}}}}]}, "allowed"),
        ({"tools": [{"type": "web_search"}], "mcp_servers": []}, "allowed"),
        ({"messages": [{"content": [{"type": "tool_use", "input": {"server_url": "u"}}]}]}, "allowed"),
        (shell("disabled"), "allowed"),
        (shell("allowlist"), "held"),
        ({"mcp_servers": [{"url": "u"}]}, "held"),
        ({"tools": [{"type": "mcp", "tunnel_id": "t"}]}, "held"),
        ({"tools": {"mcpServers": [{"name": "a"}]}}, "held"),
        ({"Tools": [{"connector_id": "gmail"}]}, "held"),
        ({"input": [{"type": "additional_tools", "tools": [{"type": "mcp"}]}]}, "held"),
        ({"requests": [{"params": {"mcp_servers": [{"url": "u"}]}}]}, "held"),
        ('{"mcp_servers": [{"url": "u"}], "mcp_servers": []}', "held"),
    ],
)
@pytest.mark.parametrize("url", ["api.openai.com/v1/responses", "api.anthropic.com/v1/messages"])
def test_a_model_call_is_held_if_it_may_use_remote_tools(url, body, expected):
    assert outcome(ask(f"POST {url}", body, JSON)) == expected


WORDS = st.sampled_from(["query", "method", "params", "name", "tools", "tools/call", "raw", "type", "{a}"])
DOCUMENTS = st.recursive(
    st.none() | st.integers() | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@given(
    DOCUMENTS.filter(lambda it: isinstance(it, dict | list)) | st.binary(max_size=20),
    st.sampled_from([JSON, FORM, git.FETCH, git.PUSH, git.LFS, "message/rfc822"]),
)
def test_a_parser_answers_in_text_or_says_that_it_cannot(body, kind):
    for parse in PARSERS.values():
        try:
            facts = parse(Content(ask("POST example.com/", body, kind))).facts
        except Unreadable:
            continue
        assert all(isinstance(value, str) for values in facts.values() for value in values)
