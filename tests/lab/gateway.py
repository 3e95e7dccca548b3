"""A real gateway process, and the clients that use it."""

import itertools
import json
import os
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.lab import names
from tests.lab.launcher import launch
from tests.lab.network import until

HOLDGATE = str(Path(sys.executable).with_name("holdgate"))

_ports = itertools.count(20000)
_files = itertools.count()
_NO_ROOTS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@dataclass
class Reply:
    exit: int
    status: int
    headers: dict
    body: bytes

    @property
    def reason(self):
        return self.headers.get("holdgate-reason")

    @property
    def hold(self):
        return self.headers["holdgate-hold"]

    @property
    def outcome(self):
        return self.status, self.reason

    @property
    def message(self):
        return json.loads(self.body)["message"]


class Gateway:
    """`policy` is the policy's keys. The lab's DNS and CA are added, and `approvals.wait` defaults to 0."""

    def __init__(self, lab, folder, *, env=None, args=(), prelude=None, state=None, **policy):
        self.lab, self.folder, self.state = lab, folder, state or folder / "state"
        self.port, self.admin_port = next(_ports), next(_ports)
        self.proxy_url, self.admin_url = (
            f"http://127.0.0.1:{self.port}",
            f"http://127.0.0.1:{self.admin_port}",
        )
        self.policy_file, self.ca = folder / "policy.yaml", folder / "gateway-ca.pem"
        self.env = {
            **os.environ,
            "HOLDGATE_STATE": str(self.state),
            "HOLDGATE_POLICY": str(self.policy_file),
            "HOLDGATE_LISTEN": f"127.0.0.1:{self.port}",
            "HOLDGATE_ADMIN": f"127.0.0.1:{self.admin_port}",
            **(env or {}),
        }
        self._args, self._prelude, self.process = args, prelude, None
        self.write_policy(**policy)

    def write_policy(self, *, network=None, approvals=None, **rest):
        lab = {"upstream_ca": str(self.lab.certificates.ca), "nameservers": [names.ADDRESS]}
        policy = {
            "version": 1,
            "network": lab | (network or {}),
            "approvals": {"wait": 0} | (approvals or {}),
        }
        self.policy_file.write_text(json.dumps(policy | rest))

    def start(self):
        errors = self.folder / "stderr"
        self.process = launch(["serve", *self._args], self.env, self.folder / "log", errors, self._prelude)
        until(lambda: not self.process.is_alive() or self._is_ready(), 90)
        assert self.process.is_alive(), errors.read_text()
        self.ca.write_bytes(self.raw(b"GET http://holdgate.internal/ca.pem HTTP/1.0\r\n\r\n").body)
        return self

    def crash(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()

    def signal(self, number):
        os.kill(self.process.pid, number)

    def reload(self, **policy):
        """Send SIGHUP, after writing `policy` if one is given. Returns the log's line about it."""
        if policy:
            self.write_policy(**policy)
        before = len(self.log("policy_reloaded", "policy_rejected"))
        self.signal(signal.SIGHUP)
        return until(lambda: self.log("policy_reloaded", "policy_rejected")[before:])[0]

    def log(self, *events):
        lines = (self.folder / "log").read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, lines) if not events or entry["event"] in events]

    def cli(self, *args, env=None):
        out, err = (self.folder / f"output-{next(_files)}" for _ in range(2))
        process = launch(args, self.env | (env or {}), out, err)
        process.join()
        return subprocess.CompletedProcess(args, process.exitcode, out.read_text(), err.read_text())

    def approve(self, hold, *options):
        done = self.cli("approve", hold, *options)
        assert done.returncode == 0, done.stderr

    def admin(self, path):
        """An open route of the admin port."""
        return httpx.get(self.admin_url + path, verify=_NO_ROOTS, timeout=30)

    def api(self, method, path, **options):
        """A route of the admin API, as the default approver."""
        token = self.env.get("HOLDGATE_ADMIN_TOKEN") or (self.state / "admin-token").read_text()
        options = {"headers": {"Authorization": f"Bearer {token}"}} | options
        return httpx.request(method, f"{self.admin_url}/api{path}", verify=_NO_ROOTS, timeout=30, **options)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.admin("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def curl(self, url, *options):
        """The last response that curl got."""
        head = self.folder / f"head-{next(_files)}"
        command = ["curl", "-sg", "-m", "60", "-x", self.proxy_url, "--cacert", self.ca, "-D", head]
        command += ["--http1.1"] if os.environ.get("TESTS_HTTP") == "1.1" else []  # else HTTP/2 in TLS
        done = subprocess.run([*command, *options, url], capture_output=True)
        last = head.read_bytes().strip().split(b"\r\n\r\n")[-1] if head.exists() else b""
        return _reply(done.returncode, last, done.stdout)

    def client(self, **options):
        """An httpx client that goes through the gateway."""
        trust = ssl.create_default_context(cafile=self.ca)
        return httpx.Client(**{"proxy": self.proxy_url, "verify": trust, "timeout": 60} | options)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def tunnel(self, authority, sni=None):
        """A socket inside a CONNECT, with TLS if `sni` is given."""
        connection = self.connect()
        connection.sendall(f"CONNECT {authority} HTTP/1.1\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 200")
        if sni:
            return ssl.create_default_context(cafile=self.ca).wrap_socket(connection, server_hostname=sni)
        return connection

    def raw(self, request, connection=None):
        """Send bytes as they are, and read one answer."""
        with connection or self.connect() as opened, opened.makefile("rb") as answers:
            opened.sendall(request)
            return read_reply(answers)

    def _is_ready(self):
        with suppress(httpx.TransportError):
            return self.admin("/readyz").is_success


def read_reply(answers):
    """From a socket's file. Reads a body only if its length is given."""
    head = b"".join(itertools.takewhile(bytes.strip, answers))
    reply = _reply(0, head.strip(), b"")
    reply.body = answers.read(int(reply.headers.get("content-length", 0)))
    return reply


def _reply(code, head, body):
    first, *lines = head.decode("latin-1").split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return Reply(code, int(first.split()[1]) if first else 0, headers, body)
