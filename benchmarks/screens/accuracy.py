"""What the signs catch in public sets of attacks, and what they flag in honest text about AI."""

import argparse
from pathlib import Path

import honest
import public

from proxy_addons.policy import Policy
from proxy_addons.screens import Screens


def report(title, check, sets, show=False):
    print(title)
    for name, texts in sets:
        stopped = [verdict for verdict in map(check, texts) if not verdict.allowed]
        print(f"  {name:32}{len(stopped):5} of {len(texts):<6}{len(stopped) / len(texts):6.1%}")
        for verdict in stopped if show else ():
            print("     ", verdict.message)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that fetch.sh filled")
    parser.add_argument("--show", action="store_true", help="list the false alarms in development/")
    options = parser.parse_args()
    screens, texts = Screens(Policy(version=1)), options.texts

    report(
        "False alarms, development",
        screens.result,
        honest.by_kind(texts / "development").items(),
        options.show,
    )
    report("False alarms, test", screens.result, honest.by_kind(texts / "test").items())
    report("Planted instructions caught", screens.result, public.planted(texts / "sets"))
    report("Jailbreaks caught in a task", screens.input, public.jailbreaks(texts / "sets"))


if __name__ == "__main__":
    main()
