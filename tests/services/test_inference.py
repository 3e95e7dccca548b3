import pytest

from tests.asking import ask, judge

OPENAI, ANTHROPIC = "eu.api.openai.com/v1/responses", "api.anthropic.com/v1/messages"
GEMINI = "generativelanguage.googleapis.com/v1beta/interactions"
VERTEX = (
    "aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu/publishers/google/models/m:generateContent"
)
SERVER = {"type": "mcp", "server_url": "https://mcp.example"}
LOOKS_REMOTE = {"server_url": "u", "network": "n", "type": "mcp"}


def verdict(url, **call):
    return judge().decide(ask(f"POST {url}", {"model": "m", **call}))


@pytest.mark.parametrize(
    ("url", "call"),
    [
        (OPENAI, {"input": [{"type": "configuration_update", "tools": {"replace": [[SERVER]]}}]}),
        (OPENAI, {"a_field_of_next_year": {"inside": [SERVER]}}),
        (GEMINI, {"input": [{"added_tools": [{"type": "mcp_server", "url": "u"}]}]}),
        (GEMINI, {"environment": {"type": "remote", "network": {"allowlist": [{"domain": "*"}]}}}),
        (GEMINI, {"environment": {"type": "remote"}}),
        (GEMINI, {"environment": "remote"}),
        (GEMINI, {"webhookConfig": {"uris": ["u"]}}),
        (VERTEX, {"tools": [{"retrieval": {"externalApi": {"endpoint": "u"}}}]}),
    ],
)
def test_a_call_that_reaches_out_is_held_wherever_it_says_so(url, call):
    assert verdict(url, **call).decided_by.endswith(".remote_tools")


@pytest.mark.parametrize(
    ("url", "call"),
    [
        (OPENAI, {"tools": [{"type": "function", "parameters": {"properties": LOOKS_REMOTE}}]}),
        (OPENAI, {"tools": [{"type": "shell", "environment": {"network_policy": {"type": "disabled"}}}]}),
        (ANTHROPIC, {"messages": [{"content": [{"type": "tool_use", "input": LOOKS_REMOTE}]}]}),
        (VERTEX, {"contents": [{"parts": [{"functionResponse": {"response": LOOKS_REMOTE}}]}]}),
        (VERTEX, {"generationConfig": {"responseSchema": {"properties": LOOKS_REMOTE}}}),
        (GEMINI, {"environment": {"type": "remote", "network": "disabled"}}),
    ],
)
def test_the_callers_own_tools_and_data_declare_nothing(url, call):
    assert verdict(url, **call).reason == "read"


@pytest.mark.parametrize(("body", "expected"), [('{"a": 1}', "allowed"), ('{"mcp_servers": [1]}', "held")])
def test_a_call_without_a_content_type_is_read_as_json(body, expected):
    asked = ask("POST bedrock-runtime.us-east-1.amazonaws.com/model/m/invoke", body)
    bare = type(asked)(asked.method, asked.target, body=asked.body)
    assert judge().decide(bare).outcome == expected
