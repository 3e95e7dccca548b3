"""A real OpenID provider and the console, both behind nginx with TLS."""

import json
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.admin.people import PAYOUTS, Agent, add_approver, approve_button, card, orders
from tests.lab.gateway import Gateway
from tests.lab.namespace import require
from tests.lab.network import until
from tests.lab.shop import RULES

PROVIDER = Path(__file__).with_name("provider")
CONSOLE, ISSUER = "https://gate.localhost:9443", "https://127.0.0.1:9444"
OIDC = {
    "issuer": ISSUER,
    "client_id": "holdgate",
    "client_secret_env": "OIDC_SECRET",
    "scopes": ["email", "groups"],
    "approvers": ["finance", "support"],
    "viewers": ["audit"],
}
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; user root; events {{}}
http {{
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  ssl_certificate {certificate}; ssl_certificate_key {certificate};
  server {{
    listen 127.0.0.1:9443 ssl;
    location / {{ proxy_pass {admin}; }}
    location ~ ^/(metrics|healthz|readyz) {{ return 404; }}
  }}
  server {{
    listen 127.0.0.1:9444 ssl;
    proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto https;
    location / {{ proxy_pass http://127.0.0.1:9445; }}
  }}
}}
"""


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def running_desk(hosts, tmp_path_factory):
    assert (PROVIDER / "node_modules").exists() or not require("npm"), "scripts/test installs the provider"
    folder = tmp_path_factory.mktemp("sign-on")
    env = {"OIDC_SECRET": "the client's secret"}
    gate = Gateway(
        hosts, folder, env=env, rules=[*RULES, PAYOUTS], approvals={"oidc": OIDC, "console_url": CONSOLE}
    )
    hosts.certificates.context_for("127.0.0.1")
    certificate = next(hosts.certificates.ca.parent.glob("127.0.0.1-*.pem"))
    (folder / "nginx.conf").write_text(NGINX.format(certificate=certificate, admin=gate.admin_url))
    provider = ["9445", ISSUER, f"{CONSOLE}/login/oidc/callback", folder / "people.json"]
    with (
        subprocess.Popen([require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx,
        subprocess.Popen([require("node"), PROVIDER / "serve.mjs", *provider]) as node,
    ):
        try:
            gate.start()
            until(lambda: is_open(9443) and is_open(9445), 60)
            yield gate
            gate.crash()
        finally:
            nginx.kill(), node.kill()


@pytest.fixture
def sign_on(browser, gate):
    contexts = []

    def sign_on(subject, groups, path="/", **claims):
        person = {"email": f"{subject}@shop.example", "email_verified": True, "groups": groups} | claims
        (gate.folder / "people.json").write_text(json.dumps({subject: person}))
        contexts.append(browser.new_context(ignore_https_errors=True))
        page = contexts[-1].new_page()
        page.route("https://fonts.googleapis.com/**", lambda route: route.abort())
        page.goto(CONSOLE + path)
        page.get_by_text("single sign-on").click()
        page.locator("[name=login]").fill(subject)
        page.locator("[name=password]").fill("anything")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"{CONSOLE}/**")
        return page

    yield sign_on
    for context in contexts:
        context.close()


def test_groups_from_the_provider_say_who_decides(gate, sign_on, lab):
    hold = Agent(gate).refund(1, "/payouts").hold
    for name, groups, words in (
        ("helper", ["support"], "Only finance"),
        ("auditor", "audit", "You may look"),
    ):
        expect(card(sign_on(name, groups), hold)).to_contain_text(words)

    page = sign_on("first", ["finance"], f"/holds/{hold}")
    approve_button(page).click()
    expect(page.locator("footer")).to_contain_text("1 of 2 approvals from finance: first@shop.example")
    [cookie] = page.context.cookies(CONSOLE)
    assert page.url == f"{CONSOLE}/holds/{hold}" and cookie["secure"] and cookie["httpOnly"]
    assert page.goto(f"{CONSOLE}/metrics").status == 404
    renamed = sign_on("first", ["finance"], email="another@shop.example")
    expect(card(renamed, hold)).to_contain_text("Someone else must too")
    assert not lab.seen
    approve_button(sign_on("second", ["Finance"])).click()
    until(lambda: orders(lab) == [1])


def test_someone_who_has_left_the_groups_loses_their_sessions_and_grants(gate, sign_on, agent):
    agent.refund(1)
    page = sign_on("leaver", ["support"])
    page.locator("summary").click()
    page.get_by_text("Approve and grant").click()
    until(lambda: gate.api("GET", "/grants").json()["items"])
    expect(sign_on("leaver", ["alumni"]).get_by_role("alert")).to_contain_text("none of the groups")
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    assert agent.refund(2).status == 428


def test_nobody_signs_in_under_another_s_name_or_in_another_s_browser(gate, sign_on):
    add_approver(gate, "local@shop.example")
    expect(sign_on("local", ["finance"]).get_by_role("alert")).to_contain_text("already an approver named")
    page = sign_on("unsure", ["finance"], email_verified=False)
    expect(page.get_by_role("alert")).to_contain_text("has not verified")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("began in another browser")
    assert "unsure" not in gate.api("GET", "/approvers").text
