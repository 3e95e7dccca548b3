"""A request can't choose to be git's, and git can't be taken for another agent."""

import pytest

from proxy_addons.services import git
from tests.clients.servers import git_backend
from tests.lab.namespace import require

REPOSITORY = "https://code.shop.com/app.git"
READS = {
    "git-upload-pack": (git.FETCH, "0000"),
    "git-receive-pack": (git.PUSH, "0000"),
    "info/lfs/objects/batch": (git.LFS, '{"operation": "download"}'),
    "info/lfs/locks/verify": (git.LFS, "{}"),
}


@pytest.fixture(autouse=True)
def server(lab, tmp_path):
    require("git")
    lab.routes["code.shop.com"] = git_backend(tmp_path / "server")


def reach(gate, repository, *options):
    """Which of git's reads get to the origin."""
    return [
        gate.curl(f"{repository}/{path}", f"-HContent-Type: {kind}", "-d", body, *options).reason is None
        for path, (kind, body) in READS.items()
    ]


def test_a_host_must_show_itself_to_be_a_git_server_to_any_worker(agent, gateway, lab):
    agent.run("git", "init", "--bare", "server/app.git")
    other, shop = gateway(state=agent.gate.state), "https://api.shop.com/orders.php/7/cancel"
    other.curl(f"{shop}/info/refs?service=git-upload-pack")
    assert not any(reach(other, shop) + reach(other, REPOSITORY))
    assert not lab.writes

    agent.run("git", "clone", REPOSITORY)
    lab.routes["code.shop.com"] = lambda visit: visit.reply()
    assert all(reach(other, REPOSITORY))
    assert not any(reach(other, "https://code.shop.com/orders.php"))
    assert not any(reach(other, REPOSITORY, "-HX-Original-URL: /orders.php/git-upload-pack"))


def test_git_is_the_agent_that_it_was_started_as(agent_of, lab):
    agents = [{"name": "ci", "password_env": "CI_PASSWORD"}, {"name": "local", "addresses": "127.0.0.1"}]
    rules = [{"name": "not ci", "agent": "ci", "host": "code.shop.com", "action": "refuse"}]
    env = dict.fromkeys(("CI_PASSWORD", "HOLDGATE_AGENT_PASSWORD"), "a-password-1")
    agent = agent_of("--agent", "ci", env=env, agents=agents, rules=rules)
    assert "refused by rule 'not ci'" in agent.fail("git", "ls-remote", REPOSITORY)
    assert not lab.seen
