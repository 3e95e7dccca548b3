"""The main job, inside the built image. `.ci/image` builds it and runs this."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.deploy.programs import output
from tests.lab.gateway import Gateway
from tests.lab.network import until
from tests.lab.shop import RULES, WWW, refund, state

IMAGE, USER, VOLUME = "localhost/holdgate", 10001, "/var/lib/holdgate"
# buildah has no --read-only, so whatever else the user could write to is mounted that way.
SCRATCH = ("/tmp", "/var/tmp", "/run/lock", "/dev/shm", "/srv/holdgate")


class Container:
    """It shares the lab's network, and keeps its volume from one command to the next."""

    def __init__(self, name, folder):
        self.config = json.loads(output("buildah", "inspect", name))["Docker"]["config"]
        self.etc, empty = folder / "etc", folder / "empty"
        for each in (self.etc, empty):
            each.mkdir()
        mounts = [f"--volume={self.etc}:/etc/holdgate:ro", *(f"--volume={empty}:{p}:ro" for p in SCRATCH)]
        self._run = ["buildah", "run", "--cap-drop=all", *mounts, name, "--"]

    def output(self, *command):
        return output(*self._run, *command)

    def is_healthy(self):
        _, *check = self.config["Healthcheck"]["Test"]
        return subprocess.run([*self._run, *check], capture_output=True).returncode == 0

    @contextmanager
    def serving(self, *variables):
        command = ["env", "HOLDGATE_POLICY=/etc/holdgate/policy.yaml", *variables]
        command += [*self.config["Entrypoint"], *self.config["Cmd"]]
        with subprocess.Popen(
            [*self._run, "sh", "-c", 'echo $$; exec "$@" >&2', "sh", *command], stdout=subprocess.PIPE
        ) as process:
            pid = int(process.stdout.readline())
            try:
                until(lambda: process.poll() is not None or self.is_healthy(), 90)
                assert process.returncode is None
                yield
            finally:
                os.kill(pid, signal.SIGTERM)
        assert process.returncode == 0


@pytest.fixture
def container(tmp_path):
    name = output("buildah", "from", "--pull-never", IMAGE).strip()
    yield Container(name, tmp_path)
    output("buildah", "rm", name)


def test_it_is_unprivileged_and_holds_no_key_or_build_tool(container):
    assert container.output("id", "-u") == f"{USER}\n"
    assert list(container.config["Volumes"]) == [VOLUME]
    found = "find / -path /proc -prune -o -path /dev -prune -o ! -readable -prune -o {} -print"
    assert container.output("sh", "-c", found.format("-writable ! -type l")).split() == [VOLUME]
    unwanted = " -o ".join(
        f"-name {name}" for name in ("ca-key.pem", "admin-token", "store-key", "uv", "pytest")
    )
    assert container.output("sh", "-c", found.format(rf"\( {unwanted} \)")) == ""


@pytest.mark.parametrize("at_scale", [False, True], ids=["sqlite", "postgresql and workers"])
def test_a_draft_outlives_a_restart_and_is_sent_once(container, lab, postgres, at_scale):
    variables = [f"HOLDGATE_DATABASE_URL={postgres.new_database()}", "HOLDGATE_WORKERS=2"] * at_scale
    shutil.copy(lab.certificates.ca, container.etc / "lab.pem")
    gate = Gateway(lab, container.etc, rules=RULES, network={"upstream_ca": "lab.pem"})
    gate.proxy_url = "http://127.0.0.1:8080"

    assert not container.is_healthy()
    with container.serving(*variables):
        gate.ca.write_text(output("curl", "-sSx", gate.proxy_url, "http://holdgate.internal/ca.pem"))
        assert gate.curl(WWW).status == 200
        assert gate.curl(WWW, "-d", "x").outcome == (403, "write")
        held = refund(gate)
        assert (held.status, lab.writes) == (428, [])
    with container.serving(*variables):
        container.output("holdgate", "approve", held.hold)
        until(lambda: state(gate, held.hold) == "sent")
        assert "holdgate-replayed" in refund(gate).headers
        container.output("env", *variables, "holdgate", "backup", f"{VOLUME}/backup.zip")
        assert (
            container.output("python3", "-c", "import tempfile; print(tempfile.gettempdir())")
            == f"{VOLUME}\n"
        )
    assert len(lab.writes) == 1
