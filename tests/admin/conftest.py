from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.admin.people import PAYOUTS, Agent
from tests.lab.gateway import Gateway
from tests.lab.namespace import require
from tests.lab.shop import RULES

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"))


@pytest.fixture(scope="module")
def running_desk(hosts, tmp_path_factory):
    shared = Gateway(hosts, tmp_path_factory.mktemp("desk"), rules=[*RULES, PAYOUTS])
    yield shared.start()
    shared.crash()


@pytest.fixture
def gate(running_desk, lab):
    """One gateway for a file's tests. Each finds the queue empty, though the lists keep the past."""
    yield running_desk
    for draft in running_desk.api("GET", "/holds?state=held&limit=1000").json()["items"]:
        running_desk.api("POST", f"/holds/{draft['id']}/deny")
    for grant in running_desk.api("GET", "/grants").json()["items"]:
        running_desk.api("DELETE", f"/grants/{grant['id']}")
    assert running_desk.log("bug") == []


@pytest.fixture
def agent(gate):
    return Agent(gate)


@pytest.fixture
def sign_in(browser):
    """Gives a signed-in page. The test fails on a script error, or if the content policy blocks anything."""
    errors = []

    def page_for(gate, token=None, **options):
        page = stack.enter_context(browser.new_context(**options)).new_page()
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        headers = {"headers": {"Authorization": f"Bearer {token}"}} if token else {}
        page.goto(gate.admin_url + gate.api("POST", "/links", **headers).json()["path"])
        expect(page.get_by_role("heading", name="Queue")).to_be_visible()
        return page

    with ExitStack() as stack:
        yield page_for
    assert errors == []


@pytest.fixture
def page(sign_in, gate):
    return sign_in(gate)
