import json
from xml.etree import ElementTree

import pytest

from proxy_addons.services.shapes import refusal_response
from tests.asking import ask, push

WHY = "No <way> & no."


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("curl/8", {"message": WHY, "error": {"message": WHY}}),
        ("npm/11 node/v20", {"message": WHY, "error": WHY}),
        ("uv/0.9", {"title": "Holdgate", "detail": WHY}),
        ("cargo 1.90", {"errors": [{"detail": WHY}]}),
    ],
)
def test_json_clients_get_their_own_shape(client, expected):
    response = refusal_response(ask("PUT a.com/", headers={"User-Agent": client}), 428, WHY)
    assert (response.status, response.phrase, json.loads(response.body.data)) == (428, WHY, expected)


@pytest.mark.parametrize(
    ("service", "place"), [("s3", "Message"), ("sns", "Error/Message"), ("ec2", "Errors/Error/Message")]
)
def test_aws_clients_get_xml(service, place):
    signed = {"Authorization": f"AWS4-HMAC-SHA256 Credential=K/1/r/{service}/aws4_request"}
    response = refusal_response(ask(f"POST {service}.amazonaws.com/", "a=1", headers=signed), 403, WHY)
    assert ElementTree.fromstring(response.body.data).findtext(place) == WHY


def test_a_push_gets_git_s_report_for_each_ref():
    response = refusal_response(push("a", "b"), 428, "no")
    report = b"000eunpack ok\n0017ng refs/heads/a no\n0017ng refs/heads/b no\n0000"
    assert (response.status, response.body.data) == (200, b"0045\1" + report + b"0000")


def test_a_message_cannot_add_a_header():
    phrase = refusal_response(None, 403, "caf\xe9\r\nSet-Cookie: a=1").phrase
    assert phrase.isascii() and phrase.isprintable()


def test_wrangler_finds_the_message_among_cloudflare_s_errors():
    answer = refusal_response(ask("PUT api.cloudflare.com/client/v4/x"), 428, "Held.")
    assert json.loads(answer.body.data)["errors"] == [{"message": "Held."}]
