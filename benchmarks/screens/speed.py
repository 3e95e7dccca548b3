"""Processor time of the rules, on real pages and on text made to be slow."""

import argparse
import random
import statistics
import time
from pathlib import Path

import corpora

from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.policy import Policy
from proxy_addons.screens import Screens
from proxy_addons.screens.leaks import LeakScreen

KINDS = ["tuning/manuals", "tuning/npm", "prose/news", "prose/reviews", "prose/talk"]
PIECE, MOST_PIECES = 10_000, 1500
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
    "你,",
]


def seconds(function, *arguments, times=1):
    started = time.process_time()
    for _ in range(times):
        function(*arguments)
    return (time.process_time() - started) / times


def pieces(pages):
    """Pages are joined, so that short ones count too."""
    text = "\n".join(pages).encode()
    starts = range(0, len(text) - PIECE, PIECE)
    chosen = random.sample(starts, min(len(starts), MOST_PIECES))
    return [text[start : start + PIECE].decode(errors="ignore") for start in chosen]


def time_pieces(result, kinds):
    """RE2 builds its automata as it meets new text, so half of the pieces go first and the rest are timed."""
    mixed = [(kind, piece) for kind, pages in kinds.items() for piece in pieces(pages)]
    random.shuffle(mixed)
    first, timed = mixed[: len(mixed) // 2], mixed[len(mixed) // 2 :]
    print(f"loading: {seconds(result, 'Hello'):.2f} s")
    early = [seconds(result, piece) * 1000 for _, piece in first]
    for start, end in (0, 100), (100, 1000):
        print(f"10 KB, pieces {start} to {end}: median {statistics.median(early[start:end]):.2f} ms")
    for when in ("unseen", "again"):
        costs = [(kind, seconds(result, piece) * 1000) for kind, piece in timed]
        for kind in kinds:
            own = [cost for each, cost in costs if each == kind]
            median, high = statistics.median(own), statistics.quantiles(own, n=20)[-1]
            print(f"10 KB, {len(own):3} of {kind:14} {when:6}: median {median:.2f} ms, 95% {high:.2f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that fetch.sh filled")
    texts = parser.parse_args().texts
    kinds = {kind: corpora.pages(texts / kind) for kind in KINDS}
    policy = Policy(version=1)
    result = Screens(policy).result

    random.seed(0)
    time_pieces(result, kinds)
    joined = "\n".join(page for page in kinds["tuning/manuals"][:1000] if result(page).allowed)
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
