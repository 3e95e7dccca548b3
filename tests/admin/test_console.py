import json
import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.admin.people import PHONE, Agent, add_approver, approve_button, card, orders, show, state
from tests.lab.network import until
from tests.lab.shop import API, OTHER, PLANTED, RULES, WWW


def rows(page):
    return page.locator(".rows > li")


def answers_stored(gate, agent):
    """They are stored in the background, together with the hosts that were read."""
    return [it["status"] for it in gate.api("GET", f"/activity?agent={agent.name}").json()["items"]].count(
        200
    )


def test_granted_writes_and_ended_grants_stay_on_record(gate, agent, page, lab):
    hold = agent.refund(1).hold
    show(page, 1)
    page.locator("summary").click()
    page.get_by_label("Uses").fill("2")
    page.get_by_text("Approve and grant").click()
    until(lambda: lab.writes)
    assert [agent.refund(order).status for order in (2, 3, 4)] == [200, 200, 428]
    gate.approve(agent.refund(4).hold, "--uses", "5")
    until(lambda: answers_stored(gate, agent) == 4)

    page.goto(f"{gate.admin_url}/activity?agent={agent.name}")
    expect(rows(page).locator(".chip")).to_have_text(["sent 200", "granted 200", "granted 200", "sent 200"])
    page.goto(f"{gate.admin_url}/grants?agent={agent.name}")
    page.get_by_role("button", name="Revoke").click()
    expect(rows(page)).to_contain_text(["Revoked by admin", "Used 2 times"])
    expect(rows(page).locator(".chip")).to_have_text(["revoked", "spent"])
    assert agent.refund(5).status == 428
    page.goto(f"{gate.admin_url}/holds/{hold}")
    steps = ["Drafted", "Approved by admin", "Granted by admin 2 uses within 1 h", "Sent"]
    expect(page.locator(".timeline li")).to_contain_text(steps[:3])
    expect(page.locator(".timeline li", has_text="Grant used")).to_have_count(2)
    expect(page.locator(".timeline")).to_contain_text(steps[3])


@pytest.mark.parametrize(("trouble", "words"), [("down", "did not go through"), ("500", "500")])
def test_an_approval_that_goes_wrong_leaves_a_notice(gate, agent, page, lab, trouble, words):
    hold = agent.refund(1).hold
    lab.routes["/refunds"] = lambda visit: visit.reply(500)
    if trouble == "down":
        lab.names.records["api.shop.com"] = []
    show(page, 1)
    approve_button(page).click()
    notice = page.locator(f"[data-alert='mishap {hold}']")
    expect(page.get_by_role("alert")).to_contain_text(words)
    page.reload()
    expect(notice).to_contain_text(words)
    notice.get_by_text("Dismiss").click()
    expect(notice).to_have_count(0)


def test_an_idle_queue_follows_new_drafts_and_a_restart(gateway, sign_in):
    gate = gateway(rules=RULES)
    page, agent = sign_in(gate), Agent(gate)
    for order in (1, 2):
        newest = agent.refund(order).hold
        expect(page.locator("article").first).to_have_id(f"draft-{newest}")
    gate.crash()
    expect(page.get_by_text("The gateway does not answer")).to_be_visible()
    gate.start()
    expect(page.get_by_text("The gateway does not answer")).to_be_hidden()


def test_a_quiet_agent_is_seen_beside_a_loud_one_on_a_phone(gate, agent, sign_in, lab):
    mail = agent.refund("x" * 300).hold
    agent.refund_all(range(200, 320), amount=20)
    page = sign_in(gate, **PHONE)
    expect(page.locator("#agents a")).to_have_text([f"{agent.name} 1", "127.0.0.1 120"])
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"120 . refunds from 127.0.0.1, 2,400.00"))
    for left in (50, 21):
        page.get_by_role("link", name="Older").click()
        expect(page.get_by_role("link", name="Newest")).to_be_attached()
        expect(page.locator("article")).to_have_count(left)
    expect(page.get_by_role("link", name="Older")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    expect(approve_button(card(page, mail))).to_be_enabled()
    approve_button(card(page, mail)).scroll_into_view_if_needed()
    place, button = (page.url, page.evaluate("scrollY")), approve_button(card(page, mail)).bounding_box()
    page.touchscreen.tap(button["x"] + 9, button["y"] + 9)
    expect(card(page, mail)).to_contain_text("admin approved it")
    assert (page.url, page.evaluate("scrollY")) == place
    page.get_by_text("Deny all 120").click()
    expect(page.locator("article")).to_have_count(0)
    until(lambda: orders(lab) == ["x" * 300])


def test_the_second_to_decide_is_told_who_decided_what(gate, agent, sign_in, lab):
    hold = agent.refund(1).hold
    agent.refund(2)
    first, second = sign_in(gate, add_approver(gate, "early")), sign_in(gate)
    second.route("**/pulse", lambda route: None)
    card(first, hold).get_by_label("Reason").fill("Not owed.")
    card(first, hold).get_by_role("button", name="Deny").click()
    until(lambda: state(gate, hold) == "denied")
    approve_button(card(second, hold)).click()
    expect(second.get_by_role("status")).to_contain_text(re.compile("nothing was changed. early denied it"))
    expect(card(second, hold)).to_contain_text("Reason: Not owed.")
    assert not lab.seen


def test_resolving_and_clearing_a_mark_are_on_record(gate, agent, page, lab):
    lab.routes["/refunds"] = lambda visit: visit.hang_up()
    lab.routes["/review"] = lambda visit: visit.reply(200, PLANTED.encode(), {"Content-Type": "text/plain"})
    hold = agent.refund("A-17").hold
    gate.cli("approve", hold, env={"HOLDGATE_ADMIN_TOKEN": add_approver(gate, "night")})
    agent.send(f"{WWW}/review")
    until(lambda: state(gate, hold) == "unknown" and gate.api("GET", "/marks").json()["items"])
    page.reload()
    expect(page.get_by_role("link", name="Queue 1")).to_be_visible()
    expect(card(page, hold)).to_contain_text(re.compile(rf"{agent.name}.*(ago|just now).*A-17", re.DOTALL))
    page.get_by_text("Clear the mark").click()
    expect(page.get_by_role("status")).to_contain_text("cleared")
    page.get_by_text("It took effect").click()
    expect(page.get_by_role("status")).to_contain_text("Resolved")

    page.goto(f"{gate.admin_url}/holds/{hold}")
    expect(page.locator(".timeline li")).to_contain_text(
        ["Approved by night", "unknown", "Resolved by admin"]
    )
    assert gate.api("GET", f"/holds/{hold}").json()["draft"]["decided_by"] == "night"
    page.get_by_role("link", name=agent.name).click()
    expect(rows(page)).to_contain_text([re.compile("mark was cleared.*by admin", re.DOTALL), "planted"])


def test_history_is_in_the_order_of_the_decisions(gate, agent, page):
    older, newer = agent.refund(1, amount=1).hold, agent.refund(2, amount=2).hold
    for hold in (newer, older):
        gate.api("POST", f"/holds/{hold}/deny")
    page.goto(f"{gate.admin_url}/history?agent={agent.name}")
    expect(rows(page)).to_contain_text(["amount 1", "amount 2"])
    decided = gate.api("GET", f"/holds/{older}/timeline").json()["items"][-1]["at"]
    shown = rows(page).first.locator(".clock").evaluate("time => Date.parse(time.dateTime) / 1000")
    assert shown == int(decided)


def test_an_agent_s_day_can_be_searched(gate, agent, page):
    agent.send(f"{OTHER}/a"), agent.send(f"{OTHER}/b")
    agent.send(f"{API}/notes", "-d", "a=1"), agent.send(f"{WWW}/100%25", "-d", "a=1"), agent.refund(1)
    until(lambda: answers_stored(gate, agent))
    page.get_by_role("link", name="Activity").click()
    page.locator(".tabs").get_by_role("link", name=agent.name, exact=True).click()
    expect(rows(page).locator(".chip")).to_have_text(["held", "refused", "allowed 200"])
    expect(page.locator("#reads li")).to_have_text([re.compile(r"www.other.com\s+2 times")])

    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Host").fill("API.shop.com")
    page.get_by_label("Since").fill("1h")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(rows(page)).to_have_count(2)
    page.get_by_label("Search").fill("NOTES post")
    page.keyboard.press("Enter")
    expect(rows(page).locator(".chip")).to_have_text(["allowed 200"])
    for query, count in (("state=refused", 1), ("q=%25", 1), ("until=1h", 0), ("until=2999-01-01", 3)):
        assert len(gate.api("GET", f"/activity?agent={agent.name}&{query}").json()["items"]) == count, query
    assert "not a time" in gate.api("GET", "/activity?since=soon").json()["detail"]


def test_two_people_of_a_group_agree_and_others_only_look(gate, agent, sign_in, lab):
    hold = agent.refund(1, "/payouts").hold
    viewer = sign_in(gate, add_approver(gate, "auditor", read_only=True))
    expect(card(viewer, hold)).to_contain_text("You may look")
    expect(viewer.locator("main form[method=post]")).to_have_count(0)
    one, two = (sign_in(gate, add_approver(gate, name, groups=["finance"])) for name in ("one", "two"))
    approve_button(one).click()
    expect(card(one, hold)).to_contain_text("Someone else must too")
    expect(card(two, hold)).to_contain_text("1 of 2 approvals from finance: one.")
    assert not lab.seen
    approve_button(two).click()
    until(lambda: orders(lab) == [1])


def test_refusals_show_a_wrong_password_and_a_change_that_works(gateway, sign_in):
    agents = [{"name": "coder", "password_env": "CODER"}]
    gate = gateway(agents=agents, env={"CODER": "c-pass"}, network={"ports": [443, 8080]})
    gate.curl(WWW, "-Ucoder:c-pass", "--proxy-anyauth")
    gate.curl(f"{WWW}:8443/", "-Ucoder:c-pass")
    gate.curl(WWW, "-Ucoder:hunter2")
    page = sign_in(gate)
    page.get_by_role("link", name="Refusals").click()
    expect(rows(page)).to_have_count(2)
    expect(rows(page)).to_contain_text(["agent coder, with a wrong password", "ports: [443, 8080, 8443]"])
    assert "hunter2" not in page.content()
    page.goto(f"{gate.admin_url}/refusals?cursor=x")
    expect(page.get_by_role("alert")).to_contain_text("cursor")


def test_a_slip_is_named_and_decides_nothing(gate, agent, page, lab):
    hold = agent.refund(1).hold
    show(page, 1)
    page.get_by_text("Deny selected").click()
    expect(page.get_by_role("status")).to_contain_text("No draft is selected")
    page.locator("summary").click()
    page.get_by_label("Uses").fill("")
    page.get_by_text("Approve and grant").click()
    expect(page.locator("[name=uses]:invalid")).to_have_count(1)
    page.locator("[name=uses]").evaluate("input => input.required = false")
    page.get_by_text("Approve and grant").click()
    expect(page.get_by_role("status")).to_contain_text("number of uses")

    page.context.clear_cookies()
    approve_button(page).click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was decided")
    page.get_by_label("Token").fill((gate.state / "admin-token").read_text())
    page.keyboard.press("Enter")
    expect(approve_button(page)).to_be_visible()
    assert page.url.endswith(f"/holds/{hold}") and state(gate, hold) == "held" and not lab.seen


def test_a_link_signs_in_once_and_signing_out_ends_the_session(gate, page):
    link = gate.cli("console").stdout.strip()
    for _ in range(2):
        page.goto(link)
        expect(page.get_by_role("heading", name="Queue")).to_be_visible()
    assert httpx.get(link).status_code == 401
    [cookie] = page.context.cookies()
    key = {"Holdgate-Key": page.evaluate("localStorage.getItem('holdgate-key')")}
    page.get_by_text("Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert (
        httpx.get(gate.admin_url, headers=key, cookies={cookie["name"]: cookie["value"]}).status_code == 401
    )
    assert httpx.post(f"{gate.admin_url}/login", data={"token": "wrong"}).status_code == 401
    form = {"token": (gate.state / "admin-token").read_text(), "next": "//other.com"}
    assert 'data-next="/"' in httpx.post(f"{gate.admin_url}/login", data=form).text


def test_the_agent_s_text_stays_text(gate, agent, page):
    markup = "<img src=x onerror=alert(1)>\u202e"
    issue = json.dumps({"title": markup, markup: 1})
    hold = agent.send("https://api.github.com/repos/a/b/issues", "--json", issue).hold
    agent.send(f"{WWW}/<b>bold</b>", "-d", "a=1")
    pages = {
        "/": "<img src=x",
        f"/holds/{hold}": "\\u202e",
        "/refusals": "action: ",
        "/activity": "<img src=x",
    }
    for path, text in pages.items():
        page.goto(gate.admin_url + path)
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("main img, main code b").count() == 0 and "\u202e" not in page.content()
