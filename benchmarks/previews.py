"""Times the queue's page with large drafts, the screening of a push, and the refusal of bombs."""

import argparse
import gzip
import multiprocessing
import random
import re
import resource
import string
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import httpx

from benchmarks.proxies import content
from benchmarks.proxies.contenders import holdgate
from benchmarks.proxies.network import sealed
from proxy_addons.decision.judge import Judge
from proxy_addons.formats.streams import pieces_of
from proxy_addons.model.request import Request
from proxy_addons.model.verdict import Verdict
from proxy_addons.policy import parse_policy
from proxy_addons.screens.keys import OwnSecrets
from proxy_addons.services import git
from proxy_addons.services.asking import unaided
from tests import packing
from tests.asking import NONE, ask, packets
from tests.lab.shop import RULES

MEGABYTE = 1_000_000
CARDS = 50
PUSH = "github.com/acme/app.git/git-receive-pack"
POLICY = "version: 1\nrules: [{name: all, action: allow}]"

type Files = Iterator[tuple[str, bytes]]


def source_files() -> Files:
    """Python's own library, over and over with its letters shifted, so that git finds no two files alike."""
    library, letters = Path(sysconfig.get_path("stdlib")), string.ascii_lowercase.encode()
    paths = sorted(it for it in library.rglob("*.py") if not {"test", "site-packages"} & set(it.parts))
    for copy in count():
        shifted = bytes.maketrans(letters, letters[copy % 26 :] + letters[: copy % 26])
        for path in paths:
            yield (
                f"{copy}/{path.relative_to(library)}",
                b"# %d\n" % copy + path.read_bytes().translate(shifted),
            )


def binary_files() -> Files:
    return ((f"assets/{number}.bin", random.Random(number).randbytes(MEGABYTE)) for number in count())


def make_pack(folder: Path, files: Files, size: int) -> tuple[Path, str]:
    """A pack of about that size with a commit for every 20 files, and its last commit."""
    subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
    run = ["git", "-C", folder, "-c", "fastimport.unpackLimit=0"]
    with subprocess.Popen([*run, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        for number, (path, data) in enumerate(files):
            if sum(it.stat().st_size for it in folder.glob("objects/pack/*")) >= size:
                break
            if number % 20 == 0:
                importer.stdin.write(b"commit refs/heads/main\ncommitter A <a@b.c> 1 +0000\ndata 4\nWork\n")
            importer.stdin.write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    tip = subprocess.check_output([*run, "rev-parse", "main"], text=True).strip()
    return next(folder.glob("objects/pack/*.pack")), tip


def commands(tip: str, branch: str = "main") -> bytes:
    return packets(f"{NONE} {tip} refs/heads/{branch}\0 report-status", None).encode()


@dataclass(frozen=True)
class PushOnDisk:
    head: bytes
    pack: Path
    size: int

    def chunks(self) -> Iterator[bytes]:
        yield self.head
        with self.pack.open("rb") as file:
            yield from pieces_of(file)


def decide(request: Request) -> tuple[Verdict, float]:
    """As the gateway does, though with no origin to ask. Also gives the processor time."""
    judge = Judge(parse_policy(POLICY), OwnSecrets({"shop": "shop-key-51d0a7c2e9"}))
    started = time.process_time()
    verdict = judge.decide(request)
    if inquiry := judge.inquiry(request, verdict):
        verdict = judge.decide(replace(request, findings=unaided(inquiry)))
    return verdict, time.process_time() - started


def screen(pack: Path, tip: str) -> tuple[float, float]:
    """Seconds, and the megabytes that it adds to the process's peak."""
    body = PushOnDisk(commands(tip), pack, len(commands(tip)) + pack.stat().st_size)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    verdict, seconds = decide(replace(ask(f"POST {PUSH}", b"-", git.PUSH), body=body))
    assert verdict.allowed, verdict.message
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / MEGABYTE


def index_pack(pack: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        ["git", "index-pack", "-o", pack.with_name("again.idx"), pack], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def pushes(sizes: list[int]) -> None:
    for name, files in (("source code", source_files), ("binary files", binary_files)):
        for size in sizes:
            with (
                tempfile.TemporaryDirectory() as folder,
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh,
            ):
                pack, tip = make_pack(Path(folder), files(), size * MEGABYTE)
                theirs, (ours, memory) = index_pack(pack), fresh.submit(screen, pack, tip).result()
                print(
                    f"{size} MB of {name}: {ours:.2f} s, git index-pack {theirs:.2f} s,"
                    f" ratio {ours / theirs:.2f}, {memory:.0f} MB more memory"
                )


def bombs() -> None:
    tree, objects = packing.tree(("100644", "a", "1" * 40)), []
    for _ in range(12):
        objects.append(packing.entry("tree", tree))
        tree = packing.tree(*(("40000", str(n), packing.name_of("tree", tree)) for n in range(10)))
    commit = packing.commit(packing.name_of("tree", tree))
    paths = packing.pack(*objects, packing.entry("tree", tree), packing.entry("commit", commit))
    delta = packing.entry("blob", packing.varint(1) + packing.varint(1 << 40), base="1" * 40)
    zeros, upload = gzip.compress(bytes(64 << 20)), "PUT files.shop.com/a"
    requests = {
        "a delta of a terabyte": ask(f"POST {PUSH}", commands("2" * 40) + packing.pack(delta), git.PUSH),
        "trees of 10^12 paths": ask(
            f"POST {PUSH}", commands(packing.name_of("commit", commit)) + paths, git.PUSH
        ),
        "gzip in gzip, 64 GiB": ask(upload, gzip.compress(zeros * 1024), "application/gzip"),
        "zips in a zip, 6 GiB": ask(
            upload, packing.zipped(dict.fromkeys(map(str, range(96)), packing.zipped({"a": bytes(64 << 20)})))
        ),
    }
    for name, request in requests.items():
        verdict, seconds = decide(request)
        print(f"{name}: {verdict.outcome} as {verdict.reason} in {seconds:.2f} s")


def queue() -> None:
    files = dict(islice(source_files(), 40))
    form = urlencode({f"field_{n}": f"value number {n} of this form" for n in range(5000)})
    with sealed(content.KEPT) as work:
        pack, tip = make_pack(work / "app.git", iter(files.items()), MEGABYTE)
        refunds, pushing = "http://api.shop.com/refunds", {"Content-Type": git.PUSH}
        drafts: dict[str, Callable[[httpx.Client, int], httpx.Response]] = {
            "forms of 200 KB": lambda agent, n: agent.post(
                f"{refunds}/{n}", content=form, headers={"Content-Type": "application/x-www-form-urlencoded"}
            ),
            "zips of 40 files": lambda agent, n: agent.post(f"{refunds}/{n}", content=packing.zipped(files)),
            "pushes of 40 files": lambda agent, n: agent.post(
                f"http://{PUSH}", content=commands(tip, f"b{n}") + pack.read_bytes(), headers=pushing
            ),
        }
        for name, hold in drafts.items():
            with (
                holdgate(work, rules=RULES, approvals={"wait": 0}) as proxy,
                httpx.Client(proxy=proxy.url, timeout=60) as agent,
                httpx.Client(base_url=proxy.admin_url, follow_redirects=True) as admin,
            ):
                assert all(hold(agent, n).headers["holdgate-reason"] == "held" for n in range(CARDS))
                admin.headers["Authorization"] = f"Bearer {proxy.ca.with_name('admin-token').read_text()}"
                entrance = admin.get(admin.post("/api/links").json()["path"]).text
                admin.headers["Holdgate-Key"] = re.findall(r'data-key="(\w+)"', entrance)[0]
                assert admin.get("/").text.count("<article") == CARDS
                before = proxy.cpu()
                waited = median(admin.get("/").elapsed.total_seconds() for _ in range(30))
                spent = (proxy.cpu() - before) / 30
                print(f"{CARDS} {name}: median {waited * 1000:.0f} ms, processor {spent * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["pushes", "bombs", "queue"], help="default: all")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[50, 500], help="the pushes' sizes")
    options = parser.parse_args()
    for name, part in {"pushes": lambda: pushes(options.megabytes), "bombs": bombs, "queue": queue}.items():
        if options.part in (None, name):
            part()


if __name__ == "__main__":
    main()
