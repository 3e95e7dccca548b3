"""The proxies, each inspecting TLS, verifying the origin, and logging every request."""

import itertools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.proxies.network import server
from proxy_addons.engine.authority import generate

BIN = Path(sys.executable).parent

SQUID = """
http_port 127.0.0.1:{port} ssl-bump tls-cert={work}/squid-ca.pem generate-host-certificates=on
sslcrtd_program /usr/lib/squid/security_file_certgen
tls_outgoing_options cafile={work}/origin-ca.pem default-ca=off
acl hello at_step SslBump1
ssl_bump peek hello
ssl_bump bump all
http_access allow all
cache deny all
cache_mem 0
pinger_enable off
visible_hostname bench
pid_filename none
access_log stdio:{work}/squid-access.log
cache_log {work}/squid-cache.log
"""

_ports = itertools.count(21000, 2)


@dataclass(frozen=True)
class Proxy:
    port: int | None
    ca: Path
    session: int = -1

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}" if self.port else ""

    @property
    def admin_url(self) -> str:
        return f"http://127.0.0.1:{self.port + 1}"

    def cpu(self) -> float:
        """Seconds, in all its processes."""
        return sum(int(stat[11]) + int(stat[12]) for _, stat in self._processes()) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, field: str = "VmHWM", of: Callable[[list[int]], int] = sum) -> float:
        lines = (
            line for folder, _ in self._processes() for line in (folder / "status").read_text().split("\n")
        )
        return of([int(line.split()[1]) for line in lines if line.startswith(field)]) * 1024 / 1e6

    def descriptors(self) -> int:
        return sum(len(list((folder / "fd").iterdir())) for folder, _ in self._processes())

    def _processes(self) -> Iterator[tuple[Path, list[str]]]:
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                stat = (folder / "stat").read_text().rpartition(")")[2].split()
                if int(stat[3]) == self.session:
                    yield folder, stat


@contextmanager
def no_proxy(work: Path) -> Iterator[Proxy]:
    yield Proxy(None, work / "origin-ca.pem")


@contextmanager
def holdgate(work: Path, workers: int = 1, state: Path | None = None, **policy: object) -> Iterator[Proxy]:
    """The default policy, with every default check."""
    port = next(_ports)
    state = state or work / f"holdgate-{port}"
    state.mkdir(exist_ok=True)
    policy |= {"version": 1, "network": {"upstream_ca": str(work / "origin-ca.pem")}}
    (state / "policy.yaml").write_text(json.dumps(policy))
    command = [BIN / "holdgate", "serve", "--state", state, "--policy", state / "policy.yaml"]
    command += [f"--listen=127.0.0.1:{port}", f"--admin=127.0.0.1:{port + 1}", f"--workers={workers}"]
    with server(command, ("127.0.0.1", port), state / "log") as session:
        proxy = Proxy(port, state / "ca.pem", session)
        subprocess.run(["curl", "-sx", proxy.url, "-o", proxy.ca, "holdgate.internal/ca.pem"], check=True)
        yield proxy


@contextmanager
def mitmdump(work: Path) -> Iterator[Proxy]:
    """As it comes, and so with its own RSA CA."""
    port = next(_ports)
    command = [BIN / "mitmdump", "--listen-host=127.0.0.1", f"--listen-port={port}"]
    command += [f"--set=confdir={work}", f"--set=ssl_verify_upstream_trusted_ca={work}/origin-ca.pem"]
    with server(command, ("127.0.0.1", port), work / "mitmdump.log") as session:
        yield Proxy(port, work / "mitmproxy-ca-cert.pem", session)


@contextmanager
def squid(work: Path) -> Iterator[Proxy]:
    port = next(_ports)
    (work / "squid-ca.pem").write_bytes(generate())
    (work / "squid.conf").write_text(SQUID.format(port=port, work=work))
    command = ["squid", "-N", "-n", f"bench{os.getpid()}", "-f", work / "squid.conf"]
    with server(command, ("127.0.0.1", port), work / "squid.log") as session:
        yield Proxy(port, work / "squid-ca.pem", session)
