"""The agents and approvers of the console's tests."""

import itertools
import json
import ssl

import httpx
from playwright.sync_api import expect

from tests.lab.shop import API, REFUNDS

PAYOUTS = REFUNDS | {
    "name": "payouts",
    "path": "/payouts",
    "approvers": {"groups": ["finance"], "count": 2, "grant": {"uses": 3}},
}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

_addresses = itertools.count(2)


class Agent:
    """The gateway lists no agents, so each is known by its address."""

    def __init__(self, gate):
        self.gate, self.name = gate, f"127.0.1.{next(_addresses)}"

    def send(self, url, *options):
        return self.gate.curl(url, "--interface", self.name, *options)

    def refund(self, order, path="/refunds", **fields):
        return self.send(API + path, "--json", json.dumps({"order": order, **fields}))

    def refund_all(self, orders, **fields):
        """Quicker than curl."""
        trust = ssl.create_default_context(cafile=self.gate.ca)
        with httpx.Client(proxy=self.gate.proxy_url, verify=trust) as client:
            return [client.post(f"{API}/refunds", json={"order": order, **fields}) for order in orders]


def add_approver(gate, name, **role):
    return gate.api("POST", "/approvers", json={"name": name, **role}).raise_for_status().json()["token"]


def orders(lab):
    return sorted(json.loads(seen.body)["order"] for seen in lab.writes)


def state(gate, hold):
    return gate.api("GET", f"/holds/{hold}").json()["draft"]["state"]


def show(page, cards):
    """Reloads the queue, and waits until its buttons can be pressed."""
    page.reload()
    expect(page.locator("article")).to_have_count(cards)
    expect(page.locator("[data-sends]:disabled")).to_have_count(0)


def card(page, hold):
    return page.locator(f"#draft-{hold}")


def approve_button(within):
    return within.get_by_role("button", name="Approve", exact=True)
