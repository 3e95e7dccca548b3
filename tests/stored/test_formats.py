"""Each .sql file is a dump of what a gateway stored in that format. It must never be edited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from proxy_addons.store.tables import REVISION
from tests.lab import shop
from tests.lab.shop import RULES, held

DUMPS = {path.stem: path for path in Path(__file__).parent.glob("*.sql")}
KEYS = {"HOLDGATE_STORE_KEY": "the stored formats' key", "HOLDGATE_ADMIN_TOKEN": "the-stored-formats-token"}
FOR_GOOD = dict.fromkeys(("expire", "collect", "retention"), "36500d")


def refund(gate, order):
    """The same request from any version of curl."""
    return shop.refund(gate, order, "--user-agent", "tests")


def test_the_current_format_has_a_dump():
    assert REVISION in DUMPS


@pytest.mark.parametrize("dump", DUMPS.values(), ids=DUMPS)
def test_what_was_stored_opens_whole(gateway, lab, tmp_path, dump):
    """Order 1 was sent and not collected, 2 was denied, and 3 is held."""
    with closing(sqlite3.connect(tmp_path / "holdgate.db")) as database:
        database.executescript(dump.read_text())
    gate = gateway(state=tmp_path, env=KEYS, rules=RULES, approvals=FOR_GOOD)
    assert "holdgate-replayed" in refund(gate, 1).headers
    assert "Not owed." in refund(gate, 2).message
    assert held(gate) == [refund(gate, 3).hold]
    gate.approve(*held(gate))
    assert refund(gate, 3).status == 200
    assert [json.loads(seen.body) for seen in lab.writes] == [{"order": 3}]
    assert gate.cli("audit", "verify").returncode == 0
    denied = gate.api("GET", "/activity?state=denied").json()["items"][-1]["draft"]
    timeline = gate.api("GET", f"/holds/{denied}/timeline").json()["items"]
    assert [(entry["event"], entry["note"]) for entry in timeline] == [
        ("held", None),
        ("denied", "Not owed."),
    ]
    assert "night-shift" in gate.cli("approvers").stdout
