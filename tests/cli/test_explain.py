import json
import shlex

import pytest

POLICY = """version: 1
agents: [{name: coder, addresses: 10.0.0.1}]
rules: [{name: own branches, agent: coder, ref: agent/*, action: allow}]
"""
REPOSITORY = "https://github.com/acme/app.git"


@pytest.mark.parametrize(
    ("arguments", "code", "shown"),
    [
        ("get https://example.com", 0, "allowed (read)"),
        ("GET http://0x7f.1/", 1, "refused (address)"),
        ("GET example.com", 1, "Use a full https:// URL"),
        ("POST https://example.com/a", 1, 'at the end:\n           - {name: "post example.com/a"'),
        (
            "POST https://api.stripe.com/v1/refunds -d charge=ch_1&amount=500 --currency usd",
            1,
            "refund 5.00 USD of ch_1",
        ),
        ("""POST https://api.github.com/graphql -d ' {"query": "{a}"}'""", 0, "github.query"),
        ("GET https://example.com -H 'Upgrade: websocket'", 1, "websocket: true"),
        (f"POST {REPOSITORY} --push agent/fix --agent coder", 0, "Rule       own branches"),
        (f"POST {REPOSITORY}/ --push main --agent coder", 1, "push to main on acme/app"),
        ("GET https://example.com --agent codr", 2, "Did you mean 'coder'?"),
        ("GET https://example.com -H Upgrade", 2, "Name: value"),
    ],
)
def test_explain(holdgate, lab, arguments, code, shown):
    done = holdgate("explain", *shlex.split(arguments), policy=POLICY)
    assert (done.exit_code, shown in done.output) == (code, True), done.output
    assert not lab.names.queries and not lab.connections


def test_check_url_judges_one_url_or_many(holdgate):
    assert holdgate("check", "url", input="https://example.com/\r\n").exit_code == 0
    urls = {"https://example.com": "read", "file:///a": "scheme", "http://[::1]": "address", "": "malformed"}
    done = holdgate("check", "url", "--jsonl", input="\n".join(json.dumps({"text": url}) for url in urls))
    assert [json.loads(line)["reason"] for line in done.stdout.splitlines()] == list(urls.values())
    assert done.exit_code == 1
