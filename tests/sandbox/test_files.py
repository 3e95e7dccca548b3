import os
import socket
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import proxy_addons
from tests.lab.shop import API

KEY = "sk-shop-0123456789"
SOCKETS = """
import errno, os, socket

own = ["own", "/tmp/own", "\\0abstract"]
servers = [socket.create_server(name, family=socket.AF_UNIX) for name in own]
print(os.environ.get("SSH_AUTH_SOCK"))
for name in ["later", "missing", *own]:
    print(errno.errorcode.get(socket.socket(socket.AF_UNIX).connect_ex(name), "ok"))
"""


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
    assert {path.name for path in user.home.iterdir()} == {"private", ".cache"}
    assert list((user.gateway.state / "sandboxes").iterdir()) == []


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
    assert (done.returncode, (user.home / ".profile").exists()) == (0, False)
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


def test_a_socket_that_is_opened_outside_is_out_of_reach_and_its_own_work(user):
    (user.folder / "program.py").write_text(SOCKETS)
    process = user.start(f"echo ready; read go; {sys.executable} program.py", env={"SSH_AUTH_SOCK": "/run/a"})
    assert process.stdout.readline() == "ready\n"
    with socket.socket(socket.AF_UNIX) as service, chdir(user.folder):
        service.bind("later")
        service.listen()
        service.setblocking(False)
        output, errors = process.communicate("\n")
        assert output.split() == ["None", "ECONNREFUSED", "ENOENT", "ok", "ok", "ok"], errors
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


def test_the_policy_s_addons_cannot_be_changed(user_of, gateway, tmp_path):
    (tmp_path / "work").mkdir()
    (addon := tmp_path / "work/house.py").write_text("def request(flow): pass")
    attempts = {
        "append": "echo >> house.py",
        "replace": "touch new && mv new house.py",
        "read": "cat house.py",
    }
    assert user_of(gateway(addons=[str(addon)])).succeeding(attempts) == ["read"]


def test_no_policy_or_profile_can_be_left_for_a_later_run(user):
    attempts = {
        "policy": "mkdir -p ~/.config/holdgate && touch ~/.config/holdgate/policy.yaml",
        "move its folder": "mv ~/.config ~/old",
        "anything else": "touch ~/.config/other",
    }
    assert user.succeeding(attempts, "--write", user.home) == ["anything else"]


def test_replacing_a_protected_file_from_outside_stops_the_command(user):
    user.save({".env": "A=1", "edited": "A=2"}, user.folder)
    process = user.start("echo ready; sleep 1000", "--hide", ".env")
    assert process.stdout.readline() == "ready\n"
    (user.folder / "edited").replace(user.folder / ".env")
    _, errors = process.communicate()
    assert process.returncode == 125
    assert ".env was replaced from outside" in errors


def test_shared_paths_may_be_links_devices_or_saved_by_renaming(user):
    user.save({"dotfiles/tool.conf": "before", "dotfiles/notes/a": "noted"})
    (user.home / "tool.conf").symlink_to("dotfiles/tool.conf")
    (user.home / "notes").symlink_to(user.home / "dotfiles/notes")
    options = ("--write", user.home / "tool.conf", "--read", user.home / "notes", "--write", "/dev/zero")
    script = "cat ~/notes/a; head -c3 /dev/zero | wc -c; sed -i --follow-symlinks s/before/after/ ~/tool.conf"
    assert user.inside(script, *options) == "noted3\n"
    assert (user.home / "tool.conf").is_symlink() and (user.home / "tool.conf").read_text() == "after"


def test_a_link_in_place_of_a_shared_file_is_not_followed(user):
    user.save({"shared": "mine", "private": "secret"})
    user.inside("rm ~/shared; ln -s ~/private ~/shared", "--write", user.home / "shared")
    assert (user.home / "shared").read_text() == "mine"


def test_caches_last_for_the_project_and_are_not_the_user_s(user, tmp_path):
    user.save({".cache/pip/wheel": "mine", ".cargo/registry/crate": "mine"})
    user.inside("mkdir ~/.cache/pip; echo theirs | tee ~/.cache/pip/wheel ~/.cargo/registry/crate")
    both = "cat ~/.cache/pip/wheel ~/.cargo/registry/crate"
    assert (user.inside(both), user.outside(both)) == ("theirs\ntheirs\n", "minemine")
    (tmp_path / "other").mkdir()
    assert user.run(both, cwd=tmp_path / "other").stdout == ""


def test_root_reads_only_what_anyone_may(user, tmp_path):
    """The test's own /etc stands in for the machine's, with one file that only its owner reads."""
    lay = "mount -t tmpfs own /etc; echo open > /etc/motd; (umask 077; echo closed > /etc/shadow)"
    prefix = ("unshare", "--mount", "sh", "-ec", f'{lay}; exec "$@"', "-")
    assert user.run("cat /etc/motd /etc/shadow; ls /var", prefix=prefix).stdout == "open\ntmp\n"


def test_holdgate_s_own_code_is_read_only(user):
    code = Path(proxy_addons.__path__[0])
    assert user.succeeding({"read": "test -r cli", "write": "test -w cli"}, cwd=code) == ["read"]


def test_a_bwrap_in_the_working_folder_is_not_used(user):
    (user.folder / "bwrap").write_text("#!/bin/sh\necho impostor")
    (user.folder / "bwrap").chmod(0o700)
    assert user.run("echo real", env={"PATH": f"{user.folder}:.:{os.environ['PATH']}"}).stdout == "real\n"


def linked_state(user):
    (user.folder / "state").symlink_to(user.gateway.state)
    return {"env": {"HOLDGATE_STATE": str(user.folder / "state")}}


def failing_bwrap(user):
    (user.home / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no permission' >&2; exit 1")
    (user.home / "bwrap").chmod(0o700)
    return {"env": {"PATH": str(user.home)}}


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (linked_state, "could point the link"),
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
