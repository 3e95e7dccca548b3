import base64
import json
import os
import select
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from tests.lab import names
from tests.lab.namespace import require
from tests.lab.network import CLOSED, PUBLIC, until
from tests.lab.shop import WWW

LOGIN = "corp:p@ss"


class CompanyProxy(StreamRequestHandler):
    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        target = head.split()[1]
        self.server.targets.append(target)
        if base64.b64encode(LOGIN.encode()).decode() not in head or CLOSED in target:
            self.wfile.write(b"HTTP/1.1 403 No\r\n\r\n")
            return
        with socket.create_connection(target.rsplit(":", 1)) as origin:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {origin: self.request, self.request: origin}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture
def company():
    with ThreadingTCPServer(("127.0.0.1", 0), CompanyProxy) as server:
        server.targets, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def test_the_upstream_proxy_is_given_the_checked_address(gateway, lab, company):
    address = f"127.0.0.1:{company.server_address[1]}"
    network = {"upstream_proxy": f"http://{address}", "upstream_proxy_auth_env": "LOGIN"}
    gate = gateway(env={"LOGIN": LOGIN}, network=network)
    lab.names.records = {"www.shop.com": [CLOSED, PUBLIC], "private.com": ["10.77.0.5"]}

    assert [gate.curl(url).body for url in (WWW, "http://www.other.com/")] == [b"ok", b"ok"]
    assert company.targets == [f"{CLOSED}:443", f"{PUBLIC}:443", f"{PUBLIC}:80"]
    assert [seen.host for seen in lab.seen] == ["www.shop.com", "www.other.com"]
    assert "proxy-authorization" not in str(lab.seen)
    assert gate.curl("https://private.com/").outcome == (403, "address")
    assert gate.curl("https://impostor.com/").outcome == (502, "tls")

    gate.reload(network={"upstream_proxy": f"http://corp:p%40ss@{address}"})
    assert gate.curl(WWW).status == 200
    gate.reload(network={"upstream_proxy": f"http://{address}"})
    assert gate.curl(WWW).outcome == (502, "connect")


SQUID = f"""
http_port 127.0.0.1:3128
auth_param basic program /usr/lib/squid/basic_fake_auth
acl known proxy_auth REQUIRED
acl SSL_ports port 443
acl listed dstdomain -n .shop.com
http_access deny CONNECT !SSL_ports
http_access deny !known
http_access allow listed
http_access deny all
dns_nameservers {names.ADDRESS}
cache deny all
cache_mem 0
pinger_enable off
visible_hostname company
pid_filename none
access_log none
cache_log /dev/null
"""


@pytest.fixture
def squid(tmp_path, lab):
    """With Squid's stock rule against tunnels to port 80, a login, and a list of names."""
    (tmp_path / "squid.conf").write_text(SQUID)
    as_nobody = ["unshare", "--user", "--map-user=65534", "--map-group=65534"]  # as root it would change user
    command = [*as_nobody, require("squid"), "-N", "-n", f"lab{os.getpid()}", "-f", tmp_path / "squid.conf"]

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", 3128)):
            return True

    with subprocess.Popen(command) as process:
        try:
            until(listens)
            yield
        finally:
            process.kill()
    for leftover in Path("/dev/shm").glob(f"lab{os.getpid()}-*"):
        leftover.unlink()


def test_squid_gets_names_only_when_the_policy_says_so(gateway, lab, squid):
    network = {"upstream_proxy": "http://corp:pass@127.0.0.1:3128"}
    gate = gateway(network=network, rules=[{"name": "all", "host": "www.shop.com", "action": "allow"}])
    rules, plain = json.loads(gate.policy_file.read_text())["rules"], WWW.replace("https", "http")
    for url in (WWW, plain):
        refused = gate.curl(url)
        assert refused.outcome == (502, "connect")
        assert "answered 403 Forbidden" in refused.message
        assert "network.upstream_proxy_by_name" in refused.message

    gate.reload(network=network | {"upstream_proxy_by_name": "http"}, rules=rules)
    assert gate.curl(f"{plain}/a?b=c", "-d", "body").body == b"ok"
    assert gate.curl(WWW).outcome == (502, "connect")

    gate.reload(network=network | {"upstream_proxy_by_name": "always"})
    lab.names.records = {"private.shop.com": ["10.77.0.5"]}
    assert gate.curl(WWW).body == b"ok"
    assert [(seen.host, seen.path, seen.body) for seen in lab.seen] == [
        ("www.shop.com", "/a?b=c", b"body"),
        ("www.shop.com", "/", b""),
    ]
    assert "proxy-authorization" not in str(lab.seen)
    assert gate.curl("https://private.shop.com/").outcome == (403, "address")
    assert gate.curl("https://impostor.shop.com/").outcome == (502, "tls")
    assert "answered 403 Forbidden" in gate.curl("https://www.other.com/").message

    anonymous = {"upstream_proxy": "http://127.0.0.1:3128", "upstream_proxy_by_name": "always"}
    gate.reload(network=anonymous)
    assert all("answered 407" in gate.curl(url).message for url in (WWW, plain))

    gate.reload(
        network=network | {"upstream_proxy_by_name": "always", "nameservers": ["127.0.0.1:9"]},
        timeouts={"dns": 0.1},
    )
    assert gate.curl(WWW).body == b"ok"
