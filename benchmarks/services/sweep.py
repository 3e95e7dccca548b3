"""Judges a request for every operation in vendors' specs, under the default policy. Nothing is sent.

usage: python -m benchmarks.services.sweep SPECS [--without-exceptions]

Exits 1 if a request that is labelled a write passes, and disputed.yaml does not say why it may.
"""

import sys
import tempfile
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

from benchmarks.services.generate import write_tables
from benchmarks.services.labels import label
from benchmarks.services.specs import VENDORS
from proxy_addons.decision.judge import Judge
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.policy import Policy
from proxy_addons.services import tables

DISPUTED = yaml.safe_load(Path(__file__).with_name("disputed.yaml").read_text())
COLUMNS = {
    "Writes": ["write passed", "write stopped", "write secret"],
    "passed": ["write passed"],
    "Reads": ["read passed", "read stopped", "read secret"],
    "stopped": ["read stopped"],
    "held as secrets": ["read secret"],
    "Unlabelled": ["None passed", "None stopped", "None secret"],
    "of them passed": ["None passed"],
}


def result(judge, operation):
    target, headers = Target.parse(operation.url), Headers(operation.headers.items())
    verdict = judge.decide(Request(operation.method, target, headers, Bytes(operation.body)))
    if verdict.allowed:
        return "passed"
    return "secret" if (verdict.decided_by or "").endswith(".read_secret") else "stopped"


def sweep(operations):
    judge, counts, unexplained = Judge(Policy(version=1)), {}, set()
    for vendor, every in operations.items():
        counts[vendor] = Counter()
        disputed = [pattern for patterns in DISPUTED.get(vendor, {}).values() for pattern in patterns]
        for operation in {(it.name, it.method, it.url): it for it in every}.values():
            found = f"{label(vendor, operation)} {result(judge, operation)}"
            counts[vendor][found] += 1
            if found == "write passed" and not any(fnmatchcase(operation.name, it) for it in disputed):
                unexplained.add(f"{vendor} {operation.name}: {' '.join(operation.doc.split())[:100]}")
    print(f"| Vendor | {' | '.join(COLUMNS)} |\n|---{'|--:' * len(COLUMNS)}|")
    for vendor, count in (counts | {"all": sum(counts.values(), Counter())}).items():
        cells = (f"{sum(count[kind] for kind in kinds):,}" for kinds in COLUMNS.values())
        print(f"| {vendor} | {' | '.join(cells)} |")
    print(
        f"\nLabelled as writes, passed, and not disputed: {len(unexplained)}", *sorted(unexplained), sep="\n"
    )
    return not unexplained


if __name__ == "__main__":
    found = {vendor: list(read(Path(sys.argv[1]))) for vendor, read in VENDORS.items()}
    with tempfile.TemporaryDirectory() as scratch:
        if "--without-exceptions" in sys.argv:
            tables.FOLDER = Path(scratch)
            write_tables(found, tables.FOLDER, exceptions={})
        sys.exit(not sweep(found))
