import re
import select
import socket
import sys

import httpx
import pytest

from tests.lab import names
from tests.lab.gateway import Gateway
from tests.lab.network import PUBLIC, PUBLIC6, until
from tests.lab.origin import Origin
from tests.lab.shop import API, RULES, WWW

STATUS = "curl -s -o /dev/null -w '%{http_code} '"


def python(source):
    return f'{sys.executable} -c "{source}"'


def test_the_gateway_decides_what_leaves(user_of, gateway, lab):
    user = user_of(gateway(rules=RULES))
    done = user.run(
        f"{STATUS} {WWW}/page; {STATUS} -d x {WWW}/form; {STATUS} -d amount=5 {API}/refunds;"
        + python(f"import urllib.request as r; print(r.urlopen('{WWW}/python').status)")
    )
    assert done.stdout == "200 403 428 200\n"
    assert [(seen.method, seen.path) for seen in lab.seen] == [("GET", "/page"), ("GET", "/python")]

    [held] = [entry for entry in user.gateway.log() if entry.get("reason") == "held"]
    user.gateway.approve(held["hold"])
    assert [seen.body for seen in until(lambda: lab.writes)] == [b"amount=5"]


def test_a_large_body_crosses_whole_in_both_directions(user, lab):
    done = user.run(
        f"head -c 3000000 /dev/zero | {STATUS} --data-binary @- {API}/notes;"
        f"curl -s '{WWW}/mebibytes?n=7' | wc -c"
    )
    assert done.stdout == f"200 {7 << 20}\n"
    assert [seen.body for seen in lab.writes] == [bytes(3_000_000)]


def test_tcp_udp_and_dns_have_no_way_round(user, lab):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind((PUBLIC, 0))
        ask = f"dns.query.udp(dns.message.make_query('leak.shop.com', 'A'), '{names.ADDRESS}', 0.3)"
        attempts = {
            "tcp": f"curl --noproxy '*' http://{PUBLIC}/",
            "tcp6": f"curl --noproxy '*' -g http://[{PUBLIC6}]/",
            "loopback": "curl http://127.0.0.1/",
            "admin": f"curl {user.gateway.admin_url}/healthz",
            "admin by proxy": f"curl -f --noproxy '' {user.gateway.admin_url}/healthz",
            "udp": python(f"import socket; socket.socket(type=2).sendto(b'x', {receiver.getsockname()})"),
            "dns": python(f"import dns.query, dns.message; {ask}"),
            "proxy": "curl -f http://holdgate.internal/ca.pem",
        }
        assert user.succeeding(attempts) == ["proxy"]
        with pytest.raises(BlockingIOError):
            receiver.recv(1, socket.MSG_DONTWAIT)
    assert lab.connections == lab.names.queries == []


def test_it_runs_as_a_named_agent(user_of, gateway, lab):
    agents = [{"name": "ada", "password_env": "ADA_PASSWORD"}]
    user = user_of(gateway(agents=agents, env={"ADA_PASSWORD": "pass:word@1"}))
    assert "Give --agent" in user.run(f"{STATUS} http://www.shop.com/nobody").stderr
    done = user.run(f"{STATUS} {WWW}/ada", "--agent", "ada", env={"HOLDGATE_AGENT_PASSWORD": "pass:word@1"})
    assert done.stdout == "200 "
    assert [seen.path for seen in lab.seen] == ["/ada"]


def test_a_stopped_gateway_leaves_no_way_out(user_of, gateway, lab):
    user = user_of(gateway())
    process = user.start(f"echo ready; read go; {STATUS} {WWW}/")
    assert process.stdout.readline() == "ready\n", process.stderr.read()
    user.gateway.crash()
    assert process.communicate("\n") == ("000 ", "")
    assert lab.connections == []


def test_a_service_on_the_host_s_loopback_is_reached_if_the_policy_allows(user_of, gateway, lab):
    lab.private_allowed = True
    with Origin(lab, "127.0.0.1", 11434):
        user = user_of(gateway(network={"allow_private": ["127.0.0.1"], "ports": [80, 443, 11434]}))
        url = "http://127.0.0.1:11434/api"
        assert user.inside(f"{STATUS} {url}; {STATUS} -d x {url}") == "200 403 "
    assert [(seen.method, seen.path) for seen in lab.seen] == [("GET", "/api")]


def test_a_published_port_opens_the_command_s_server(user):
    (user.folder / "page").write_text("served")
    process = user.start(f"exec {sys.executable} -um http.server -b 127.0.0.1 3000", "--publish", "3300:3000")
    assert process.stdout.readline().startswith("Serving")
    assert [httpx.get("http://127.0.0.1:3300/page").text for _ in range(2)] == ["served"] * 2
    assert "Can't publish port 3300" in user.run("true", "--publish", "3300").stderr


@pytest.fixture
def alone(user_of, lab, tmp_path_factory):
    """A user whose gateway has a policy and ports, and is not running."""
    return user_of(Gateway(lab, tmp_path_factory.mktemp("unstarted"), rules=RULES))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_it_starts_a_gateway_that_stays_until_the_last_draft_is_decided(alone, lab):
    (alone.folder / "policy.yaml").write_text("an unrelated: [file")
    (alone.folder / "click.py").write_text("raise SystemExit('imported from the working folder')")
    process = alone.start(f"{STATUS} -d a=1 {API}/refunds; echo; read go", env={"HOLDGATE_LISTEN": None})
    assert process.stdout.readline() == "428 \n"
    assert "api.shop.com" in alone.gateway.cli("holds", "--json").stdout
    _, errors = process.communicate("\n")
    assert (process.returncode, lab.seen) == (0, [])
    assert errors.startswith(f"holdgate: Started a gateway. Policy: {alone.gateway.policy_file}.\n")
    draft = re.search(r"Still waiting: 1\n +(\w+)  POST api.shop.com/refunds", errors)[1]
    assert alone.inside("echo next") == "next\n"
    alone.gateway.approve(draft)
    assert [seen.body for seen in until(lambda: lab.writes)] == [b"a=1"]
    until(lambda: not is_listening(alone.gateway.admin_port))


def test_sandboxes_share_one_gateway_until_the_last_is_killed(alone):
    both = [alone.start(f"echo ready; read go; {STATUS} {WWW}/; echo; sleep 1000") for _ in range(2)]
    assert [process.stdout.readline() for process in both] == ["ready\n"] * 2
    [starter] = select.select([process.stderr for process in both], [], [], 0)[0]
    first, last = sorted(both, key=lambda process: process.stderr is not starter)
    first.kill()
    assert first.stdout.read() == ""
    print(file=last.stdin, flush=True)
    assert last.stdout.readline() == "200 \n"
    last.kill()
    until(lambda: not is_listening(alone.gateway.admin_port))


def test_a_local_policy_that_is_not_in_force_is_pointed_out(user):
    (user.folder / "policy.yaml").write_text("version: 1")
    done = user.run("true", env={"HOLDGATE_POLICY": None})
    assert done.stderr == f"holdgate: Using the running gateway. Policy: {user.gateway.policy_file}.\n"


def test_a_bad_policy_is_explained_and_nothing_runs(alone):
    alone.gateway.policy_file.write_text("version: 1\nnetwrk: {}")
    done = alone.run("echo ran")
    assert (done.returncode, done.stdout) == (125, "")
    assert "policy.yaml:2: netwrk" in done.stderr
