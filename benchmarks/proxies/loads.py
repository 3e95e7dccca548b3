"""The work. Each load checks that it was done, and gives its figures by name."""

import json
import os
import re
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPSConnection
from itertools import cycle
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median

from benchmarks.proxies.contenders import Proxy
from benchmarks.proxies.content import KEPT, MODELS, NPM_PACKAGES, PYTHON_PACKAGES, URL

type Figures = dict[str, float]

PAGE = f"{URL}/files/page.html"


def kept_alive(proxy: Proxy) -> Figures:
    return requests(proxy, 3200, "-c", "16")


def kept_alive_http2(proxy: Proxy) -> Figures:
    return requests(proxy, 3200, "-c", "16", "-h2")


def new_connections(proxy: Proxy) -> Figures:
    return requests(proxy, 400, "-c", "4", "-disable-keepalive")


def new_at_both_ends(proxy: Proxy) -> Figures:
    """The origin closes each connection, so that no proxy can use one again."""
    return requests(proxy, 400, "-c", "4", "-disable-keepalive", url=f"{URL}/once/page.html")


def download(proxy: Proxy, version: str = "--http1.1") -> Figures:
    curl = ("curl", "-sf", version, "-o", os.devnull, "-w", "%{size_download}")
    with _measured(proxy) as figures:
        size = run(proxy, *curl, f"{URL}/files/200MB.bin")
    assert size == "200000000"
    return figures | {"peak MB": proxy.megabytes()}


def download_http2(proxy: Proxy) -> Figures:
    """Squid has no HTTP/2, so through it curl falls back."""
    return download(proxy, "--http2")


def model_call(proxy: Proxy) -> Figures:
    """A conversation of 1 MB."""
    with _measured(proxy) as figures:
        _ask_model(proxy, 1_000_000, times=40)
    return {"CPU ms": figures["CPU s"] * 1000 / 40}


def first_token(proxy: Proxy) -> Figures:
    """From the start of a 20 KB call to the first event of its answer."""
    return {"ms": median(_ask_model(proxy, 20_000, times=200)) * 1000}


def idle(proxy: Proxy) -> Figures:
    return {"MB": proxy.megabytes("VmRSS")}


def git_clone(proxy: Proxy) -> Figures:
    with _measured(proxy) as figures:
        run(proxy, "git", "clone", "--quiet", f"{URL}/app.git")
    return figures


def pip_install(proxy: Proxy) -> Figures:
    """Without compiling, which would hide the proxy's share."""
    pip = (KEPT / "python/venv/bin/pip", "--isolated", "--no-cache-dir", "--disable-pip-version-check")
    install = (
        "install",
        "--no-compile",
        "--target=packages",
        f"--index-url={URL}/python",
        "--cert",
        proxy.ca,
    )
    with _measured(proxy) as figures:
        run(proxy, *pip, *install, *PYTHON_PACKAGES)
    return figures


def npm_install(proxy: Proxy) -> Figures:
    options = (
        "--no-audit",
        "--no-update-notifier",
        "--ignore-scripts",
        "--prefix=.",
        f"--registry={URL}/npm/",
    )
    with _measured(proxy) as figures:
        run(proxy, "npm", "install", *options, "--cafile", proxy.ca, *NPM_PACKAGES)
    return figures


def requests(proxy: Proxy, count: int, *options: str, url: str = PAGE) -> Figures:
    through = ("-x", proxy.url) if proxy.url else ()
    with _measured(proxy) as figures:
        report = run(proxy, "hey", "-n", str(count), *options, *through, url)
    assert f"[200]\t{count} responses" in report, report
    middle = float(re.findall(r"50%+ in ([\d.]+)", report)[0])
    return {
        "CPU ms": figures["CPU s"] * 1000 / count,
        "a second": count / figures["wall s"],
        "ms": middle * 1000,
    }


def run(proxy: Proxy, *command: str | Path) -> str:
    """In an empty home, so with no cache and no settings."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as home:
        variables = {"PATH": os.environ["PATH"], "HOME": home, "https_proxy": proxy.url}
        variables |= dict.fromkeys(("CURL_CA_BUNDLE", "GIT_SSL_CAINFO"), str(proxy.ca))
        done = subprocess.run(command, env=variables, cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _ask_model(proxy: Proxy, size: int, times: int) -> list[float]:
    """How long each call, on one connection, waited for the first bytes of its answer's body."""
    pages = cycle(text[:2000] for text in topics.values())
    messages: list[object] = []
    while len(body := json.dumps({"model": "any", "stream": True, "messages": messages})) < size:
        messages += [{"role": "user", "content": [{"type": "text", "text": next(pages)}]} for _ in range(5)]
    trust = ssl.create_default_context(cafile=proxy.ca)
    connection = HTTPSConnection(*(("127.0.0.1", proxy.port) if proxy.port else (MODELS, 443)), context=trust)
    if proxy.port:
        connection.set_tunnel(MODELS)
    waits = []
    with closing(connection):
        for _ in range(times):
            start = time.perf_counter()
            connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
            answer = connection.getresponse()
            assert answer.read(1) and answer.status == 200
            waits.append(time.perf_counter() - start)
            answer.read()
    return waits


@contextmanager
def _measured(proxy: Proxy) -> Iterator[Figures]:
    figures: Figures = {}
    cpu, start = proxy.cpu(), time.perf_counter()
    yield figures
    figures |= {"wall s": time.perf_counter() - start, "CPU s": proxy.cpu() - cpu}
