import json
import threading

import openai
import pytest
import stripe

from tests.clients.conftest import HELD
from tests.clients.servers import reply_json


def test_a_model_s_answer_streams(in_process, lab):
    first_seen = threading.Event()

    def event(text):
        return b"data: %s\n\n" % json.dumps({"choices": [{"index": 0, "delta": {"content": text}}]}).encode()

    def events():
        yield event("Hel")
        yield event("lo" if first_seen.wait(20) else "d back")
        yield b"data: [DONE]\n\n"

    lab.routes["api.openai.com"] = lambda visit: visit.stream(events(), {"Content-Type": "text/event-stream"})
    messages, pieces = [{"role": "user", "content": "Say hello."}], []
    for chunk in openai.OpenAI(api_key="k").chat.completions.create(
        model="m", messages=messages, stream=True
    ):
        pieces.append(chunk.choices[0].delta.content)
        first_seen.set()
    assert pieces == ["Hel", "lo"]
    assert [json.loads(seen.body)["messages"] for seen in lab.seen] == [messages]


def test_a_model_call_with_remote_tools_is_held_and_lands_once(in_process, lab):
    lab.routes["api.openai.com"] = lambda visit: reply_json(visit, {"id": "resp_1"})
    tools = [{"type": "mcp", "server_label": "shop", "server_url": "https://mcp.shop.com"}]
    responses = openai.OpenAI(api_key="k").responses
    with pytest.raises(openai.APIStatusError, match=HELD):
        responses.create(model="m", input="Refund it.", tools=tools)
    assert not lab.seen
    in_process.approve()
    assert responses.create(model="m", input="Refund it.", tools=tools).id == "resp_1"
    assert len(lab.seen) == 1


def test_stripe(in_process, lab, monkeypatch):
    monkeypatch.setattr(stripe, "ca_bundle_path", in_process.env["SSL_CERT_FILE"])
    lab.routes["/v1/charges/ch_1"] = lambda visit: reply_json(visit, {"id": "ch_1", "object": "charge"})
    lab.routes["/v1/refunds"] = lambda visit: reply_json(visit, {"id": "re_1", "object": "refund"})
    api = stripe.StripeClient("k").v1
    assert api.charges.retrieve("ch_1").id == "ch_1"
    with pytest.raises(stripe.StripeError, match=HELD):
        api.refunds.create({"charge": "ch_1", "amount": 500})
    assert not lab.writes
    assert in_process.approve() == "refund 500 minor units (currency unknown) of ch_1"
    assert api.refunds.create({"charge": "ch_1", "amount": 500}).id == "re_1"
    assert [seen.body for seen in lab.writes] == [b"charge=ch_1&amount=500"]
