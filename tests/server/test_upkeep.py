"""State that lasts: stops, lost files, backups, new keys and archives."""

import json
import shutil
import signal
import sqlite3
import ssl
import time
from contextlib import closing

import pytest

from proxy_addons.store.cipher import Cipher
from proxy_addons.store.database import StoreUnavailable
from tests.lab.gateway import Gateway
from tests.lab.launcher import launch
from tests.lab.network import until
from tests.lab.shop import RULES, WWW, held, refund


def stop(gate):
    gate.signal(signal.SIGTERM)
    gate.process.join()


def succeeds(gate, *args, **env):
    done = gate.cli(*args, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fails(gate, *args, **env):
    done = gate.cli(*args, env=env)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr


def test_after_a_stop_the_files_are_whole_and_none_is_made_anew(gateway, tmp_path):
    gate = gateway(rules=RULES)
    hold = refund(gate).hold
    stop(gate)
    for name in ("ca-key.pem", "admin-token", "store-key", "holdgate.db"):
        shutil.copy2(gate.state / name, tmp_path)

    for name in ("ca-key.pem", "store-key", "holdgate.db"):
        (tmp_path / name).rename(tmp_path / "aside")
        assert f"{name} is missing" in fails(gate, "serve", "--state", tmp_path)
        assert not (tmp_path / name).exists()
        (tmp_path / "aside").rename(tmp_path / name)
    assert held(gateway(state=tmp_path, rules=RULES)) == [hold]

    (gate.state / "holdgate.db").write_bytes(b"")
    assert "The database is empty" in fails(gate, "serve")


@pytest.mark.parametrize("on_postgres", [False, True])
def test_a_restored_draft_is_never_sent_again(gateway, lab, request, tmp_path, on_postgres):
    def database():
        return (
            {"HOLDGATE_DATABASE_URL": request.getfixturevalue("postgres").new_database()}
            if on_postgres
            else {}
        )

    gate, file, state = gateway(rules=RULES, env=database()), tmp_path / "backup", tmp_path / "state"
    sent, later = refund(gate, 1).hold, refund(gate, 2).hold
    gate.approve(sent, "--uses", "5")
    until(lambda: gate.log("draft"))
    succeeds(gate, "backup", file)
    gate.approve(later)
    until(lambda: len(lab.writes) == 2)
    assert file.stat().st_mode & 0o077 == 0
    assert "already exists" in fails(gate, "backup", file)
    assert "is running" in fails(gate, "restore", file)
    stop(gate)
    assert "already holds" in fails(gate, "restore", file)

    env = database()
    assert "unknown: 1." in succeeds(gate, "restore", file, "--state", state, **env)
    restored = gateway(state=state, rules=RULES, env=env)
    assert restored.ca.read_bytes() == gate.ca.read_bytes()
    assert "holdgate-replayed" in refund(restored, 1).headers
    assert refund(restored, 2).reason == "outcome_unknown"
    assert restored.cli("approve", later).returncode != 0
    assert refund(restored, 3).reason == "held"  # the grant may have been spent since
    assert len(lab.writes) == 2
    succeeds(restored, "audit", "verify")
    if on_postgres:
        assert "already holds" in fails(restored, "restore", file, "--state", tmp_path / "other")


def test_a_backup_moves_a_stopped_gateway_to_postgres(gateway, lab, postgres, tmp_path):
    gate, file = gateway(rules=RULES), tmp_path / "backup"
    hold = refund(gate).hold
    stop(gate)
    succeeds(gate, "backup", file)
    env = {"HOLDGATE_DATABASE_URL": postgres.new_database()}
    (tmp_path / "cut").write_bytes(file.read_bytes()[:-100])
    assert "damaged" in fails(gate, "restore", tmp_path / "cut", "--state", tmp_path / "state", **env)

    succeeds(gate, "restore", file, "--unused-since", "--state", tmp_path / "state", **env)
    moved = gateway(state=tmp_path / "state", rules=RULES, env=env)
    moved.approve(hold)
    assert refund(moved).status == 200
    assert len(lab.writes) == 1


def test_a_new_store_key_opens_everything_and_the_old_one_nothing_new(gateway, lab):
    gate = gateway(rules=RULES)
    before, old = refund(gate, 1).hold, (gate.state / "store-key").read_text()
    token = gate.api("POST", "/approvers", json={"name": "night-shift"}).json()["token"]
    assert "is running" in fails(gate, "rotate-key")
    stop(gate)
    succeeds(gate, "rotate-key")

    # As if it had been cut off after the database had the new key.
    (gate.state / "store-key").rename(gate.state / "store-key.new")
    (gate.state / "store-key").write_text(old)
    succeeds(gate, "rotate-key")
    assert "another key" in fails(gate, "serve", HOLDGATE_STORE_KEY=old)

    gate.start()
    assert held(gate) == [refund(gate, 1).hold]
    succeeds(gate, "approve", before, HOLDGATE_ADMIN_TOKEN=token)
    assert refund(gate, 1).status == 200
    succeeds(gate, "audit", "verify")
    with closing(sqlite3.connect(gate.state / "holdgate.db")) as database:
        query = "SELECT id, data FROM chunks, messages WHERE id = message AND role = 'answer' AND number = 0"
        name, sealed = database.execute(query).fetchone()
        (_, previous), (entry, digest) = database.execute("SELECT entry, hash FROM audit").fetchall()[-2:]
    assert Cipher(old).digest("audit", previous + entry) != digest
    with pytest.raises(StoreUnavailable):
        Cipher(old).open(f"{name} 0", sealed)


def test_a_replica_left_on_the_old_key_stops_writing(gateway, postgres, tmp_path):
    env = {"HOLDGATE_DATABASE_URL": postgres.new_database(), "HOLDGATE_STORE_KEY": "the first of the keys"}
    gate, elsewhere = gateway(rules=RULES, env=env), ("--state", tmp_path)
    hold = refund(gate, 1).hold
    assert "HOLDGATE_NEW_STORE_KEY" in fails(gate, "rotate-key", *elsewhere)
    succeeds(gate, "rotate-key", *elsewhere, HOLDGATE_NEW_STORE_KEY="the second of the keys")

    assert (refund(gate, 2).outcome, gate.curl(WWW).status) == ((503, "store"), 200)
    renewed = gateway(rules=RULES, env=env | {"HOLDGATE_STORE_KEY": "the second of the keys"})
    assert held(renewed) == [hold]
    assert "Moved 2 " in succeeds(renewed, "audit", "archive", tmp_path / "old", "--before", "2999-01-01")
    assert "All 3 " in succeeds(renewed, "audit", "verify", tmp_path / "old")


def test_the_audit_record_is_followed_archived_and_still_verified(gateway, tmp_path):
    gate, followed = gateway(rules=RULES), tmp_path / "followed"
    refund(gate, 1)
    time.sleep(1.1)  # entries are timed to the second
    second = refund(gate, 2).hold
    since = json.loads(succeeds(gate, "audit").splitlines()[-1])["time"]
    follower = launch(["audit", "--follow", "--since", since], gate.env, followed, tmp_path / "errors")
    try:
        until(lambda: followed.exists() and second in followed.read_text())
        third = refund(gate, 3).hold
        until(lambda: third in followed.read_text())
    finally:
        follower.kill()
    assert [json.loads(line)["hold"] for line in followed.read_text().splitlines()] == [second, third]

    older, newer = tmp_path / "older", tmp_path / "newer"
    assert "No entry" in succeeds(gate, "audit", "archive", older, "--before", "90d")
    assert "Moved 1 " in succeeds(gate, "audit", "archive", older, "--before", since)
    assert "Moved 3 " in succeeds(gate, "audit", "archive", newer, "--before", "2999-01-01")
    refund(gate, 4)
    assert [json.loads(line)["seq"] for line in succeeds(gate, "audit").splitlines()] == [5, 6]
    assert "All 2 entries" in succeeds(gate, "audit", "verify")
    assert "All 6 entries" in succeeds(gate, "audit", "verify", newer, older)
    assert "Entry 2 " in fails(gate, "audit", "verify", older)
    newer.write_text(newer.read_text().replace(third, second))
    assert "Entry 3 " in fails(gate, "audit", "verify", older, newer)

    with closing(sqlite3.connect(gate.state / "holdgate.db")) as database, database:  # a trim with no key
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute("DELETE FROM audit")
        database.execute("DROP TRIGGER audit_no_delete")
        mark = "SELECT '5 ' || hash FROM audit WHERE seq = 5"
        database.execute(f"UPDATE settings SET value = ({mark}) WHERE name = 'archived'")
        database.execute("DELETE FROM audit WHERE seq = 5")
    assert "not archived" in fails(gate, "audit", "verify")


def test_a_renewed_ca_is_trusted_by_agents_that_have_the_old_certificate(lab, tmp_path):
    life = "import datetime, proxy_addons.engine.authority as it; it.CA_LIFE = datetime.timedelta(days={})"
    gate, expiry = (
        Gateway(lab, tmp_path, prelude=life.format(9)).start(),
        "holdgate_ca_expiry_timestamp_seconds",
    )
    try:
        old = shutil.copy(gate.ca, tmp_path / "old.pem")
        assert 8 < (gate.metric(expiry) - time.time()) / 86400 < 10
        succeeds(gate, "renew-ca")
        stop(gate)
        gate.start()
        assert (gate.metric(expiry) - time.time()) / 86400 > 3000
        assert gate.curl(WWW).body == b"ok"
        with gate.client(verify=ssl.create_default_context(cafile=old)) as client:
            assert client.get(WWW).text == "ok"

        succeeds(gate, "renew-ca", "--new-key")
        stop(gate)
        assert gate.start().curl(WWW, "--cacert", old).exit == 60
    finally:
        gate.crash()
    with pytest.raises(AssertionError, match="has expired"):
        Gateway(lab, tmp_path, state=tmp_path / "expired", prelude=life.format(-1)).start()
