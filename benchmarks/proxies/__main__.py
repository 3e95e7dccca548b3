"""Prints medians with their ranges. The contenders take turns, so that noise falls on all alike."""

import argparse
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.proxies import chart, content, loads
from benchmarks.proxies.contenders import holdgate, mitmdump, no_proxy, squid
from benchmarks.proxies.network import sealed


def _rules(count: int) -> list[dict[str, str]]:
    """A tenth are about the host that is asked."""
    hosts = ["www.shop.com" if number % 10 == 0 else f"api{number}.shop.com" for number in range(count)]
    return [
        {"name": f"r{n}", "host": host, "path": f"/p{n}/*", "action": "hold"} for n, host in enumerate(hosts)
    ]


ALL = {"Holdgate": holdgate, "Squid": squid, "mitmdump": mitmdump, "no proxy": no_proxy}
RACES = {
    "idle": (loads.idle, ALL),
    "kept-alive": (loads.kept_alive, ALL),
    "http2": (loads.kept_alive_http2, {who: it for who, it in ALL.items() if it is not squid}),
    "connections": (loads.new_connections, ALL),
    "both-ends": (loads.new_at_both_ends, ALL),
    "download": (loads.download, ALL),
    "download-http2": (loads.download_http2, ALL),
    "model-call": (loads.model_call, ALL),
    "first-token": (loads.first_token, ALL),
    "git": (loads.git_clone, ALL),
    "pip": (loads.pip_install, ALL),
    "npm": (loads.npm_install, ALL),
    "workers": (loads.kept_alive, {f"{n} workers": partial(holdgate, workers=n) for n in (1, 2)}),
    "rules": (loads.kept_alive, {f"{n} rules": partial(holdgate, rules=_rules(n)) for n in (10, 1000)}),
}
CHARTED = {
    ("kept-alive", "CPU ms"): "Kept-alive 1 KB request: CPU ms",
    ("connections", "CPU ms"): "New connection: CPU ms",
    ("download-http2", "CPU s"): "200 MB download: CPU s",
    ("git", "wall s"): "git clone: wall s",
    ("pip", "wall s"): "pip install: wall s",
    ("npm", "wall s"): "npm install: wall s",
}


def race(name: str, work: Path, rounds: int) -> dict[str, chart.Samples]:
    load, contenders = RACES[name]
    results: dict[str, chart.Samples] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as running:
        proxies = {who: running.enter_context(start(work)) for who, start in contenders.items()}
        for proxy in proxies.values():
            load(proxy)  # to warm up
        for _ in range(rounds):
            for who, proxy in proxies.items():
                for figure, value in load(proxy).items():
                    results[figure][who] += [value]
    return {
        figure: {who: it for who, it in samples.items() if any(it)} for figure, samples in results.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"default: {' '.join(RACES)}")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    options, panels = parser.parse_args(), {}
    with sealed(content.prepare()) as work:
        for name in options.races or RACES:
            for figure, samples in race(name, work, options.rounds).items():
                cells = (
                    f"{who} {median(it):.4g} ({min(it):.4g}-{max(it):.4g})" for who, it in samples.items()
                )
                print(f"{name}, {figure}: {', '.join(cells)}", flush=True)
                if title := CHARTED.get((name, figure)):
                    panels[title] = samples
    if options.chart:
        options.chart.write_text(chart.draw(panels))


main()
