import os
import subprocess

import pytest

from tests.lab.gateway import HOLDGATE
from tests.lab.namespace import require

INHERITED = ("PATH", "HOME", "LANG")


class User:
    """Someone at a shell, with a home and a working folder."""

    def __init__(self, gateway, home, folder):
        self.gateway, self.home, self.folder = gateway, home, folder
        self.env = gateway.env | {"HOME": str(home)}
        self.env = {
            name: value for name, value in self.env.items() if name not in os.environ or name in INHERITED
        }
        self.started = []

    def start(self, script, *options, env=None, prefix=(), **popen):
        process = subprocess.Popen(
            [*prefix, HOLDGATE, "run", *options, "--", "/bin/sh", "-c", script],
            env={name: value for name, value in (self.env | (env or {})).items() if value is not None},
            text=True,
            **{"cwd": self.folder} | dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | popen,
        )
        self.started.append(process)
        return process

    def run(self, script, *options, stdin="", **more):
        process = self.start(script, *options, **more)
        output, errors = process.communicate(stdin)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def inside(self, script, *options, **more):
        done = self.run(f"set -e; {script}", *options, **more)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def outside(self, script, cwd=None):
        options = {"cwd": cwd or self.folder, "env": self.env, "text": True, "capture_output": True}
        done = subprocess.run(["sh", "-ec", script], **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def save(self, files, folder=None):
        for name, text in files.items():
            (path := (folder or self.home) / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o700 if text.startswith("#!") else 0o600)

    def begin_repository(self):
        self.outside("git config --global user.name Dev; git config --global user.email dev@shop.com")
        self.outside("git init -qb main; echo 1 > a; git add a; git commit -qm one")
        return self

    def succeeding(self, attempts, *options, **more):
        """The names of those shell commands that succeed in one sandbox."""
        lines = [f"({command}) >/dev/null 2>&1 && echo '{name}'" for name, command in attempts.items()]
        done = self.run("\n".join([*lines, "exit 0"]), *options, **more)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()


@pytest.fixture
def user_of(tmp_path):
    require("bwrap")
    users = []

    def make(gateway, folder=tmp_path / "work"):
        for each in (tmp_path / "home", folder):
            each.mkdir(exist_ok=True)
        users.append(User(gateway, tmp_path / "home", folder))
        return users[-1]

    yield make
    for process in (process for user in users for process in user.started):
        with process:
            process.kill()


@pytest.fixture
def user(user_of, shop):
    return user_of(shop)
