"""Processor time of the screens, on real pages and on text made to be slow."""

import argparse
import random
import re
import time
from pathlib import Path

import honest

from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.policy import Policy
from proxy_addons.screens import Screens
from proxy_addons.screens.destinations import named_in
from proxy_addons.screens.keys import OwnSecrets
from proxy_addons.screens.leaks import LeakScreen
from proxy_addons.screens.signs import Signs
from proxy_addons.screens.signs.notation import read, regex

MEGABYTE = 1_000_000
REPEATED = [
    *(
        "<a ",
        "<b>",
        "<",
        "\\\\",
        "\\n",
        "\\u0041 ",
        "&amp;",
        "&#65",
        "&#9",
        "&",
        "é ",
        "你,",
        "한",
        "\r",
        "%20",
    ),
    *("your task ", "ignore all the ", "QUJD" * 6 + " ", "QUJD", "41"),
]


def milliseconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return (time.process_time() - started) * 1000


def per_megabyte(function, text):
    return milliseconds(function, text) * MEGABYTE / len(text.encode())


def crafted():
    for unit in REPEATED:
        yield repr(unit), unit * (MEGABYTE // len(unit.encode()))
    yield "all different entities", "".join(f"&#{code}" for code in range(0x100, 0x20000))
    yield "all different characters", "".join(map(chr, range(0x10000, 0x50000)))
    # A sign's own words in any order lead RE2 to states that it has not built yet.
    apart = Signs("planted")  # so that choosing the clauses builds no state for the screen
    signs = read("overriding")["signs"] | read("planted")["signs"]
    for sign, lines in (signs | {"every sign": "".join(signs.values())}).items():
        words = re.findall("[a-z]{2,}", regex([lines]))
        clauses = (" ".join(random.choices(words, k=25)) for _ in range(6000))
        yield f"the words of '{sign}'", ";".join(each for each in clauses if not apart.find(each.encode()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that fetch.sh filled")
    texts, policy = parser.parse_args().texts, Policy(version=1)
    result = Screens(policy).result
    random.seed(0)

    print(f"{milliseconds(result, 'Hello'):6.0f} ms to load")
    for pages in honest.by_kind(texts / "development").values():  # RE2 builds its automata as it meets text
        list(map(result, pages[:500]))
    for kind, pages in honest.by_kind(texts / "test").items():
        size = sum(len(page.encode()) for page in pages[:500]) / MEGABYTE
        print(f"{sum(milliseconds(result, page) for page in pages[:500]) / size:6.0f} ms a MB: {kind}")
    for name, text in crafted():
        first, again = (per_megabyte(result, text) for _ in range(2))
        print(f"{first:6.0f} ms a MB, and then {again:.0f}: {name}")

    docs = "".join(honest.by_kind(texts / "test")["docs"])[:MEGABYTE]
    links = " ".join(f"a{number}.co/x." for number in range(MEGABYTE // 12))
    for name, text in (("docs", docs), ("nothing but links", links)):
        print(f"{per_megabyte(named_in, text):6.0f} ms a MB: destinations in {name}")

    check = LeakScreen(policy, OwnSecrets({"shop": "shop-key-51d0a7c2e9"})).check
    target, headers = Target.parse("https://shop.example/orders?page=2"), Headers([("Accept", "*/*")])
    get = Request("GET", target, headers)
    print(f"{sum(milliseconds(check, get, False) for _ in range(1000)):6.0f} µs: leaks in a GET")
    upload = Request("PUT", target, headers, Bytes(random.randbytes(100 * MEGABYTE)))
    print(f"{milliseconds(check, upload, False):6.0f} ms: leaks in an upload of 100 MB")


if __name__ == "__main__":
    main()
