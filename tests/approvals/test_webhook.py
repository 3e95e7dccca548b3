import base64
import hmac
import json
import time
from itertools import pairwise

from tests.lab.network import PUBLIC, until
from tests.lab.shop import API, RULES, refund

URL = f"http://{PUBLIC}/hook"


def calls(lab):
    return [seen for seen in lab.seen if seen.path == "/hook"]


def test_a_notice_is_signed_is_retried_and_carries_no_body(gateway, lab):
    lab.routes["/hook"] = lambda visit: visit.reply(500 if len(calls(lab)) == 1 else 204)
    approvals = {"webhook": {"url": URL, "secret_env": "KEY"}, "console_url": "https://gate.example/"}
    gate = gateway(rules=RULES, approvals=approvals, env={"KEY": "signing key"})
    hold = refund(gate, 7, "-H", "Authorization: Bearer hunter2", note="a private remark").hold
    first, second = until(lambda: len(calls(lab)) == 2 and calls(lab))

    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    signed = f"{second.headers['webhook-id']}.{second.headers['webhook-timestamp']}.".encode() + second.body
    signature = base64.b64encode(hmac.digest(b"signing key", signed, "sha256")).decode()
    assert second.headers["webhook-signature"] == f"v1,{signature}"
    notice = json.loads(second.body)
    assert (notice["event"], notice["url"]) == ("held", f"https://gate.example/holds/{hold}")
    assert b"hunter2" not in second.body and b"private remark" not in second.body


def test_the_agent_s_text_is_not_markup_in_slack(gateway, lab):
    gate = gateway(
        rules=RULES, approvals={"webhook": {"url_env": "HOOK", "format": "slack"}}, env={"HOOK": URL}
    )
    gate.curl("https://api.github.com/repos/a/b/issues", "--json", '{"title": "<!channel> *now*"}')
    message = json.loads(until(lambda: calls(lab))[0].body)
    assert "channel" not in message["text"] and "/holds/" in message["text"]
    assert message["blocks"][1]["text"]["type"] == "plain_text" and "<!" not in str(message)


def test_a_dead_webhook_does_not_affect_the_gate(gateway, lab):
    gate = gateway(rules=RULES, approvals={"webhook": {"url": "http://127.0.0.1:9/T0KEN", "format": "slack"}})
    gate.approve(refund(gate).hold)
    assert refund(gate).status == gate.curl(f"{API}/notes", "-d", "a=1").status == 200
    assert "T0KEN" not in str(until(lambda: gate.log("webhook_failed")))


def test_a_flood_waits_for_retry_after_and_comes_as_one_notice(gateway, lab):
    times = []

    def limited(visit):
        times.append(time.monotonic())
        visit.reply(429, headers={"Retry-After": "3"}) if len(times) == 1 else visit.reply(204)

    lab.routes["/hook"] = limited
    webhook = {"url": "https://localhost/hook", "secret_env": "KEY"}  # only upstream_ca vouches for it
    lab.private_allowed = True
    gate = gateway(rules=RULES, approvals={"webhook": webhook}, env={"KEY": "signing key"})
    with gate.client() as client:
        holds = {client.post(f"{API}/refunds", json=order).headers["holdgate-hold"] for order in range(30)}

    def told():
        notices = [json.loads(seen.body) for seen in calls(lab)[1:]]
        return {each["id"] for notice in notices for each in notice.get("notices", [notice])}

    until(lambda: told() == holds, 60)
    assert len(times) < 10
    assert times[1] - times[0] >= 3
    assert all(later - earlier >= 1 for earlier, later in pairwise(times))
