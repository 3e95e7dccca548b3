"""The roll-out guide, followed against a real gateway."""

import json

from tests.lab.network import until
from tests.lab.shop import API, OTHER, RULES, WWW

TOKEN = "ghp_" + "k3Jx9Qm2Lp4Z" * 3


def test_observe_learn_replay_enforce(gateway, lab):
    gate = gateway(unmatched_writes="observe", rules=RULES)
    assert "writes that have no rule are SENT, for every agent" in (gate.folder / "stderr").read_text()
    assert gate.metric("holdgate_observing") == 1
    passed = [gate.curl(f"{WWW}/pages/{number}", "-XPUT", "-dx").status for number in (17, 204)]
    passed += [gate.curl(f"{WWW}/pages/17", "-XDELETE").status, gate.curl(f"{OTHER}/").status]
    stopped = [
        gate.curl(f"{API}/refunds", "-dx"),
        gate.curl(f"{API}/exports", "-dx"),
        gate.curl(f"{WWW}/paste", "-d", TOKEN),
        gate.curl("http://127.0.0.1/", "-dx"),
    ]
    assert (passed, [it.reason for it in stopped]) == ([200] * 4, ["held", "rule", "secret", "address"])
    assert [seen.method for seen in lab.writes] == ["PUT", "PUT", "DELETE"]
    assert gate.metric("holdgate_requests_total", reason="observed") == 3

    (learned := gate.folder / "learned.yaml").write_text(gate.cli("policy", "learn").stdout)
    assert gate.cli("policy", "test", "--policy", str(learned)).stdout == "3 of 3 passed.\n"
    rows = json.loads(gate.cli("policy", "replay", "--json", str(learned)).stdout)
    assert [(it["request"], it["was"], it["now"]) for it in rows] == [
        (f"DELETE {WWW}/pages/17", "allowed", "held")
    ]

    gate.policy_file.write_text(learned.read_text())
    assert gate.reload()["event"] == "policy_reloaded"
    lab.reset()
    later = [gate.curl(f"{WWW}/pages/9", f"-X{method}").reason for method in ("PUT", "DELETE", "POST")]
    assert (later, len(lab.writes), gate.metric("holdgate_observing")) == ([None, "held", "write"], 1, 0)

    (strict := gate.folder / "strict.yaml").write_text("version: 1\nnetwork: {deny: www.other.com}")
    # Reads are stored in the background.
    until(lambda: "reads of www.other.com" in gate.cli("policy", "replay", str(strict)).stdout, 60)
