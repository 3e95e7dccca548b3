import re
from pathlib import Path

import pytest

from proxy_addons.policy import Policy, PolicyError, load_policy, parse_policy

SHIPPED = Path(__file__).parents[2] / "policy.yaml"
CLEAN = """\
version: 1
network:
  deny: [xn--bcher-kva.de]
limits: {response_body: 10000000}
approvals: {wait: 90s}
redirects: {mode: relay}
rules:
  - {name: r, host: [api.shop.com], methods: [POST], risk: {write: true, reversible: false}}
"""


def test_the_shipped_policy_is_the_built_in_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_policy(SHIPPED).model_dump() == load_policy().model_dump() == Policy(version=1).model_dump()


def test_the_shipped_policy_s_examples_are_valid():
    head, examples = SHIPPED.read_text().split("version: 1")
    policy = parse_policy(f"{head}version: 1{re.sub('(?m)^# ', '', examples)}")
    assert [rule.name for rule in policy.rules] == ["refunds", "notes"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("[POST]", "post"),
        CLEAN.replace("10000000", "10 MB"),
        CLEAN.replace("90s", "1 min 30 sec"),
        CLEAN.replace("[xn--bcher-kva.de]", "BÜCHER.de."),
        CLEAN.replace("[api.shop.com]", "API.Shop.com"),
        CLEAN.replace("relay", "Relay"),
        CLEAN.replace("true", "yes").replace("false", "No"),
        CLEAN.replace("version: 1", "---\nversion: '1'"),
        CLEAN + "secrets:\ntimeouts:\n",
    ],
)
def test_a_file_as_people_save_it_means_the_same(saved):
    assert parse_policy(saved).model_dump() == parse_policy(CLEAN).model_dump()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "policy.yaml:1: version: this key is required"),
        ("version: 2", "policy.yaml:1: version: Input should be 1. It is '2'."),
        ("version: 1\nredirects: {mode: folow}", "It is 'folow'."),
        ("version: 1\nnetwork: {ports: [80, http]}", "It is 'http'."),
        ("version: 1\nrules\xa0: []", "no-break space (U+00A0) at line 2, column 6"),
        ("version: 1\nredirects:\n  mode:\xa0relay", "no-break space (U+00A0) at line 3, column 8"),
        ("version:\xa01\nrules: []", "no-break space (U+00A0) at line 1, column 9"),
        ("version: 1\nrules: {name: a, path: /a\u200b, action: refuse}", "zero width space (U+200B)"),
        ("version: 1\nnetwrok: {}", "policy.yaml:2: netwrok: unknown key. Did you mean 'network'?"),
        ("version: 1\nlimits: {}\nlimits: {}", "policy.yaml:3: limits: already set on line 2"),
        (
            "version: 1\nlimits:\n  request_body: 1,5 GB",
            "policy.yaml:3: limits.request_body: '1,5 GB' is not a size",
        ),
        ("version: 1\napprovals:\n  wait: -3s", "policy.yaml:3: approvals.wait: '-3s' is not a duration"),
        (
            "version: 1\nnetwork:\n  deny:\n  - a.com\n  - https://b.com",
            "policy.yaml:5: network.deny[1]: 'https://b",
        ),
        (
            "version: 1\nnetwork:\n  deny: a.com, b.com",
            "policy.yaml:3: network.deny: 'a.com, b.com' is not a host",
        ),
        ("version: 1\nnetwork:\n  deny: [*.a.com]", "policy.yaml:3: this is not YAML"),
        ("version: 1\nnetwork:\n\tports: 80", "Indent with spaces"),
        ("version: 1\nagents: [{name: a}]", "policy.yaml:2: agents[0]: nothing identifies this agent"),
        ("version: 1\nsecrets: [{name: s, env: S, hosts: a.com, agents: bob}]", "no agent is named 'bob'"),
        ("version: 1\nx: !!python/object:os.system {}", "policy.yaml:2: this is not YAML"),
        ("version: 1 # caf\xe9".encode("latin-1"), "Save it as UTF-8"),
        ("a: " + "[" * 5000, "nested too deeply"),
        ("a: &a [*a]", "with its aliases expanded"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mistake_is_named_with_its_place(source, message):
    with pytest.raises(PolicyError, match=re.escape(message)):
        parse_policy(source)


@pytest.mark.parametrize(
    "line",
    [
        "network: {upstream_proxy: 'socks5://me:hunter2@proxy.example:1080'}",
        "network: {upstream_proxy: 'http://me:hunter2/x@proxy.example'}",
        "network: {upstream_proxy: 'me:a hunter2@proxy.example'}",
        "network: {deny: 'https://me:it''s hunter2@a.example'}",
        "network: {'upstream_proxy:http://me:hunter2@proxy.example': 1}",
        "network: http://me:hunter2@proxy.example",
        "agents: [{name: a, password: hunter2}]",
        "secrets: [hunter2]",
    ],
)
def test_a_mistake_never_quotes_a_password(line):
    with pytest.raises(PolicyError) as caught:
        parse_policy(f"version: 1\n{line}")
    assert "hunter2" not in str(caught.value)


def including(folder, included, own=""):
    (folder / "shared").mkdir()
    (folder / "shared/base.yaml").write_text(included)
    (folder / "p.yaml").write_text(f"version: 1\ninclude: shared/base.yaml\n{own}")
    return load_policy(folder / "p.yaml")


def test_an_included_file_goes_first_and_keeps_its_own_folder(tmp_path):
    base = "rules: {name: base, action: refuse}\nagents: [{name: a, password_file: a.txt}]"
    policy = including(tmp_path, base, "rules: [{name: own, agent: a, action: allow}]")
    assert [rule.name for rule in policy.rules] == ["base", "own"]
    assert policy.agents[0].password_file == tmp_path / "shared/a.txt"


@pytest.mark.parametrize(
    ("included", "own", "message"),
    [
        ("\nrules: [{name: a, action: alow}]", "", "base.yaml:2: rules[0].action"),
        ("\nrules: [{name: a, agent: bob, action: allow}]", "", "base.yaml:2: rules[0].agent: no agent"),
        (
            "rules: [{name: a, action: hold}]",
            "rules: [{name: a, action: hold}]",
            "p.yaml:3: rules[0]: the name",
        ),
        ("rules: [{name: a, action: hold}]", "rules: [{name: b, action: x}]", "p.yaml:3: rules[0].action"),
        ("", "", "base.yaml: this included file is empty"),
        ("network: {ports: 22}", "", "base.yaml:1: network: unknown key"),
        ("include: ../p.yaml", "", "base.yaml:1: include: unknown key"),
    ],
)
def test_a_mistake_is_named_in_the_file_that_has_it(tmp_path, included, own, message):
    with pytest.raises(PolicyError, match=re.escape(message)):
        including(tmp_path, included, own)


def test_paths_start_at_the_policy_s_folder(tmp_path):
    (tmp_path / "p.yaml").write_text("version: 1\nnetwork: {upstream_ca: roots.pem}")
    assert load_policy(tmp_path / "p.yaml").network.upstream_ca == tmp_path / "roots.pem"


def test_a_policy_in_the_working_folder_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "policy.yaml").write_text("version: 1\nunmatched_writes: hold")
    monkeypatch.chdir(tmp_path)
    assert load_policy() == parse_policy("version: 1")
