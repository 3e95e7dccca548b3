import pytest

from tests.lab.shop import API, WWW


@pytest.mark.parametrize(
    ("connect", "sni", "head"),
    [
        ("www.shop.com:443", "www.shop.com", "GET / HTTP/1.1\r\nHost: api.shop.com"),
        ("www.shop.com:443", "api.shop.com", "GET / HTTP/1.1\r\nHost: www.shop.com"),
        ("www.shop.com:443", "api.shop.com", "GET / HTTP/1.1\r\nHost: api.shop.com"),
        ("www.shop.com:443", "www.shop.com", "GET / HTTP/1.1\r\nHost: www.shop.com:80"),
        ("www.shop.com:443", "www.shop.com", "GET / HTTP/1.1\r\nHost: www.shop.com\r\nHost: www.shop.com"),
        ("www.shop.com:443", "www.shop.com", "GET https://api.shop.com/ HTTP/1.1\r\nHost: www.shop.com"),
        ("www.shop.com:80", None, "GET / HTTP/1.1\r\nHost: api.shop.com"),
    ],
)
def test_names_that_disagree_are_refused(shop, lab, connect, sni, head):
    assert shop.raw(f"{head}\r\n\r\n".encode(), shop.tunnel(connect, sni)).outcome == (403, "host_mismatch")
    assert not lab.connections


def test_names_agree_in_any_spelling(shop, lab):
    tunnel = shop.tunnel("WWW.Shop.com.:443", "www.shop.com")
    assert shop.raw(b"GET / HTTP/1.1\r\nHost: www.SHOP.com:443\r\n\r\n", tunnel).status == 200
    assert lab.seen[0].host == "www.shop.com"


@pytest.mark.parametrize("port", [53, 80, 443])
@pytest.mark.parametrize(
    "data",
    [
        b"SSH-2.0-OpenSSH_9.6\r\n\r\n",
        b"CONNECT a.com:80 HTTP/1.1\r\n\r\n",
    ],
)
def test_a_tunnel_carries_only_http(shop, lab, port, data):
    assert shop.raw(data, shop.tunnel(f"www.shop.com:{port}")).outcome == (403, "malformed")
    assert not lab.connections


def test_a_write_is_seen_even_when_it_starts_with_two_bytes(shop, lab):
    tunnel = shop.tunnel("www.shop.com:80")
    tunnel.sendall(b"PO")
    assert shop.raw(b"ST / HTTP/1.1\r\nHost: www.shop.com\r\n\r\n", tunnel).outcome == (403, "write")
    assert not lab.connections


def test_hop_by_hop_headers_end_at_the_gateway(shop, lab):
    headers = [
        "Proxy-Authorization: Basic YTpi",
        "Connection: Upgrade, X-Hop",
        "Upgrade: h2c",
        "X-Hop: 1",
        "X-End: 1",
    ]
    lab.routes["/"] = lambda visit: visit.reply(200, b"", {"Holdgate-Reason": "held", "Alt-Svc": 'h3=":443"'})
    reply = shop.curl(WWW, "--http1.1", *(f"-H{header}" for header in headers))
    assert set(lab.seen[0].headers) == {"host", "user-agent", "accept", "x-end"}
    assert reply.status == 200 and not {"holdgate-reason", "alt-svc"} & set(reply.headers)


@pytest.mark.parametrize(
    "path", ["/a/../exports", "/a/%2e%2E/exports", "/%65xports", "//exports", "/a/..%2Fexports"]
)
def test_no_spelling_of_a_path_passes_its_rule(shop, lab, path):
    assert shop.curl(API + path, "--path-as-is").outcome == (403, "rule")
    assert not lab.seen


def test_the_origin_gets_the_path_that_was_judged(shop, lab):
    shop.raw("GET http://api.shop.com/exports/../caf\xe9?a=../b#/../exports HTTP/1.1\r\n\r\n".encode())
    assert lab.seen[0].path == "/caf%C3%A9?a=../b"
