"""TLS on the gateway's own ports, and a log that nobody reads."""

import os
import signal
import ssl
import subprocess

import httpx
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from proxy_addons.engine.authority import Authority, generate
from tests.lab.gateway import Gateway
from tests.lab.network import PUBLIC
from tests.lab.shop import WWW

ELSEWHERE = ("--interface", PUBLIC)


def issue(folder):
    authority = Authority.load(generate())
    key = authority.leaf_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "key.pem").write_bytes(key)
    (folder / "cert.pem").write_bytes(authority.issue("127.0.0.1").public_bytes(Encoding.PEM))
    (folder / "root.pem").write_bytes(authority.pem)


@pytest.mark.parametrize("workers", [1, 2])
def test_other_machines_must_use_tls_on_both_ports(gateway, lab, tmp_path, workers):
    issue(tmp_path)
    files = ["--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem"]
    gate, root = gateway(args=[*files, "--workers", workers]), tmp_path / "root.pem"
    over_tls = ("-x", f"https://127.0.0.1:{gate.port}", "--proxy-cacert", root, *ELSEWHERE)
    admin = ("--admin", f"https://127.0.0.1:{gate.admin_port}")

    assert gate.curl(f"{WWW}/mebibytes?n=3", *over_tls).body == bytes(3 << 20)
    assert gate.curl("http://www.shop.com/", *over_tls).body == b"ok"
    assert gate.cli("holds", *admin, env={"SSL_CERT_FILE": str(root)}).returncode == 0
    proxy = f"https://127.0.0.1:{gate.port}"
    variables = gate.cli("env", "--listen", proxy, "--files", tmp_path, env={"SSL_CERT_FILE": str(root)})
    assert f"HTTPS_PROXY={proxy}" in variables.stdout
    assert "is not trusted" in gate.cli("holds", *admin).stderr

    assert gate.curl("http://www.shop.com/", *ELSEWHERE).outcome == (403, "scheme")
    plain = subprocess.run(["curl", "-s", *ELSEWHERE, f"{gate.admin_url}/healthz"], capture_output=True)
    assert b"https://" in plain.stdout
    assert len(lab.seen) == 2
    assert gate.curl(WWW).body == b"ok"  # from the gateway's own machine
    assert gate.cli("holds").returncode == 0

    issue(tmp_path)
    assert gate.curl(WWW, *over_tls).body == b"ok"
    assert httpx.get(f"{admin[1]}/healthz", verify=ssl.create_default_context(cafile=root)).is_success


def test_a_certificate_that_cannot_be_served_stops_the_start(lab, tmp_path):
    issue(tmp_path)
    gate = Gateway(lab, tmp_path)
    gate.write_policy()
    assert "its unencrypted key" in gate.cli("serve", "--tls-cert", tmp_path / "cert.pem").stderr
    assert "absent.pem: No such file" in gate.cli("serve", "--tls-cert", tmp_path / "absent.pem").stderr
    assert "Give --tls-cert" in gate.cli("serve", "--admin", "https://127.0.0.1:1").stderr


def test_a_log_that_nobody_reads_loses_lines_and_stops_nothing(gateway):
    unread = "import os, fcntl; r, w = os.pipe(); fcntl.fcntl(w, fcntl.F_SETPIPE_SZ, 4096); os.dup2(w, 1)"
    gate = gateway(prelude=f"{unread}; import proxy_addons.telemetry.outlet as it; it.BACKLOG = 4096")
    with gate.client() as client:
        assert {client.get(WWW).text for _ in range(100)} == {"ok"}

    assert 40 < gate.metric("holdgate_log_dropped_total") < 100
    os.kill(gate.process.pid, signal.SIGTERM)
    gate.process.join(20)
    assert gate.process.exitcode == 0
