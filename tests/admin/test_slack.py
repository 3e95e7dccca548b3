"""Against a stand-in that follows Slack's reference for its Web API and for signed requests."""

import hmac
import json
import time
from urllib.parse import urlencode

import httpx
import pytest

from tests.admin.people import PAYOUTS, add_approver, orders, state
from tests.lab.gateway import Gateway
from tests.lab.network import until
from tests.lab.origin import Origin
from tests.lab.shop import RULES

USERS = {"U1": "one", "U2": "two", "U3": "helper", "U4": "gone"}
SLACK = {
    "channel": "C1",
    "token_env": "TOKEN",
    "signing_secret_env": "SIGNING",
    "users": USERS,
    "api_url": "http://127.0.0.1:9450/slack",
}


class Slack:
    def __init__(self, gate):
        self.gate, self.posts, self.messages, self.replies, self.busy = gate, [], {}, [], 0
        self.routes = {
            f"/slack/chat.{name}": self._answer for name in ("postMessage", "update", "postEphemeral")
        }
        self.seen, self.connections, self.open = [], [], set()

    def _answer(self, visit):
        call, method = json.loads(visit.body), visit.path.rpartition(".")[2]
        if self.busy:
            self.busy -= 1
            return visit.reply(429, b"", {"Retry-After": "1"})
        assert visit.headers["authorization"] == "Bearer xoxb-token" and len(call["blocks"]) <= 50
        ts = call.get("ts", f"{time.time():.6f}")
        if method == "postEphemeral":
            self.replies.append((call["user"], call["text"]))
        else:
            self.messages[ts] = call
            self.posts += [call] * (method == "postMessage")
        return visit.reply(200, json.dumps({"ok": True, "channel": "C1", "ts": ts}).encode())

    def about(self, hold):
        return "".join(json.dumps(it) for it in list(self.messages.values()) if hold in it["text"])

    def press(self, user, action, hold, age=0, secret=b"signing secret"):
        press = {"type": "block_actions", "user": {"id": user}, "channel": {"id": "C1"}}
        press["actions"] = [{"type": "button", "action_id": action, "value": hold}]
        body, now = urlencode({"payload": json.dumps(press)}), int(time.time() - age)
        signature = hmac.digest(secret, f"v0:{now}:{body}".encode(), "sha256").hex()
        headers = {"X-Slack-Request-Timestamp": str(now), "X-Slack-Signature": f"v0={signature}"}
        return httpx.post(f"{self.gate.admin_url}/slack/actions", content=body, headers=headers).status_code


@pytest.fixture(scope="module")
def running_desk(hosts, tmp_path_factory):
    env = {"TOKEN": "xoxb-token", "SIGNING": "signing secret"}
    folder = tmp_path_factory.mktemp("slack")
    gate = Gateway(hosts, folder, env=env, rules=[*RULES, PAYOUTS], approvals={"slack": SLACK}).start()
    for name, group in (("one", "finance"), ("two", "finance"), ("helper", "support")):
        add_approver(gate, name, groups=[group])
    yield gate
    gate.crash()


@pytest.fixture(scope="module")
def slack(running_desk):
    stand_in = Slack(running_desk)
    Origin(stand_in, "127.0.0.1", 9450)
    return stand_in


def test_a_message_shows_the_draft_obeys_its_quorum_and_changes_once_decided(gate, agent, slack, lab):
    slack.busy = 1
    hold = agent.refund(1, "/payouts", note="<!channel> *now*", password="hunter2").hold
    message = until(lambda: slack.about(hold))
    assert "note: <!channel> *now*" in message and "It needs 2 approvals from finance" in message
    [post] = [it for it in slack.posts if hold in it["text"]]
    assert "hunter2" not in message and not post["unfurl_links"] and not post["unfurl_media"]
    assert all(block["type"] == "rich_text" for block in post["blocks"] if "channel" in str(block))
    assert [(it["action_id"], it["value"]) for it in post["blocks"][-1]["elements"]] == [
        ("approve", hold),
        ("deny", hold),
    ]

    for user in ("U3", "U4", "U9", "U1", "U1"):
        assert slack.press(user, "approve", hold) == 200
    until(lambda: len(slack.replies) == 4 and "1 of 2 approvals" in slack.about(hold))
    told = dict(slack.replies)
    assert "Only finance" in told["U3"] and "not an approver" in told["U4"] and "U9" in told["U9"]
    assert "Someone else" in told["U1"] and orders(lab) == []

    slack.press("U2", "approve", hold)
    until(lambda: "one and two approved it. It was sent, and answered 200." in slack.about(hold))
    assert "action_id" not in slack.about(hold) and orders(lab) == [1]
    slack.press("U1", "deny", hold)
    until(lambda: "nothing was changed" in slack.replies[-1][1])


def test_only_a_fresh_press_that_slack_signed_counts(gate, agent, slack, lab):
    hold = agent.refund(1).hold
    for forgery in ({"secret": b"another"}, {"age": 400}, {"age": -400}):
        assert slack.press("U1", "approve", hold, **forgery) == 401
    assert httpx.post(f"{gate.admin_url}/slack/actions", data={"payload": "{}"}).status_code == 401
    assert state(gate, hold) == "held"
    slack.press("U3", "deny", hold)
    assert state(gate, hold) == "denied" and orders(lab) == []


def test_a_long_draft_says_that_it_is_cut_and_a_decision_elsewhere_changes_its_message(gate, agent, slack):
    hold = agent.refund(1, note="word " * 2000).hold
    assert "You have seen only part" in until(lambda: slack.about(hold)) and len(slack.about(hold)) < 5000
    gate.cli("deny", hold, "--reason", "Too long.")
    until(lambda: "admin denied it. Reason: Too long." in slack.about(hold))
