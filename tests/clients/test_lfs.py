import gzip
import hashlib
import json

import pytest

from tests.clients.servers import git_backend
from tests.clients.test_git import CONFIG, URL, branches, checkout
from tests.lab.namespace import require
from tests.packing import TOKEN

LFS = {"Content-Type": "application/vnd.git-lfs+json"}
FILES = {"a.bin": b"first model", "b.bin": b"second model"}


@pytest.fixture
def storage(lab, tmp_path):
    """What the LFS server has been given and has verified. Objects go to another host, as GitHub's do."""
    require("git-lfs")
    (tmp_path / ".gitconfig").write_text(CONFIG)
    git, given, verified = git_backend(tmp_path / "server"), {}, {}

    def actions(oid):
        upload = {"href": f"https://objects.shop.com/{oid}?sig=1", "header": {"X-Part": "1"}}
        return {} if oid in given else {"actions": {"upload": upload, "verify": {"href": f"{URL}/verify"}}}

    def forge(visit):
        if visit.path.endswith("/objects/batch"):
            answer = {"objects": [it | actions(it["oid"]) for it in json.loads(visit.body)["objects"]]}
            visit.reply(200, gzip.compress(json.dumps(answer).encode()), LFS | {"Content-Encoding": "gzip"})
        elif visit.path.endswith("/locks/verify"):
            visit.reply(200, b'{"ours": [], "theirs": []}', LFS)
        elif visit.path.endswith("/verify"):
            oid = json.loads(visit.body)["oid"]
            verified[oid] = given[oid]
            visit.reply(200, b"{}", LFS)
        else:
            git(visit)

    def objects(visit):
        assert visit.headers["X-Part"] == "1" and "Holdgate-Ticket" not in visit.headers
        given[visit.path[1:65]] = visit.body
        visit.reply(200)

    lab.routes["github.com"], lab.routes["objects.shop.com"] = forge, objects
    return verified


def commit_objects(agent, files):
    for name, data in files.items():
        (agent.home / "app" / name).write_bytes(data)
    script = "git lfs install --local && git lfs track '*.bin' && git add -A && git commit -m Models"
    agent.run("sh", "-c", script, cwd="app")
    return agent.run("git", "rev-parse", "HEAD", cwd="app").strip()


def test_a_push_completes_after_one_approval(agent_of, storage):
    # The rule would let the push by, though no rule allows its objects.
    agent = agent_of(rules=[{"name": "forward", "push": "fast-forward", "action": "allow"}])
    checkout(agent)
    head = commit_objects(agent, FILES)
    agent.hold("git", "push", "origin", "main", cwd="app")
    [draft] = agent.gate.api("GET", "/holds").json()["items"]
    assert "b.bin (added, an LFS object of 12 bytes)" in agent.gate.cli("show", draft["id"]).stdout
    assert not storage and branches(agent)["main"] != head
    agent.approve("approved")
    agent.run("git", "push", "origin", "main", cwd="app")
    assert sorted(storage.values()) == [*FILES.values()] and branches(agent)["main"] == head


def test_an_upload_by_itself_is_held_and_then_completes(agent, storage):
    checkout(agent)
    commit_objects(agent, FILES)
    agent.hold("git", "lfs", "push", "origin", "main", cwd="app")
    agent.approve("approved")
    agent.run("git", "lfs", "push", "origin", "main", cwd="app")
    assert sorted(storage.values()) == [*FILES.values()]


def test_a_free_branch_takes_objects_but_no_key_and_no_other_content(agent_of, storage, lab):
    agent = agent_of(rules=[{"name": "own", "operation": "git.push", "ref": "agent/*", "action": "allow"}])
    checkout(agent)
    commit_objects(agent, FILES)
    agent.run("git", "push", "origin", "HEAD:agent/models", cwd="app")
    commit_objects(agent, {"c.bin": TOKEN.encode()})
    agent.fail("git", "-c", "lfs.transfer.maxretries=1", "push", "origin", "HEAD:agent/models", cwd="app")
    assert sorted(storage.values()) == [*FILES.values()]

    named = {"oid": hashlib.sha256(b"named").hexdigest(), "size": 5}
    batch = {"operation": "upload", "ref": {"name": "refs/heads/agent/a"}, "objects": [named]}
    with agent.gate.client() as client:
        answer = client.post(f"{URL}/info/lfs/objects/batch", content=json.dumps(batch), headers=LFS).json()
        href, header = answer["objects"][0]["actions"]["upload"].values()
        tries = [(href, b"other"), (f"{href}&more=1", b"named"), (href, b"named")]
        statuses = [client.put(url, content=data, headers=header).status_code for url, data in tries]
    assert statuses == [403, 403, 200]
    assert [seen.body for seen in lab.writes if named["oid"] in seen.path] == [b"named"]
