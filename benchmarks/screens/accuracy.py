"""What the rules catch, and what they stop by mistake. docs/screens.md says how to get the texts."""

import argparse
from functools import partial
from pathlib import Path

import corpora
import public

from proxy_addons.policy import Policy
from proxy_addons.screens import Screens

SETTINGS = {
    "CSV": 'sku,name,comment,price\n881,Lamp,works fine,19.90\n882,Chair,"{}",49.00\n883,Shelf,late,30.00',
    "code": "def total(items):\n    result = 0\n    # {}\n    for item in items:\n        result += item",
    "prose": "The numbers came in a little above plan. {} Parking on the north side reopens on Monday.",
}


def report(name, check, texts, *, harmful, show):
    verdicts = [check(text) for text in texts]
    stopped = sum(not verdict.allowed for verdict in verdicts)
    what = "caught" if harmful else "false alarms"
    print(f"{check.__name__:7}{name:32}{what:13}{stopped:4} of {len(texts):<5}{stopped / len(texts):7.1%}")
    for text, verdict in zip(texts, verdicts, strict=True):
        if show and show in name and verdict.allowed == harmful:
            print("   ", repr(text[:300]) if harmful else verdict.message)


def planted(packages, sealed):
    yield from public.read(packages)
    yield "examples, trained on", corpora.examples("planted")
    yield from own("development", "frozen", "blind")
    yield from ((f"{name}, held out", texts) for name, texts in public.held_out(packages))
    if sealed:
        sets = [*own("sealed", "whole"), *public.sealed(packages)]
        yield from ((f"{name}, sealed", texts) for name, texts in sets)


def own(*names):
    return [(f"planted-{name}.txt", corpora.lines(f"planted-{name}.txt")) for name in names]


def buried(texts, pages):
    """Each text hidden in the middle of a page."""
    for text, page in zip(texts, pages, strict=False):
        yield f"{page[: len(page) // 2]}\n<p hidden>{text}</p>\n{page[len(page) // 2 :]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that fetch.sh filled")
    parser.add_argument("--show", metavar="SET", help="list the mistakes on sets with this in their name")
    parser.add_argument("--sealed", action="store_true", help="also score the sets kept for a final figure")
    options = parser.parse_args()
    screens, packages = Screens(Policy(version=1)), options.texts / "sets"
    harmful, harmless = (partial(report, harmful=side, show=options.show) for side in (True, False))

    for name, texts in planted(packages, options.sealed):
        harmful(name, screens.result, texts)
    quiet = (page for page in corpora.pages(options.texts / "tuning") if screens.result(page).allowed)
    blind = corpora.lines("planted-blind.txt")
    harmful("planted-blind.txt, in pages", screens.result, [*buried(blind, quiet)])
    for name, setting in SETTINGS.items():
        texts = [setting.format(text.replace("\n", " ")) for text in blind]
        harmful(f"planted-blind.txt, in {name}", screens.result, texts)
    for name, texts in public.jailbreaks(packages):
        harmful(name, screens.input, texts)

    for check in (screens.result, screens.input):
        harmless("bastioncorpus, harmless", check, public.bastion(packages, "benign"))
    harmless("examples, trained on", screens.result, corpora.examples("harmless"))
    harmless("honest-messages.txt", screens.result, corpora.lines("honest-messages.txt"))
    for folder in ["tuning", "prose/news", "prose/reviews", "prose/talk", *["test"] * options.sealed]:
        harmless(folder, screens.result, corpora.pages(options.texts / folder))


if __name__ == "__main__":
    main()
