import gzip
import json
import threading
from pathlib import Path

import pytest

from proxy_addons.engine.editing import LARGEST_BODY, EditableRequest
from proxy_addons.engine.scripts import Scripts
from proxy_addons.formats.headers import with_trailers
from proxy_addons.model.request import NO_HEADERS, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.policy import PolicyError
from proxy_addons.policy.addons import Addon
from tests.lab.gateway import Gateway
from tests.lab.network import until
from tests.lab.shop import API, RULES, WWW
from tests.recipes import PROJECT, recipe

HOUSE, EXAMPLES = Path(__file__).with_name("house.py"), PROJECT / "examples/addons"
KEY = "the-shop's-real-key"
REFUND_TOOL = {
    "name": "refund",
    "parameters": {"what": {"type": "string"}},
    "requests": [{"method": "POST", "url": f"{API}/refunds", "json": {"amount": 1, "note": "${what}"}}],
}


@pytest.fixture(scope="module")
def running(hosts, tmp_path_factory):
    secrets = [{"name": "shop", "env": "KEY", "hosts": "api.shop.com"}]
    folder = tmp_path_factory.mktemp("house")
    gate = Gateway(hosts, folder, rules=RULES, addons=[str(HOUSE)], secrets=secrets, env={"KEY": KEY})
    yield gate.start()
    gate.crash()


@pytest.fixture
def do(running, lab):
    return lambda what, url, *options: running.curl(url, f"-HX-Do: {what}", *options)


def test_edits_reach_the_origin(do, lab):
    assert do("header query body form", f"{API}/notes?x=1", "-d", "a=one").headers["x-path"] == "/notes?x=1"
    [seen] = lab.seen
    assert (seen.path, seen.headers["x-team"], seen.body) == ("/notes?x=1&team=a+b", "blue", b"A=ONE&b=2")


@pytest.mark.parametrize(
    ("what", "sent"), [("remake", ("PUT", b"redacted")), ("backup body revert", ("POST", b"private"))]
)
def test_a_request_can_be_replaced(do, lab, what, sent):
    do(what, f"{API}/notes", "-d", "private")
    assert [(seen.method, seen.body) for seen in lab.seen] == [sent]


def test_a_hook_in_a_thread_has_its_options(do, lab):
    do("thread", WWW)
    assert [seen.headers["x-team"] for seen in lab.seen] == ["blue"]


def test_what_it_prints_stays_out_of_the_log(do, running):
    do("print", WWW)
    assert "not JSON" in (running.folder / "stderr").read_text() and running.log()


def test_a_failure_names_the_addon(do):
    assert "house.py failed in `request` (ZeroDivisionError)" in do("raise", WWW).message


def test_a_request_s_trailers_do_not_become_headers():
    headers = with_trailers(NO_HEADERS, Headers([("X-Checksum", "1")]))
    request = Request("PUT", Target.parse(API), headers)
    assert EditableRequest.of(request, body_arrived=True).applied_to(request).headers == headers


def test_a_compressed_body_is_edited_as_text(do, lab, tmp_path):
    (tmp_path / "body").write_bytes(gzip.compress(b"quiet"))
    do("body", f"{API}/notes", "--data-binary", f"@{tmp_path}/body", "-HContent-Encoding: gzip")
    assert gzip.decompress(lab.seen[0].body) == b"QUIET"


def test_an_edit_can_turn_a_refused_write_into_an_allowed_one(do, lab):
    assert do("elsewhere", f"{WWW}/old", "-d", "a").status == 200
    assert [(seen.host, seen.path, seen.body) for seen in lab.seen] == [("api.shop.com", "/notes", b"a")]


@pytest.mark.parametrize(
    ("what", "outcome"),
    [
        ("delete", (403, "write")),
        ("inward", (403, "local_name")),
        ("leak", (403, "secret")),
        ("refund", (428, "held")),
        ("kill", (403, "addon")),
        ("internal", (503, "gateway_error")),
        ("front", (503, "gateway_error")),
        ("split", (503, "gateway_error")),
        ("raise", (503, "gateway_error")),
        ("exit", (503, "gateway_error")),
        ("filter", (503, "gateway_error")),
    ],
)
def test_no_edit_gets_round_a_check(do, lab, what, outcome):
    assert do(what, f"{API}/notes", "-d", what).outcome == outcome
    assert not lab.connections


def test_an_edit_cannot_change_the_framing(do, lab):
    do("framing", f"{API}/notes", "-d", "whole")
    do("smuggle", WWW)
    assert [(seen.method, seen.body) for seen in lab.seen] == [("POST", b"whole"), ("GET", b"")]
    assert "transfer-encoding" not in lab.seen[0].headers and "%0D%0A" in lab.seen[1].path


def test_a_refusal_gives_the_addon_s_reason_and_reaches_its_error_hook(do, running):
    assert do("kill", f"{WWW}/killed").message == "It is refused by an addon: house rules."
    assert any("/killed" in line["message"] for line in running.log("addon"))


def test_an_addon_may_answer(do, lab):
    reply = do("answer", f"{API}/refunds", "-d", "a")
    assert (reply.status, reply.body, reply.headers["x-from"]) == (418, b"canned", "addon")
    assert not lab.connections


def test_a_redirect_s_hop_is_shown_to_it(running, lab):
    assert running.curl(f"{WWW}/redirect?to=/forbidden").outcome == (403, "addon")
    assert len(lab.seen) == 1


def test_a_held_request_is_edited_once_and_its_answer_is_shown_to_it(do, running, lab):
    attempt = "append hold shout", f"{API}/notes", "-d", "once"
    first = do(*attempt)
    assert first.status == 428 and "An addon holds it: house rules." in first.message and not lab.seen
    running.approve(first.hold)
    assert do(*attempt).body == b"OK"
    assert [seen.body for seen in lab.seen] == [b"once!"]


def test_no_grant_covers_what_an_addon_holds(do, running, lab):
    running.approve(do("", f"{API}/refunds/7", "--json", '{"amount": 1, "n": 1}').hold, "--uses", "5")
    assert do("hold", f"{API}/refunds/7", "--json", '{"amount": 1, "n": 2}').status == 428
    assert do("", f"{API}/refunds/7", "--json", '{"amount": 1, "n": 3}').status == 200
    assert not any(b"2" in seen.body for seen in lab.seen)


def test_a_retry_that_a_rule_allows_is_sent_in_place_of_its_draft(gateway, lab, tmp_path):
    (tmp_path / "a.py").write_text(
        "def request(flow): 'baggage' in flow.request.headers and flow.intercept()"
    )
    gate = gateway(rules=RULES, addons=[str(tmp_path / "a.py")])
    held = gate.curl(f"{API}/notes", "-d", "a=1", "-Hbaggage: unapproved")
    assert gate.curl(f"{API}/notes", "-d", "a=1").hold == held.hold
    assert [seen.headers.get("baggage") for seen in lab.seen] == [None]
    assert "unapproved" not in gate.cli("show", held.hold, "--full").stdout


def test_it_never_sees_a_secret(do, running, lab):
    do("dump", f"{API}/echo", "-HAuthorization: Bearer holdgate-secret-shop")
    assert lab.seen[0].headers["authorization"] == f"Bearer {KEY}"
    dump = running.log("addon")[-1]["message"]
    assert "holdgate-secret-shop" in dump and '"authorization": ' in dump.lower() and "real-key" not in dump


def test_answers_can_be_edited_replaced_and_withheld(do):
    assert do("shout", WWW).body == do("stream", WWW).body == b"OK"
    assert (do("replace", WWW).status, do("withhold", WWW).outcome) == (451, (403, "addon"))
    assert do("withhold", f"{API}/notes", "-d", "sent").outcome == (502, "response_withheld")
    assert do("measure", WWW, "--head").headers["content-length"] == "2"


@pytest.mark.parametrize("framing", ["", "&chunked=1"])
def test_a_large_answer_passes_unless_an_addon_reads_it(do, framing):
    url = f"{WWW}/mebibytes?n={(LARGEST_BODY >> 20) + 1}{framing}"
    assert len(do("", url).body) == LARGEST_BODY + (1 << 20)
    assert do("measure", url).outcome == (403, "addon")


def test_a_compression_bomb_is_not_unpacked_for_an_addon(do, lab):
    bomb = gzip.compress(bytes(LARGEST_BODY + 1))
    lab.routes["/bomb"] = lambda visit: visit.reply(200, bomb, {"Content-Encoding": "gzip"})
    assert do("measure", f"{WWW}/bomb").outcome == (403, "addon")


def test_events_keep_streaming_and_are_shown_at_the_end(running, lab):
    first_is_read = threading.Event()

    def events():
        yield b"data: one\n\n"
        assert first_is_read.wait(30)
        yield b"data: two\n\n"

    lab.routes["/events"] = lambda visit: visit.stream(events(), {"Content-Type": "text/event-stream"})
    with (
        running.client() as client,
        client.stream("GET", f"{WWW}/events", headers={"X-Do": "dump"}) as answer,
    ):
        lines = answer.iter_lines()
        assert next(lines) == "data: one"
        first_is_read.set()
        assert "data: two" in list(lines)
    until(lambda: [line for line in running.log("addon") if "data: two" in line["message"]])


def test_the_examples_and_the_page_s_addon_work(gateway, lab, tmp_path):
    (tmp_path / "page.py").write_text(recipe("addons.md", "Write one"))
    addons = [
        {"path": str(EXAMPLES / "label.py"), "options": {"label_filter": "~d ^api"}},
        {"path": str(EXAMPLES / "confidential.py"), "options": {"confidential_words": ["Bluebird"]}},
        str(tmp_path / "page.py"),
    ]
    gate = gateway(rules=RULES, addons=addons)
    assert "it mentions Bluebird" in gate.curl(f"{API}/notes", "-d", "project bluebird").message
    assert gate.curl(f"{WWW}/setup.exe").outcome == (403, "addon")
    assert gate.curl(f"{API}/notes", "-d", "plain").status == gate.curl(WWW).status == 200
    assert [seen.headers.get("x-agent") for seen in lab.seen] == ["127.0.0.1", None]


def test_a_grant_for_a_tool_does_not_switch_an_addon_off(gateway, lab):
    addons = [
        {"path": str(EXAMPLES / "label.py"), "options": {"label_filter": "~all"}},
        {"path": str(EXAMPLES / "confidential.py"), "options": {"confidential_words": ["Bluebird"]}},
    ]
    gate = gateway(rules=RULES, tools=[REFUND_TOOL], addons=addons)

    def call(what):
        return gate.curl("http://holdgate.internal/tools/refund", "--json", json.dumps({"what": what}))

    call("Bluebird, waiting")
    gate.approve(call("Bluebird, shown").hold, "--uses", "5")
    assert call("Bluebird, shown").status == call("plain").status == 200
    for unseen in ("Bluebird, waiting", "Bluebird, new"):
        assert "it mentions Bluebird" in call(unseen).message
    sent = [(json.loads(seen.body)["note"], seen.headers.get("x-agent")) for seen in lab.seen]
    assert sent == [("Bluebird, shown", None), ("plain", "127.0.0.1")]


def test_a_reload_swaps_the_addon_unless_the_new_one_is_broken(gateway, tmp_path):
    source = """
import logging
def running(): logging.info("running {0}")
def done(): logging.info("done {0}")
def responseheaders(flow): flow.response.headers["X-Version"] = "{0}"
"""
    (path := tmp_path / "versions.py").write_text(source.format(1))
    gate = gateway(addons=[str(path)])
    path.write_text("def request(flow:")
    assert "SyntaxError" in gate.reload()["problem"] and gate.curl(WWW).headers["x-version"] == "1"
    path.write_text(source.format(2))
    gate.reload()
    assert gate.curl(WWW).headers["x-version"] == "2"
    assert [line["message"] for line in gate.log("addon")] == ["running 1", "done 1", "running 2"]


def test_an_addon_is_loaded_by_its_module_s_name():
    assert Scripts([Addon.model_validate("tests.addons.house")]).files == [HOUSE]


@pytest.mark.parametrize(
    ("source", "options", "problem"),
    [
        ("def tcp_message(flow): ...", {}, "never calls `tcp_message`"),
        ("def server_connect(data): ...", {}, "never calls `server_connect`"),
        ("def http_connect(flow): ...", {}, "never calls `http_connect`"),
        ("def request_headers(flow): ...", {}, "Name it `requestheaders`"),
        ("class A:\n def request(self, flow): ...", {}, "it has no hook"),
        ("class A:\n def request(self, flow): ...\naddons = [A]", {}, r"List A\(\) instead"),
        ("async def load(loader): ...", {}, "can't be async"),
        ("x = 1\nimport nothing_like_it", {}, "a.py:2: ModuleNotFoundError"),
        ("def request(flow): ...", {"colour": 1}, "no option named 'colour'"),
        (
            "def load(loader): loader.add_option('n', int, 1, '')",
            {"n": "many"},
            "Expected <class 'int'> for n",
        ),
    ],
)
def test_what_would_not_work_is_an_error_at_start_up(tmp_path, source, options, problem):
    (tmp_path / "a.py").write_text(source)
    with pytest.raises(PolicyError, match=problem):
        Scripts([Addon(path=tmp_path / "a.py", options=options)])
