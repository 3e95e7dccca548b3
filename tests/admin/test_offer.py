"""The card of a run's ordinary write offers the coding preset."""

from playwright.sync_api import expect

from proxy_addons.cli.inside import Proxy
from proxy_addons.policy.runs import RunPlan
from tests.lab.network import until

PULLS = "https://api.github.com/repos/acme/app/pulls"


def test_one_click_allows_the_rest_of_the_run_s_ordinary_work(gate, sign_in, lab):
    token = gate.api("GET", "/gateway").json()["run_token"]
    _, proxy = Proxy("127.0.0.1", gate.port).start_run(RunPlan(repository="github.com/acme/app"), token)
    with gate.client(proxy=proxy.url) as run:
        assert [
            run.post(PULLS, json={"title": "One"}).status_code,
            run.put(f"{PULLS}/1/merge").status_code,
        ] == [428] * 2
        page = sign_in(gate)
        offer = page.get_by_role("button", name="Approve, and allow ordinary work")
        expect(offer).to_have_count(1)
        offer.click()
        until(lambda: lab.writes)
        assert run.post(PULLS, json={"title": "Two"}).status_code == 200
        assert run.put(f"{PULLS}/2/merge").status_code == 428
    assert [seen.body for seen in lab.writes] == [b'{"title":"One"}', b'{"title":"Two"}']
