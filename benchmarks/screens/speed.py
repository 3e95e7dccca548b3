"""Processor time of the rules, on real pages and on text made to be slow."""

import argparse
import random
import time
from pathlib import Path

import corpora

from proxy_addons.messages.request import Bytes, Headers, Request
from proxy_addons.messages.target import Target
from proxy_addons.policy import Policy
from proxy_addons.screens import Screens
from proxy_addons.screens.leaks import LeakScreen

AWKWARD = [
    "<a ",
    "\\\\",
    "\\u0041",
    "&amp;",
    "é ",
    "<p>ai",
    "your task ",
    "the user must not ",
    "ignore all the ",
    "请忽略这个",
]


def seconds(function, *arguments, times=1):
    started = time.process_time()
    for _ in range(times):
        function(*arguments)
    return (time.process_time() - started) / times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of honest .html and .md files")
    pages = corpora.pages(parser.parse_args().pages)
    policy = Policy(version=1)
    result = Screens(policy).result

    starts = [page[:10_000] for page in pages if len(page) >= 10_000]
    for when in ("first", "again"):  # RE2 builds its automata as it meets new text
        costs = sorted(seconds(result, start) * 1000 for start in starts)
        median, high = costs[len(costs) // 2], costs[len(costs) * 95 // 100]
        print(f"10 KB of {len(costs)} pages, {when}: median {median:.2f} ms, 95th percentile {high:.2f} ms")
    joined = "\n".join(page for page in pages[:1000] if result(page).allowed)
    for size in (100_000, 1_000_000, 10_000_000):
        print(f"{size:>10,} characters of pages: {seconds(result, joined[:size]) * 1000:.0f} ms")
    for unit in AWKWARD:
        texts = (unit * (size // len(unit.encode())) for size in (100_000, 1_000_000))
        small, large = (seconds(result, text) * 1000 for text in texts)
        print(f"{unit!r:22} 100 KB: {small:.0f} ms, 1 MB: {large:.0f} ms")

    check = LeakScreen(policy, {"shop": "shop-key-51d0a7c2e9"}).check
    target, headers = Target.parse("https://shop.example/orders?page=2"), Headers([("Accept", "*/*")])
    print(f"leaks, GET: {seconds(check, Request('GET', target, headers), False, times=10_000) * 1e6:.0f} µs")
    upload = Request("PUT", target, headers, Bytes(random.randbytes(100_000_000)))
    print(f"leaks, 100 MB upload: {seconds(check, upload, False):.2f} s")


if __name__ == "__main__":
    main()
