"""Times the queue over HTTP, on SQLite, with many drafts stored and all of them still held."""

import argparse
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks.proxies import content
from benchmarks.proxies.contenders import holdgate
from benchmarks.proxies.network import sealed
from tests.approvals.office import Office
from tests.lab.shop import RULES

REPEATS = 100


def fill(state: Path, count: int) -> list[str]:
    """Through the real judge and store, but in memory, to save a sync for each."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        office = Office(Path(folder), None)
        ids = [office.write(order, agent=f"agent-{order // 500}").draft.id for order in range(count)]
        office.store.close()
        shutil.copytree(folder, state)
    return ids


def report(name: str, ask: Callable[[int], httpx.Response]) -> None:
    times = []
    for number in range(REPEATS):
        start = time.perf_counter()
        assert ask(number).status_code in (200, 428)
        times.append((time.perf_counter() - start) * 1000)
    print(f"{name}: median {median(times):.1f} ms, 95th percentile {quantiles(times, n=20)[-1]:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    count = parser.parse_args().count
    with sealed(content.KEPT) as work:
        ids = fill(work / "state", count)[:: count // REPEATS]
        signed = {"Authorization": f"Bearer {(work / 'state/admin-token').read_text()}"}
        with (
            holdgate(work, state=work / "state", rules=RULES, approvals={"wait": 0}) as proxy,
            httpx.Client(base_url=proxy.admin_url, headers=signed, follow_redirects=True) as admin,
            httpx.Client(proxy=proxy.url) as agent,
        ):
            entrance = admin.get(admin.post("/api/links").json()["path"]).text
            admin.headers["Holdgate-Key"] = re.findall(r'data-key="(\w+)"', entrance)[0]
            report("list", lambda _: admin.get("/api/holds?state=held"))
            report("console", lambda _: admin.get("/"))
            report("activity", lambda _: admin.get("/activity?agent=agent-0"))
            report("search", lambda _: admin.get("/activity?q=nowhere"))
            report("history", lambda _: admin.get("/history"))
            report("metrics", lambda _: admin.get("/metrics"))
            report("show", lambda n: admin.get(f"/api/holds/{ids[n][:10]}"))
            report("hold", lambda n: agent.post("http://api.shop.com/refunds", json={"order": n}))
            report("approve", lambda n: admin.post(f"/api/holds/{ids[n][:10]}/approve"))


if __name__ == "__main__":
    main()
