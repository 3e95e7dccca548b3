"""One gateway under strain: how each flood feels to another agent, a 1 GB download, and a soak."""

import argparse
import http.client
import multiprocessing
import os
import resource
import ssl
import time
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks.floods import BEGUN, FLOODS, GATHERING, HOST, Flood
from benchmarks.proxies import content, loads
from benchmarks.proxies.contenders import Proxy, holdgate
from benchmarks.proxies.network import QUIET_HOST, sealed
from proxy_addons.engine import reclaiming
from tests.lab.postgres import Postgres

REFUNDS = {"name": "refunds", "host": HOST, "path": "/refunds", "action": "hold"}
SOCKETS = {"name": "sockets", "host": HOST, "path": "/socket", "websocket": True, "action": "allow"}
OTHER_AGENT = "127.0.0.9"
PACE = 0.025
"""Seconds between the other agent's reads."""


def beside(work: Path, flood: Flood, seconds: float, workers: int) -> None:
    """A row of the table. The floods run at a low priority, as they would on another machine."""
    with holdgate(work, workers, rules=[REFUNDS, SOCKETS], approvals={"wait": "10m"}) as proxy:
        _reads(proxy, 10 * PACE)  # so that nothing is done for the first time
        before = proxy.megabytes("VmRSS", max)
        process = multiprocessing.get_context("fork").Process(target=lambda: (os.nice(19), flood(proxy)))
        BEGUN.clear()
        process.start()
        try:
            assert BEGUN.wait(120), "the flood has not begun"
            times = _reads(proxy, seconds)
            while GATHERING.is_set() and process.is_alive():
                times += _reads(proxy, 1)
            assert process.is_alive(), "the flood has stopped"
        finally:
            process.kill()
            process.join()
        if proxy.megabytes("VmRSS", max) > 1.25 * before:
            time.sleep(reclaiming.SECONDS + 1)
        figures = [f"{value * 1000:.1f} ms" for value in (median(times), _p99(times))]
        memory = [f"{proxy.megabytes(field, max):.0f} MB" for field in ("VmHWM", "VmRSS")]
        print("|", " | ".join([flood.__doc__ or "", *figures, *memory]), "|", flush=True)


def gigabyte(work: Path, _: float) -> None:
    with holdgate(work) as proxy:
        curl = ("curl", "-sf", "-o", os.devnull, "-w", "%{size_download}", "--limit-rate", "100M")
        size = loads.run(proxy, *curl, f"{content.URL}/files/1GB.bin")
        print(f"{int(size):,} bytes to a slower client: peak {proxy.megabytes():.0f} MB")


def soak(work: Path, minutes: float) -> None:
    with holdgate(work, rules=[REFUNDS], approvals={"wait": 0}) as proxy:
        token = (proxy.ca.parent / "admin-token").read_text()
        start, orders, shown = time.monotonic(), count(), -1
        while (minute := int((time.monotonic() - start) / 60)) <= minutes:
            if minute > shown:
                print(f"minute {(shown := minute)}: {_health(proxy)}", flush=True)
            for load in (loads.kept_alive, loads.new_connections, loads.download):
                load(proxy)
            with _client(proxy) as agent, httpx.Client(headers={"Authorization": f"Bearer {token}"}) as admin:
                for order in (next(orders) for _ in range(20)):
                    hold = agent.post("/refunds", json=order).headers["holdgate-hold"]
                    admin.post(f"{proxy.admin_url}/api/holds/{hold}/approve")
                    assert agent.post("/refunds", json=order).status_code == 200
                    assert agent.post(f"/other/{order}").status_code == 403
                    with agent.stream("GET", "/files/200MB.bin") as abandoned:
                        next(abandoned.iter_raw())


def _health(proxy: Proxy) -> str:
    with _client(proxy) as client:
        read = median(client.get(loads.PAGE).raise_for_status().elapsed.total_seconds() for _ in range(50))
    return f"read {read * 1000:.1f} ms, {proxy.megabytes('VmRSS'):.0f} MB, {proxy.descriptors()} descriptors"


def _client(proxy: Proxy) -> httpx.Client:
    """From another address, so that it is another agent than the loads."""
    trust = ssl.create_default_context(cafile=proxy.ca)
    transport = httpx.HTTPTransport(proxy=proxy.url, verify=trust, local_address=OTHER_AGENT)
    return httpx.Client(base_url=content.URL, transport=transport, timeout=60)


def _reads(proxy: Proxy, seconds: float) -> list[float]:
    """Each is timed from when it was due, so a stall counts against every read that it delays."""
    trust, source = ssl.create_default_context(cafile=proxy.ca), (OTHER_AGENT, 0)
    with closing(
        http.client.HTTPSConnection("127.0.0.1", proxy.port, context=trust, source_address=source)
    ) as client:
        client.set_tunnel(QUIET_HOST)

        def read(due: float) -> float:
            if (early := due - time.perf_counter()) > 0:
                time.sleep(early)
                due = time.perf_counter()
            client.request("GET", "/files/page.html")
            assert len(client.getresponse().read()) == 1024
            return time.perf_counter() - due

        read(0)
        start = time.perf_counter()
        return [read(start + n * PACE) for n in range(1, int(seconds / PACE))]


def _p99(times: list[float]) -> float:
    return quantiles(times, n=100, method="inclusive")[-1]


OTHERS = {strain.__name__: strain for strain in (gigabyte, soak)}


def main() -> None:
    names = [*FLOODS, *OTHERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "strains", nargs="*", metavar="STRAIN", help=f"default: every flood. Any of {' '.join(names)}"
    )
    parser.add_argument("--seconds", type=float, default=30, help="of each flood")
    parser.add_argument("--minutes", type=float, default=10, help="of the soak")
    parser.add_argument("--postgres", action="store_true", help="with two workers on PostgreSQL")
    options = parser.parse_args()
    if unknown := set(options.strains).difference(names):
        parser.error(f"no strain is named {unknown.pop()}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with sealed(content.prepare()) as work, ExitStack() as running:
        if postgres := options.postgres and Postgres(work).start():
            running.callback(postgres.stop)
        print("| Flood | Median | p99 | Peak memory | After |\n" + "|---" * 5 + "|")
        for name in options.strains or FLOODS:
            if postgres:
                os.environ["HOLDGATE_DATABASE_URL"] = postgres.new_database()
            if name in FLOODS:
                beside(work, FLOODS[name], options.seconds, 2 if postgres else 1)
            else:
                OTHERS[name](work, options.minutes)


if __name__ == "__main__":
    main()
