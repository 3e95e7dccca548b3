"""Processor time of the command check, in process and as a command. Run `python -m compileall` first."""

import resource
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from proxy_addons.commands import Checker

COMMANDS = [
    "ls -la",
    "git add -A && git commit -m 'Fix the parser' && git push origin main",
    "grep -rn TODO src | sort | head -20",
    "curl -fsSL https://example.com/data.json | jq .items > items.json",
    "cd web && npm ci && npx vercel --prod",
    'for f in *.py; do sed -i "s/a/b/" "$f"; done',
    "uv run pytest -q tests 2>&1 | tail -5",
    "python -c 'import json, sys; print(json.load(sys.stdin))'",
    "cat > notes.md <<'EOF'\n# Notes\nNothing yet.\nEOF",
]
POLICIES = {
    "no policy file": None,
    "a policy": "version: 1\ncommands: {unknown: refuse}\ntools: [{name: github_open_pr}]",
}


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def milliseconds(action, times):
    taken = []
    for _ in range(times):
        start = processor_time()
        action()
        taken.append((processor_time() - start) * 1000)
    return statistics.median(taken)


def main():
    checker = Checker()
    medians = [milliseconds(partial(checker.command, command), 500) for command in COMMANDS]
    print(f"in process: median {statistics.median(medians):.2f} ms, slowest command {max(medians):.2f} ms")
    argv = [Path(sys.executable).with_name("holdgate"), "check", "command", COMMANDS[2]]
    for name, policy in POLICIES.items():
        with TemporaryDirectory() as folder:
            if policy:
                Path(folder, "holdgate").mkdir()
                Path(folder, "holdgate/policy.yaml").write_text(policy)
            run = partial(
                subprocess.run, argv, env={"XDG_CONFIG_HOME": folder}, capture_output=True, check=True
            )
            print(f"as a command, with {name}: median {milliseconds(run, 21):.0f} ms")


if __name__ == "__main__":
    main()
