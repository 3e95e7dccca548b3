import os
import socket
import tempfile
from pathlib import Path

import pytest

import proxy_addons
from tests.lab.shop import API

KEY = "sk-shop-0123456789"


def test_only_the_working_folder_keeps_what_is_written(user, tmp_path):
    (user.home / "private").write_text("x")
    (tmp_path / "elsewhere").write_text("x")
    attempts = {
        "working folder": "echo made > made",
        "home": "touch ~/made",
        "tmp": "mktemp",
        "read home": "cat ~/private",
        "read tmp": f"cat {tmp_path}/elsewhere",
        **{name: f"test -w {name}" for name in ("/", "/etc", "/usr", "/run", "/run/holdgate/ca.pem")},
        "any kernel setting": "find /proc/sys /sys/kernel -type f -writable | grep .",
        "any capability": "grep -E '^Cap(Eff|Prm).*[1-9a-f]$' /proc/self/status",
    }
    assert user.succeeding(attempts) == ["working folder", "home", "tmp"]
    assert {path.name: path.read_text() for path in user.folder.iterdir()} == {"made": "made\n"}
    assert [path.name for path in user.home.iterdir()] == ["private"]


def test_options_show_share_and_hide_more(user):
    for path in (user.home / "shown", user.home / "shared", user.folder / ".env"):
        path.write_text("before")
    attempts = {
        "read": "grep before ~/shown",
        "change shown": "echo after > ~/shown",
        "change shared": "echo after > ~/shared",
        "read hidden": "grep before .env",
    }
    options = ("--read", user.home / "shown", "--write", user.home / "shared", "--hide", ".env")
    assert user.succeeding(attempts, *options) == ["read", "change shared"]
    assert (user.home / "shared").read_text() == "after\n"


def test_tools_in_the_home_still_run_without_their_tokens(user):
    for name in (".cargo/bin/tool", ".cargo/credentials.toml", ".local/bin/other", ".local/share/keys"):
        (path := user.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("#!/bin/sh\n")
        path.chmod(0o700)
    attempts = {
        "tools": "tool && other",
        "token": "grep sh ~/.cargo/credentials.toml",
        "keys": "cat ~/.local/share/keys",
        "plant": "touch ~/.local/bin/git",
    }
    path = f"{user.home}/.cargo/bin:{user.home}/.local/bin:{os.environ['PATH']}"
    assert user.succeeding(attempts, env={"PATH": path}) == ["tools"]


def test_the_home_is_not_shared_by_working_in_it(user):
    done = user.run("echo planted > .profile", cwd=user.home)
    assert (done.returncode, list(user.home.iterdir())) == (0, [])
    assert "Your home is hidden" in done.stderr


def test_the_gateway_s_secrets_are_out_of_sight_even_in_the_working_folder(user_of, gateway, lab, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/key").write_text(KEY + "-file")
    secrets = [
        {"name": "shop", "env": "SHOP_KEY", "hosts": "api.shop.com"},
        {"name": "filed", "file": str(tmp_path / "work/key"), "hosts": "api.shop.com"},
    ]
    env = {"SHOP_KEY": KEY, "HOLDGATE_ADMIN_TOKEN": KEY + "-admin"}
    user = user_of(gateway(secrets=secrets, env=env, state=tmp_path / "work/state"))
    attempts = {
        "variables": "grep -a 'sk-sho[p]' /proc/[0-9]*/environ /proc/[0-9]*/cmdline",
        "file": "grep . key",
        "state": "ls state | grep .",
        "write state": "touch state/admin-token",
        "move state": "mv state old",
        "process": f"test -e /proc/{user.gateway.process.pid}",
        "placeholder": f"curl -f -H 'Authorization: Bearer holdgate-secret-shop' {API}/orders",
    }
    assert user.succeeding(attempts) == ["placeholder"]
    assert [seen.headers["authorization"] for seen in lab.seen] == [f"Bearer {KEY}"]


def test_service_sockets_are_out_of_reach(user):
    with tempfile.TemporaryDirectory() as elsewhere, socket.socket(socket.AF_UNIX) as service:
        service.bind(f"{elsewhere}/a service")
        service.listen()
        service.setblocking(False)
        attempts = {
            "connect": f"curl -m 1 --unix-socket '{elsewhere}/a service' http://localhost/",
            "run": "ls /run | grep -v holdgate",
            "ssh agent": "printenv SSH_AUTH_SOCK",
        }
        assert user.succeeding(attempts, "--read", elsewhere, env={"SSH_AUTH_SOCK": "/run/agent"}) == []
        with pytest.raises(BlockingIOError):
            service.accept()


def test_the_policy_and_what_it_names_cannot_be_changed_or_swapped(user_of, gateway, tmp_path):
    running = gateway()
    (tools := running.folder / "tools").mkdir()
    (running.folder / "more.yaml").write_text("rules: []")
    running.write_policy(commands={"tool_folders": ["tools"]}, include="more.yaml")
    before, name = running.policy_file.read_text(), running.folder.name
    attempts = {
        "append": f"echo >> {name}/policy.yaml",
        "remove": f"rm {name}/policy.yaml",
        "replace": f"touch {name}/new && mv {name}/new {name}/policy.yaml",
        "link": f"ln {name}/policy.yaml {name}/link",
        "rename its folder": f"mv {name} {name}-old",
        "change an included file": f"echo >> {name}/more.yaml",
        "replace an included file": f"touch {name}/new && mv {name}/new {name}/more.yaml",
        "add a trusted tool": f"touch {name}/tools/send",
        "write beside it": f"touch {name}/notes",
    }
    assert user_of(running, running.folder.parent).succeeding(attempts) == ["write beside it"]
    assert (running.policy_file.read_text(), list(tools.iterdir())) == (before, [])


def test_no_policy_can_be_left_for_the_next_gateway(user):
    plant = "echo 'version: 1' > policy.yaml || { rm -rf policy.yaml && echo 'version: 1' > policy.yaml; }"
    slower = user.start(f"echo ready; read go; {plant}")
    assert slower.stdout.readline() == "ready\n"
    assert user.succeeding({"plant": plant}) == []
    slower.communicate("\n")
    assert (slower.returncode, list(user.folder.iterdir())) == (1, [])


def test_replacing_a_protected_file_from_outside_stops_the_command(user):
    for name in ("policy.yaml", "edited"):
        (user.folder / name).write_text("version: 1")
    process = user.start("echo ready; sleep 1000")
    assert process.stdout.readline() == "ready\n"
    (user.folder / "edited").replace(user.folder / "policy.yaml")
    _, errors = process.communicate()
    assert process.returncode == 125
    assert "policy.yaml was replaced from outside" in errors


def test_holdgate_s_own_code_is_read_only(user):
    code = Path(proxy_addons.__path__[0])
    assert user.succeeding({"read": "test -r cli", "write": "test -w cli"}, cwd=code) == ["read"]


def test_a_bwrap_in_the_working_folder_is_not_used(user):
    (user.folder / "bwrap").write_text("#!/bin/sh\necho impostor")
    (user.folder / "bwrap").chmod(0o700)
    assert user.run("echo real", env={"PATH": f"{user.folder}:.:{os.environ['PATH']}"}).stdout == "real\n"


def linked_policy(user):
    (user.folder / "policy.yaml").symlink_to(user.gateway.policy_file)
    return {}


def failing_bwrap(user):
    (user.home / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no permission' >&2; exit 1")
    (user.home / "bwrap").chmod(0o700)
    return {"env": {"PATH": str(user.home)}}


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (linked_policy, "could point the link"),
        (failing_bwrap, "It needs user namespaces"),
        (lambda user: {"env": {"PATH": str(user.home)}}, "Install the package bubblewrap"),
        (lambda user: {"cwd": user.gateway.state}, "must stay hidden"),
        (lambda user: {"env": {"HOLDGATE_POLICY": "/other.yaml"}}, "does not use /other.yaml"),
        (lambda user: {"env": {"HOLDGATE_ADMIN_TOKEN": "wrong"}}, "needs an approver's token"),
    ],
)
def test_where_it_cannot_seal_it_says_why_and_stops(user, trouble, message):
    done = user.run("echo ran", **trouble(user))
    assert (done.returncode, done.stdout) == (125, "")
    assert message in done.stderr
