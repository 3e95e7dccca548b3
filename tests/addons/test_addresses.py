import pytest

from tests.lab.names import SERVFAIL, SILENT
from tests.lab.network import CLOSED, PUBLIC, PUBLIC6
from tests.lab.shop import WWW


@pytest.mark.parametrize(
    "url", [WWW, "http://www.shop.com", "http://my_bucket.shop.com", f"http://[{PUBLIC6}]"]
)
def test_a_public_page_is_read(shop, lab, url):
    reply = shop.curl(f"{url}/a%2Fb@c?q=%7e&x=a+b")
    assert (reply.status, reply.body) == (200, b"ok")
    assert [seen.path for seen in lab.seen] == ["/a%2Fb@c?q=%7e&x=a+b"]


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    "host", ["127.0.0.1", "10.77.0.5", "100.64.7.5", "169.254.77.5", "[::ffff:7f00:1]", "[::1]"]
)
def test_a_private_address_is_refused(shop, scheme, host):
    assert shop.curl(f"{scheme}://{host}/").outcome == (403, "address")


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("http://2130706433", "address"),
        ("http://0x7f.1", "address"),
        ("http://%31%32%37.0.0.1.", "address"),
        ("http://\uff11\uff12\uff17.0.0.1", "address"),
        ("http://LOCALHOST.", "local_name"),
        ("http://www.shop.com:8080", "port"),
        ("ftp://www.shop.com", "scheme"),
        ("http://me:hunter2@www.shop.com", "credentials"),
        ("http://[::1", "malformed"),
    ],
)
def test_a_refused_url_causes_no_lookup(shop, lab, url, reason):
    reply = shop.raw(f"GET {url}/ HTTP/1.1\r\n\r\n".encode())
    assert reply.outcome == (403, reason)
    assert not lab.names.queries and not lab.connections
    assert "hunter2" not in reply.message + str(shop.log())


@pytest.mark.parametrize("private", ["10.77.0.5", "fd77::5", "::ffff:127.0.0.1", "64:ff9b::a4d:5"])
def test_one_private_answer_refuses_the_name(shop, lab, private):
    lab.names.records["mixed.shop.com"] = [PUBLIC, private]
    reply = shop.curl("https://mixed.shop.com/")
    assert reply.outcome == (403, "address")
    assert private not in reply.message and not lab.connections


def test_a_name_that_rebinds_reaches_only_the_address_that_was_checked(shop, lab):
    answers = [[PUBLIC]]
    lab.names.records["flip.shop.com"] = lambda kind: (
        [] if kind == "AAAA" else (answers or [["10.77.0.5"]]).pop()
    )
    with shop.client() as client:
        assert [client.get("https://flip.shop.com/").status_code for _ in range(2)] == [200, 403]
    assert lab.connections == [(PUBLIC, 443)]


def test_the_next_address_is_tried(shop, lab):
    lab.names.records["spare.shop.com"] = [CLOSED, PUBLIC6]
    assert shop.curl("https://spare.shop.com/").status == 200
    assert lab.connections == [(PUBLIC6, 443)]


def test_when_one_lookup_fails_only_the_other_s_answers_are_used(shop, lab):
    lab.names.records["half.shop.com"] = lambda kind: SERVFAIL if kind == "A" else [PUBLIC6]
    assert shop.curl("http://half.shop.com/").status == 200
    assert lab.connections == [(PUBLIC6, 80)]


def test_answers_are_cached_for_their_ttl(shop, lab):
    lab.names.ttl = 0
    for _ in range(2):
        shop.curl("http://brief.shop.com/")
    assert lab.names.queries.count(("brief.shop.com", "A")) == 2

    lab.names.ttl, lab.names.records["lasting.shop.com"] = 60, [PUBLIC, PUBLIC6]
    for _ in range(2):
        shop.curl("http://lasting.shop.com/")
    assert lab.names.queries.count(("lasting.shop.com", "A")) == 1


def test_failures_to_reach_an_origin_are_named(gateway, lab):
    gate = gateway(timeouts={"dns": "300ms"})
    lab.names.records = {"none.com": [], "silent.com": lambda _: SILENT, "closed.com": [CLOSED]}
    assert gate.curl("https://none.com/").outcome == (502, "dns")
    assert gate.curl("https://silent.com/").outcome == (504, "timeout")
    assert gate.curl("https://closed.com/").outcome == (502, "connect")
    assert gate.curl("https://impostor.com/").outcome == (502, "tls")
    assert gate.curl(f"https://{PUBLIC}/").outcome == (502, "tls")
    gate.reload(network={"upstream_ca": None})
    assert gate.curl(WWW).outcome == (502, "tls")
    assert not lab.seen


def test_a_failed_connection_does_not_stick_to_the_client(shop, lab):
    with shop.client() as client:
        lab.names.records["moving.shop.com"] = [CLOSED]
        assert client.get("https://moving.shop.com/").status_code == 502
        lab.names.records["moving.shop.com"] = [PUBLIC]
        assert client.get("https://moving.shop.com/").status_code == 200


def test_allow_private_opens_only_what_it_names_and_never_the_gateway(gateway, lab):
    gate = gateway()
    ports = [80, gate.port, gate.admin_port]
    gate.reload(
        network={"allow_private": ["wiki.corp", "127.0.0.0/8", "0.0.0.0"], "ports": ports, "deny": CLOSED}
    )
    lab.private_allowed = True
    lab.names.records = {
        "wiki.corp": ["10.77.0.5"],
        "a.com": ["10.77.0.5"],
        "me.com": ["127.0.0.1"],
        "d.com": [CLOSED],
    }

    assert gate.curl("http://wiki.corp/").status == 200
    assert gate.curl("http://a.com/").outcome == (403, "address")
    assert gate.curl("http://d.com/").outcome == (403, "denied_host")
    for host in ("127.0.0.1", "127.9.9.9", "0.0.0.0", "[::ffff:127.0.0.1]", "me.com"):
        for port in ports[1:]:
            assert gate.curl(f"http://{host}:{port}/healthz").outcome == (403, "address")
    assert lab.connections == [("10.77.0.5", 80)]


def test_names_in_the_hosts_file_are_found_and_checked(gateway, lab, tmp_path):
    hosts = tmp_path / "hosts"
    hosts.write_text("# Docker's\n\n10.77.0.5\tDB  db.corp.com other.corp.com # wiki\nnonsense here\n")
    prelude = f"import pathlib, proxy_addons.engine.hosts_file as it; it.PATH = pathlib.Path('{hosts}')"
    gate = gateway(prelude=prelude, network={"allow_private": ["db", "db.corp.com"]})
    lab.private_allowed = True

    assert [gate.curl(f"http://{name}/").body for name in ("db", "db.corp.com")] == [b"ok", b"ok"]
    assert gate.curl("http://other.corp.com/").outcome == (403, "address")
    assert (lab.private_connections, lab.names.queries) == (["10.77.0.5"] * 2, [])

    hosts.write_text("")
    assert gate.curl("http://other.corp.com/").body == b"ok"
