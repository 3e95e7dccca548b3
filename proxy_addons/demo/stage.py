"""A real gateway for the scene, on free loopback ports, with a state folder that is thrown away."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

POLICY = Path(__file__).with_name("policy.yaml")

_SERVE = (sys.executable, "-P", "-m", "proxy_addons", "serve")


@dataclass(frozen=True)
class Stage:
    proxy: str
    admin: httpx.Client
    """The approver's side. The agent is given only `proxy`."""

    def api(self, method: str, path: str) -> Any:
        return self.admin.request(method, f"/api{path}", json={}).raise_for_status().json()


@contextmanager
def running_gateway(policy: Path = POLICY, **variables: str) -> Iterator[Stage]:
    (listen, admin), token = _free_addresses(), secrets.token_urlsafe(32)
    variables |= {name: value for name, value in os.environ.items() if not name.startswith("HOLDGATE_")}
    with (
        tempfile.TemporaryDirectory(prefix="holdgate-demo-") as state,
        httpx.Client(
            base_url=f"http://{admin}", headers={"Authorization": f"Bearer {token}"}, trust_env=False
        ) as client,
        subprocess.Popen(
            [*_SERVE, "--policy", policy, "--state", state, "--listen", listen, "--admin", admin],
            env=variables | {"HOLDGATE_ADMIN_TOKEN": token},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as gateway,
    ):
        try:
            while not _is_ready(client):
                if gateway.poll() is not None:
                    raise RuntimeError(f"The gateway did not start. {gateway.communicate()[1]}")
                time.sleep(0.1)
            yield Stage(f"http://{listen}", client)
        finally:
            gateway.terminate()


def _is_ready(admin: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return admin.get("/readyz").is_success
    return False


def _free_addresses() -> list[str]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in (first, second)]
