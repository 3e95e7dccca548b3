import base64
import random
import re

import pytest

from tests.clients.servers import git_backend
from tests.lab.namespace import require
from tests.lab.network import until

URL = "https://github.com/acme/app.git"
SERVER = "server/acme/app.git"
CONFIG = """
[user]
name = Agent
email = agent@example.com
[init]
defaultBranch = main
[core]
compression = 0
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
"""


@pytest.fixture(autouse=True)
def forge(lab, tmp_path):
    require("git")
    (tmp_path / ".gitconfig").write_text(CONFIG)
    lab.routes["github.com"] = git_backend(tmp_path / "server")


def checkout(agent):
    """A working copy in `app`, one commit ahead of the server."""
    agent.run("git", "init", "app")
    commit(agent, b"first")
    agent.run("git", "clone", "--bare", "app", SERVER)
    agent.run("git", "remote", "add", "origin", URL, cwd="app")
    return commit(agent, b"second")


def commit(agent, content):
    (agent.home / "app/file").write_bytes(content)
    agent.run("git", "add", "file", cwd="app")
    agent.run("git", "commit", "-m", "Change the file", cwd="app")
    return agent.run("git", "rev-parse", "HEAD", cwd="app").strip()


def branches(agent):
    listed = agent.run("git", "for-each-ref", "--format=%(refname:short) %(objectname)", cwd=SERVER)
    return dict(line.split() for line in listed.splitlines())


def pushes(lab):
    return [seen for seen in lab.writes if seen.path.endswith("receive-pack") and seen.body != b"0000"]


def test_clones_of_every_kind_pass(agent):
    checkout(agent)
    kinds = [[], ["--depth=1"], ["--filter=blob:none"], ["--shallow-since=2001-01-01"]]
    for version in ("0", "2"):
        for number, options in enumerate(kinds):
            copy = f"copy-{version}-{number}"
            output = agent.run("git", "-c", f"protocol.version={version}", "clone", *options, URL, copy)
            assert "warning" not in output
            assert (agent.home / copy / "file").read_bytes() == b"first"


def test_a_fetch_that_git_compresses_passes(agent, lab):
    checkout(agent)
    agent.run(
        "sh", "-c", "for n in $(seq 40); do git commit --allow-empty -qm $n && git tag v$n; done", cwd="app"
    )
    agent.run("git", "push", "--tags", f"../{SERVER}", cwd="app")
    agent.run("git", "clone", URL, "copy")
    assert len(agent.run("git", "tag", cwd="copy").split()) == 40
    assert "gzip" in [seen.headers.get("content-encoding") for seen in lab.seen]


def test_a_push_is_rejected_as_held_and_lands_once(agent, lab):
    head = checkout(agent)
    push = ("git", "push", "origin", "HEAD:release")
    assert "! [remote rejected] HEAD -> release" in agent.hold(*push, cwd="app")
    agent.hold(*push, cwd="app")
    assert not pushes(lab)
    assert agent.approve() == "push to release on acme/app"
    assert branches(agent)["release"] == head
    assert "Everything up-to-date" in agent.run(*push, cwd="app")
    assert len(pushes(lab)) == 1


def test_a_push_of_200_megabytes(agent, lab):
    checkout(agent)
    head = commit(agent, random.Random(1).randbytes(1_000_000) * 200)
    agent.hold("git", "push", "origin", "main", cwd="app")
    assert not pushes(lab)
    agent.approve()
    assert branches(agent) == {"main": head}
    assert [len(seen.body) > 200_000_000 for seen in pushes(lab)] == [True]


def test_rules_tell_branches_apart(agent_of, lab):
    agent = agent_of(
        rules=[
            {"name": "own", "ref": "agent/*", "action": "allow"},
            {"name": "tags", "ref": "refs/tags/*", "action": "refuse", "use_instead": "Ask for a release."},
        ]
    )
    head = checkout(agent)
    agent.run("git", "push", "origin", "HEAD:agent/fix", cwd="app")
    agent.hold("git", "push", "origin", "HEAD:agent/more", "main", cwd="app")
    assert "Ask for a release." in agent.fail("git", "push", "origin", "HEAD:refs/tags/v1", cwd="app")
    assert [name for name, at in branches(agent).items() if at == head] == ["agent/fix"]
    assert len(pushes(lab)) == 1


def test_a_newer_push_replaces_the_older_draft(agent):
    checkout(agent)
    agent.hold("git", "push", "origin", "main", cwd="app")
    head = commit(agent, b"third")
    agent.hold("git", "push", "origin", "main", cwd="app")
    newer, older = agent.gate.api("GET", "/holds?state=held&state=expired").json()["items"]
    assert (older["state"], older["note"]) == ("expired", f"Draft {newer['id']} replaced it.")
    shown = agent.gate.cli("show", newer["id"]).stdout
    assert "Fast-forward" in shown and "| -first" in shown and "| +third" in shown
    agent.approve()
    assert branches(agent) == {"main": head}


def test_a_grant_covers_no_force_push_and_a_declined_push_is_rejected(agent):
    gate, push = agent.gate, ("git", "push", "--force", "origin", "main")
    checkout(agent)
    gate.approve(re.search(r"/holds/(\w+)", agent.hold(*push, cwd="app"))[1], "--uses", "5")
    until(lambda: not gate.api("GET", "/holds").json()["items"])
    head = commit(agent, b"third")
    agent.run(*push, cwd="app")
    agent.run("git", "commit", "--amend", "-m", "Reworded", cwd="app")
    forced = re.search(r"/holds/(\w+)", agent.hold(*push, cwd="app"))[1]
    assert "approval of its own" in gate.cli("approve", forced, "--uses", "5").stderr
    agent.run("git", "config", "receive.denyNonFastForwards", "true", cwd=SERVER)
    assert agent.approve() == "force push to main on acme/app"
    draft = gate.api("GET", f"/holds/{forced}").json()["draft"]
    assert (draft["status"], draft["outcome"]) == (200, "rejected") and "non-fast-forward" in draft["note"]
    assert branches(agent) == {"main": head}


def test_git_answers_the_challenge_for_a_named_agent(agent_of):
    agent = agent_of(
        "--agent",
        "coder",
        env={"HOLDGATE_AGENT_PASSWORD": "p@ss: 7/d1c0ffee-long-enough"},
        agents=[{"name": "coder", "password_env": "HOLDGATE_AGENT_PASSWORD"}],
    )
    checkout(agent)
    agent.run("git", "clone", URL, "copy")
    assert (agent.home / "copy/file").read_bytes() == b"first"


def test_git_signs_in_with_a_placeholder(agent_of, lab):
    secrets = [{"name": "github", "env": "TOKEN", "hosts": "github.com"}]
    agent = agent_of(env={"TOKEN": "the-real-token"}, secrets=secrets)
    backend, login = lab.routes["github.com"], base64.b64encode(b"me:the-real-token").decode()

    def private(visit):
        if visit.headers.get("Authorization") == f"Basic {login}":
            backend(visit)
        else:
            visit.reply(401, b"", {"WWW-Authenticate": 'Basic realm="git"'})

    lab.routes["github.com"] = private
    head = checkout(agent)
    url = URL.replace("//", "//me:holdgate-secret-github@")
    agent.run("git", "clone", url, "copy")
    agent.hold("git", "push", url, "main", cwd="app")
    agent.approve()
    assert branches(agent) == {"main": head}


def test_a_refused_clone_says_why(agent_of, lab):
    agent = agent_of(
        rules=[{"name": "no", "host": "github.com", "action": "refuse", "use_instead": "Use ours."}]
    )
    assert "Use ours." in agent.fail("git", "clone", URL)
    assert not lab.seen
