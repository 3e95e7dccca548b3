"""The manual is true: its tutorial runs, its links lead somewhere, and its map matches the code."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab.network import until
from tests.recipes import PROJECT, recipe

TUTORIAL = (PROJECT / "docs" / "tutorial.md").read_text()
STEP = re.compile(r"^(agent|you)\$ (.*)\n((?:(?!agent\$|you\$|```).*\n)*)", re.MULTILINE)
DRAFT_ID = re.compile(r"\b[0-9a-f]{16}\b")


@pytest.fixture
def terminal(tmp_path):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return {"cwd": PROJECT, "env": {"HOME": str(tmp_path), "PATH": path}, "stderr": subprocess.STDOUT}


@pytest.fixture
def servers(terminal, tmp_path):
    """What the first terminal shows."""
    screen = tmp_path / "screen"
    script = recipe("tutorial.md", "Start the shop and the gateway").replace("/tmp/", f"{tmp_path}/")
    with screen.open("w") as output:
        shell = subprocess.Popen(["bash", "-c", script], stdout=output, start_new_session=True, **terminal)
    until(lambda: all(sign in screen.read_text() for sign in ("shop is open", "Holdgate is running")), 90)
    yield screen
    os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()


def test_the_tutorial_works_as_written(servers, terminal):
    """In the output that the tutorial shows, … stands for anything."""
    setup, draft = {"agent": "", "you": ""}, ""
    for who, command, expected in STEP.findall(TUTORIAL):
        if command.startswith("eval"):
            setup[who] = command + "\n"
            continue
        typed = setup[who] + DRAFT_ID.sub(draft, command)
        shown = subprocess.run(["bash", "-c", typed], stdout=subprocess.PIPE, text=True, **terminal).stdout
        pieces = [
            r"\s+".join(map(re.escape, part.split())) for part in DRAFT_ID.sub(draft, expected).split("…")
        ]
        assert re.fullmatch(".*".join(pieces), shown.strip(), re.DOTALL), f"{command}\n{shown}"
        draft = draft or "".join(DRAFT_ID.findall(shown)[:1])

    assert re.findall("The shop received (.*)", servers.read_text()) == [
        "GET /orders/7",
        "POST /refunds order=7&amount=5",
        "POST /refunds order=7&amount=115",
        "GET /orders/7",
    ]


def test_the_tutorial_shows_the_policy_that_it_runs():
    assert (PROJECT / "examples" / "tutorial" / "policy.yaml").read_text() in TUTORIAL


def test_the_architecture_page_names_every_folder_and_addon():
    page, source = (PROJECT / "docs" / "architecture.md").read_text(), PROJECT / "proxy_addons"
    parts = [part.name + "/" * part.is_dir() for part in source.glob("[!_]*") if part.name != "py.typed"]
    addons = re.findall(r"addons\.addons\.\w+ import (.*)", (source / "server" / "chain.py").read_text())
    assert [name for name in parts + ", ".join(addons).split(", ") if f"`{name}`" not in page] == []


def test_every_link_in_the_manual_leads_somewhere():
    pages = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]
    broken = []
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
