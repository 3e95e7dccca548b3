"""Nothing is sent that a person did not mean to send."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from tests.admin.people import PHONE, approve_button, card, orders, show, state
from tests.lab.network import until


def held(gate):
    return len(gate.api("GET", "/holds?state=held").json()["items"])


def test_approving_all_that_are_shown_asks_first(gate, agent, page, lab):
    agent.refund_all(range(100, 150))
    show(page, 50)
    expect(page.get_by_role("link", name="Older")).to_have_count(0)
    page.get_by_label("All 50 shown").check()
    page.get_by_text("Approve selected").dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("Approve these 50 drafts?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert held(gate) == 50 and not lab.seen

    page.get_by_label("All 50 shown").uncheck()
    for box in page.get_by_label("Select", exact=True).all()[:2]:
        box.check()
    page.get_by_text("Approve selected").click()
    page.get_by_text("Yes, approve all 2").click()
    until(lambda: orders(lab) == [148, 149])
    assert held(gate) == 48


@pytest.mark.parametrize("start", ["click", "j", "tab"])
def test_no_typing_sends_anything(gate, agent, page, lab, start):
    hold = agent.refund(1).hold
    show(page, 1)
    for text in ("already", "a\n", "a \n\n", "g\t\n\n"):
        page.keyboard.press("Escape")
        card(page, hold).get_by_text("It moves money").click()
        if start == "j":
            page.keyboard.press("j")
        elif start == "tab":
            approve_button(page).focus()
        page.keyboard.type(text, delay=30)
        expect(page.locator("[aria-busy]")).to_have_count(0)
    assert state(gate, hold) == "held" and not lab.seen


def test_a_draft_is_decided_by_keyboard(gate, agent, page, lab):
    agent.refund(1), agent.refund(2)
    show(page, 2)
    page.set_viewport_size({"width": 1000, "height": 500})
    page.keyboard.type("jjg")
    expect(page.get_by_text("Approve and grant").last).to_be_in_viewport()
    page.keyboard.type("ga")
    expect(page.get_by_text("Yes, approve")).to_be_enabled()
    page.keyboard.press("Control+Enter")
    expect(page.locator("article").last).to_contain_text("admin approved it")
    page.keyboard.type("kdNot a real order.\n")
    expect(page.get_by_role("status")).to_contain_text("Denied")
    assert "Not a real order." in agent.refund(2).message
    assert agent.refund(1).status == 200 and orders(lab) == [1]


@pytest.mark.parametrize("pause", [0, 100, 900])
def test_a_double_click_approves_one_draft_and_says_so(gate, agent, page, lab, pause):
    below, top = agent.refund(1).hold, agent.refund(2).hold
    show(page, 2)
    place, button = card(page, below).bounding_box(), approve_button(card(page, top)).bounding_box()
    page.mouse.move(button["x"] + 9, button["y"] + 9)
    for count in (1, 2 if pause < 500 else 1):
        page.mouse.down(click_count=count), page.mouse.up(click_count=count)
        page.wait_for_timeout(pause)
    expect(card(page, top)).to_contain_text("It was sent, and answered 200")
    expect(page.locator("#said.wrong")).to_have_count(0)
    assert card(page, below).bounding_box() == place
    assert state(gate, below) == "held" and orders(lab) == [2]


@pytest.mark.parametrize("options", [{}, PHONE], ids=["pointer", "finger"])
def test_new_drafts_appear_and_nothing_moves_under_a_person(gate, agent, sign_in, options):
    gone, first = agent.refund(1).hold, agent.refund(2).hold
    last = agent.refund(3).hold
    page = sign_in(gate, **options)
    if not options:
        card(page, first).hover()
    place = approve_button(card(page, gone)).bounding_box()
    new = agent.refund(4).hold
    gate.api("POST", f"/holds/{last}/deny")
    expect(card(page, new)).to_be_attached()
    expect(card(page, last)).to_contain_text("admin denied it")
    assert approve_button(card(page, gone)).bounding_box() == place


def test_the_cookie_that_another_port_receives_opens_nothing(gate, agent, page, lab):
    hold, received = agent.refund(1, note="private").hold, []

    class DevServer(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.headers["Cookie"])
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), DevServer) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        assert page.evaluate("localStorage.length") == 0
        server.shutdown()
    assert "holdgate_session=" in received[0]

    page.goto(gate.admin_url)
    key = page.evaluate("localStorage.getItem('holdgate-key')")
    paths = (
        "/",
        f"/holds/{hold}",
        f"/decisions?id={hold}",
        "/activity",
        "/login",
        "/login?code=x",
        "/api/holds",
    )
    decision = {"draft": hold, "verb": "approve", "confirmed": "true"}
    for headers in ({}, {"Holdgate-Key": ""}, {"Holdgate-Key": received[0].partition("=")[2]}):
        with httpx.Client(base_url=gate.admin_url, headers=headers | {"Cookie": received[0]}) as client:
            for path in paths:
                text = client.get(path, follow_redirects=True).text
                assert not any(secret in text for secret in (key, "private", agent.name, "refunds")), path
            assert client.post("/decide", data=decision).status_code == 401

    with httpx.Client(base_url=gate.admin_url, headers={"Holdgate-Key": key}) as client:
        assert client.get("/").status_code == 401
        client.headers["Cookie"] = received[0]
        assert "private" in client.get("/").text
        assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
        for headers, status in (
            ({"Origin": "http://127.0.0.1:3000"}, 403),
            ({"Origin": "null"}, 403),
            ({"Host": "rebound.com"}, 421),
        ):
            assert client.post("/decide", data=decision, headers=headers).status_code == status
    assert state(gate, hold) == "held" and not lab.seen
