import json
from urllib.parse import quote

import pytest

from proxy_addons.decision.placeholders import fill_named
from proxy_addons.formats.content import FORM
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Stop
from proxy_addons.policy.secrets import Secret
from tests.clients.servers import reply_json
from tests.lab.network import until
from tests.lab.shop import API, OTHER, RULES

KEY, PLACEHOLDER, JSON = '7:k"ey+51d0&', "holdgate-secret-shop", "application/json"
SHOP = {"name": "shop", "env": "SHOP_KEY", "hosts": "api.shop.com", "query": "key"}
SHOP |= {
    "body": ["client_secret", "refresh_token", "auth.key"],
    "path": ["/bot{secret}/*", "/v*/hook/{secret}"],
}
PART = '--b\r\nContent-Disposition: form-data; name="%s"\r\n\r\n@\r\n'


def filled(resource, kind="", body="", *headers):
    """`@` stands for the placeholder."""
    resource, body = (text.replace("@", PLACEHOLDER) for text in (resource, body))
    headers = Headers([("Content-Type", kind), *headers])
    request = Request("POST", Target.parse(API).at(resource), headers, Bytes(body.encode()))
    sent = fill_named(request, [Secret(**SHOP)], lambda use: "K")
    texts = sent.target.resource, b"".join(sent.body.chunks()).decode()
    return tuple(text.replace(PLACEHOLDER, "@") for text in texts)


@pytest.mark.parametrize(
    ("resource", "sent"),
    [
        ("/bot@/send/@", "/botK/send/@"),
        ("/v2/hook/@", "/v2/hook/K"),
        ("/?a=%7e+&key=@&note=@", "/?a=%7e+&key=K&note=@"),
        *(
            (it, it)
            for it in ["/x/bot@/a", "/bot@x/a", "/v2/notes/hook/@", "/v2/hook/@/a", "/?client_secret=@"]
        ),
        *(
            (it, it)
            for it in ["/?key=x@", "/?key=@+x", "/?key=@2", "/?note=a;key=@", "/?note=key=@", "/?KEY=@"]
        ),
    ],
)
def test_in_a_url(resource, sent):
    assert filled(resource)[0] == sent


@pytest.mark.parametrize(
    ("kind", "body", "sent"),
    [
        (
            FORM,
            "note=@&client_secret=@&key=@&auth%5Bkey%5D=@",
            "note=@&client_secret=K&key=@&auth%5Bkey%5D=K",
        ),
        (JSON, '{"n": 1.10, "@":"@",  "client_secret" :"@"}', '{"n": 1.10, "@":"@",  "client_secret" :"K"}'),
        (
            JSON,
            '{"a":"\\\\","auth":{"key":"@"},"auth.key":"@"}',
            '{"a":"\\\\","auth":{"key":"K"},"auth.key":"@"}',
        ),
        (JSON, '{"note": {"client_secret": "@"}}', None),
        (JSON, '{"note": "\\"client_secret\\": \\"@\\""}', None),
        (JSON, '{"client_secret": "see @"}', None),
        (JSON, '{"client_secret": "@", "client_secret": "@"}', None),
        (FORM, '{"note": "&client_secret=@&"}', None),
        ("text/plain", "client_secret=@", None),
        (
            "multipart/form-data; boundary=b",
            PART % "note" + PART % "client_secret" + "--b--",
            PART % "note" + PART.replace("@", "K") % "client_secret" + "--b--",
        ),
        ("multipart/form-data; boundary=b", PART % 'client_secret"; filename="a' + "--b--", None),
    ],
)
def test_in_a_body(kind, body, sent):
    assert filled("/", kind, body)[1] == (sent or body)


def test_a_body_that_can_t_be_edited_is_refused():
    with pytest.raises(Stop, match="compressed"):
        filled("/", FORM, "client_secret=@", ("Content-Encoding", "identity"))


@pytest.fixture
def gate(gateway):
    sign_in = {"name": "sign in", "host": "api.shop.com", "path": "/oauth/*", "action": "allow"}
    return gateway(env={"SHOP_KEY": KEY}, secrets=[SHOP], rules=[sign_in, *RULES])


def test_drafts_logs_and_redirects_keep_the_placeholder(gate, lab):
    body = json.dumps({"client_secret": PLACEHOLDER})
    hold = gate.curl(f"{API}/refunds?key={PLACEHOLDER}", "--json", body).hold
    gate.approve(hold)
    [seen] = until(lambda: lab.seen)
    assert (seen.path, json.loads(seen.body)) == (f"/refunds?key={quote(KEY)}", {"client_secret": KEY})
    shown = gate.api("GET", f"/holds/{hold}").text
    assert PLACEHOLDER in shown and "51d0" not in shown

    lab.routes["/old"] = lambda visit: visit.reply(302, b"", {"Location": visit.path.replace("old", "new")})
    handed_back = gate.curl(f"{API}/old?key={PLACEHOLDER}", "-A", "git/2")
    assert handed_back.headers["location"] == f"/new?key={PLACEHOLDER}"
    followed = gate.curl(f"{API}/old?key={PLACEHOLDER}")
    assert lab.seen[-1].path == f"/new?key={quote(KEY)}"
    assert "51d0" not in str([followed, gate.log()])

    lab.seen.clear()
    assert gate.curl(f"{OTHER}/redirect?to={API}/bot{PLACEHOLDER}/send").outcome == (403, "secret")
    assert gate.curl(f"http://api.shop.com/?key={PLACEHOLDER}").outcome == (403, "secret")
    assert gate.curl(f"{OTHER}/?key={PLACEHOLDER}").status == 200
    assert "51d0" not in str(lab.seen)


def test_a_client_that_signs_in_for_itself_gets_placeholders_that_work(gate, lab):
    issued = {"access_token": "access/9f3c7e", "refresh_token": "refresh-9f3c7e", "token_type": "Bearer"}
    lab.routes["/oauth/json"] = lambda visit: reply_json(visit, issued)
    lab.routes["/oauth/form"] = lambda visit: visit.reply(200, b"access_token=access%2F9f3c7e&scope=all")
    lab.routes["/oauth/xml"] = lambda visit: visit.reply(
        200, b"<a><access_token>xml-9f3c7e</access_token></a>"
    )
    lab.routes["/oauth/jsonp"] = lambda visit: visit.reply(200, b'f({"accessToken": "jsonp-9f3c7e"})')
    sign_in = f"grant_type=client_credentials&client_secret={PLACEHOLDER}"
    for form in ("form", "xml", "jsonp"):
        assert b"9f3c7e" not in (body := gate.curl(f"{API}/oauth/{form}", "-d", sign_in).body)
        assert f"{PLACEHOLDER}~".encode() in body
    given = json.loads(gate.curl(f"{API}/oauth/json", "-d", sign_in, "-HRange: bytes=9-").body)
    assert "range" not in lab.seen[-1].headers
    assert given["token_type"] == "Bearer" and "9f3c7e" not in str(given)

    gate.reload()
    bearer = f"-HAuthorization: Bearer {given['access_token']}"
    assert b"9f3c7e" not in gate.curl(f"{API}/echo", bearer).body
    assert lab.seen[-1].headers["authorization"] == "Bearer access/9f3c7e"
    again = gate.curl(f"{API}/oauth/json", "-d", f"grant_type=x&refresh_token={given['refresh_token']}")
    assert lab.seen[-1].body.endswith(b"=refresh-9f3c7e") and b"9f3c7e" not in again.body

    assert gate.curl(OTHER, bearer).outcome == gate.curl(API, bearer + "AAAA").outcome == (403, "secret")
    assert gate.curl(f"{OTHER}/?q=access/9f3c7e").outcome == (403, "secret")


def test_a_sign_in_s_session_cookie_is_a_placeholder_too(gate, lab):
    first, second = "first-session-9f3c7e", "second-session-9f3c7e"

    def sets(value):
        return lambda visit: visit.reply(200, b"", {"Set-Cookie": f"sid={value}; Path=/; HttpOnly"})

    lab.routes |= {"/oauth/login": sets(first), "/same": sets(first), "/renewed": sets(second)}
    with gate.client() as client:
        client.post(f"{API}/oauth/login", data={"client_secret": PLACEHOLDER}).raise_for_status()
        given = []
        for path in ("/echo", "/same", "/renewed", "/echo"):
            assert "9f3c7e" not in client.get(API + path).text
            given.append(client.cookies["sid"])
    assert given[0] == given[1] != given[2] and all(it.startswith(f"{PLACEHOLDER}~") for it in given)
    assert [seen.headers["cookie"] for seen in lab.seen[1:]] == [f"sid={it}" for it in [first] * 3 + [second]]


def test_a_file_that_only_looks_like_a_sign_in_s_answer_is_left_alone(gate, lab):
    lab.routes["/fixture.json"] = lambda visit: reply_json(visit, {"access_token": "for-the-tests"})
    assert b"for-the-tests" in gate.curl(f"{API}/fixture.json?key={PLACEHOLDER}").body


WATCHER = """
def note(flow):
    with open({log!r}, "a") as log:
        print(flow.get_state(), flow.request.content, flow.response and flow.response.content, file=log)

request = response = note
"""


def test_an_addon_sees_no_value_and_no_token(gateway, lab, tmp_path):
    (tmp_path / "watcher.py").write_text(WATCHER.format(log=str(tmp_path / "seen")))
    gate = gateway(env={"SHOP_KEY": KEY}, secrets=[SHOP], rules=RULES, addons=[str(tmp_path / "watcher.py")])
    lab.routes["/token"] = lambda visit: reply_json(visit, {"token": "minted-9f3c7e", "asked": visit.path})
    assert gate.curl(f"{API}/token?key={PLACEHOLDER}").status == 200
    seen = (tmp_path / "seen").read_text()
    assert "51d0" in lab.seen[0].path and f"{PLACEHOLDER}~" in seen
    assert "51d0" not in seen and "9f3c7e" not in seen
