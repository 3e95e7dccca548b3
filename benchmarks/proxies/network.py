"""A network with no route out, holding a DNS server and the origins."""

import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from benchmarks.proxies.content import MODELS
from proxy_addons.engine.authority import Authority, generate
from tests.lab import names, namespace
from tests.lab.network import PUBLIC, until

NGINX = """
daemon off; user root; pid {work}/nginx.pid; error_log {work}/nginx.log; worker_rlimit_nofile 20000;
events {{ worker_connections 8192; }}
http {{
  access_log off; keepalive_requests 1000000; client_body_temp_path {work}/bodies;
  types {{ text/html html; application/json json; }} default_type application/octet-stream;
  server {{
    listen {address}:443 ssl http2 backlog=4096; root {content}; index index.html;
    ssl_protocols TLSv1.3; ssl_certificate {work}/origin.pem; ssl_certificate_key {work}/origin.pem;
    location /npm/ {{ try_files $uri $uri/listing.json =404; }}
    location = /app.git/info/refs {{
      default_type application/x-git-upload-pack-advertisement; alias {content}/git/refs;
    }}
    location = /app.git/git-upload-pack {{ error_page 405 =200 /git/pack; alias {content}/git/pack; }}
    location = /git/pack {{ default_type application/x-git-upload-pack-result; }}
    location /once/ {{ keepalive_timeout 0; alias {content}/files/; }}
    location /refunds {{ return 200 ok; }}
  }}
  server {{
    listen {address}:443 ssl; server_name {models}; client_max_body_size 0; client_body_buffer_size 2m;
    ssl_certificate {work}/models.pem; ssl_certificate_key {work}/models.pem;
    location / {{  # through a second server, so that the whole call is read first
      proxy_pass http://127.0.0.1:8099; proxy_pass_request_body off; proxy_set_header Content-Length "";
    }}
  }}
  server {{ listen 127.0.0.1:8099; default_type text/event-stream; return 200 "data: ok\\n\\n"; }}
}}
"""
QUIET_HOST, QUIET_ADDRESS = "docs.shop.com", "203.0.114.99"
"""An nginx of its own, so that a flood's load on the first one is not taken for the gateway's."""
QUIET_NGINX = """
daemon off; user root; pid {work}/quiet.pid; error_log {work}/nginx.log; events {{}}
http {{
  access_log off; keepalive_requests 1000000; types {{ text/html html; }}
  server {{
    listen {address}:443 ssl; root {content};
    ssl_protocols TLSv1.3; ssl_certificate {work}/quiet.pem; ssl_certificate_key {work}/quiet.pem;
  }}
}}
"""


@contextmanager
def sealed(content: Path) -> Iterator[Path]:
    """Gives a working folder, where `origin-ca.pem` is the root that nginx's certificate has."""
    namespace.seal()
    namespace.add_address(PUBLIC)
    namespace.add_address(QUIET_ADDRESS)
    dns = names.Names(PUBLIC)
    dns.ttl, dns.records[QUIET_HOST] = 300, [QUIET_ADDRESS]
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        work.chmod(0o777)  # Squid gives up root
        os.unshare(os.CLONE_NEWNS)
        (work / "resolv.conf").write_text(f"nameserver {names.ADDRESS}\n")
        subprocess.run(["mount", "--make-rprivate", "/"], check=True)
        subprocess.run(["mount", "--bind", work / "resolv.conf", "/etc/resolv.conf"], check=True)
        authority = Authority.load(generate())
        key = authority.leaf_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (work / "origin-ca.pem").write_bytes(authority.pem)
        for file, host in {"origin": "www.shop.com", "models": MODELS, "quiet": QUIET_HOST}.items():
            (work / f"{file}.pem").write_bytes(key + authority.issue(host).public_bytes(Encoding.PEM))
        with ExitStack() as running:
            for address, template in {PUBLIC: NGINX, QUIET_ADDRESS: QUIET_NGINX}.items():
                settings = work / f"{address}.conf"
                settings.write_text(
                    template.format(work=work, content=content, address=address, models=MODELS)
                )
                running.enter_context(server(["nginx", "-c", settings], (address, 443), work / "nginx.out"))
            yield work


@contextmanager
def server(command: list[str | Path], address: tuple[str, int], log: Path) -> Iterator[int]:
    """Gives the id of its session, once it listens."""

    def listens() -> bool:
        assert process.poll() is None, log.read_text()
        with suppress(OSError), socket.create_connection(address):
            return True
        return False

    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True) as process,
    ):
        try:
            until(listens, 120)
            yield process.pid
        finally:
            os.killpg(process.pid, signal.SIGKILL)
