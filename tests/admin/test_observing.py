from playwright.sync_api import expect

from tests.lab.shop import WWW


def test_the_console_says_that_it_observes_and_shows_what_passed(gateway, sign_in):
    gate = gateway(unmatched_writes="observe")
    gate.curl(f"{WWW}/pages/17", "-XPUT")
    page = sign_in(gate)
    expect(page.get_by_text("Observing every agent")).to_be_visible()
    page.get_by_role("link", name="See them").click()
    expect(page.get_by_text("www.shop.com/pages/17").first).to_be_visible()
