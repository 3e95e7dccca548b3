"""What leaves is what was approved, and it leaves once."""

import pytest


@pytest.mark.parametrize(("method", "times"), [("GET", 2), ("POST", 1)])
def test_only_a_safe_method_is_sent_again_when_a_reused_connection_drops(shop, lab, method, times):
    lab.routes["/token"] = lambda visit: visit.hang_up()
    form = {"grant_type": "refresh_token"} if method == "POST" else None
    with shop.client() as client:
        client.get("https://oauth2.googleapis.com/")
        assert client.request(method, "https://oauth2.googleapis.com/token", data=form).status_code == 502
    assert [seen.path for seen in lab.seen].count("/token") == times
