from ipaddress import IPv4Address, IPv6Address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.decision.network import NetworkRules
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Stop
from proxy_addons.policy.network import Network

NOT_PUBLIC = [
    ip_network(block)
    for block in [
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
        "168.63.129.16/32",
    ]
]


def reason(url, **network):
    try:
        refusal = NetworkRules(Network(**network)).check_target(Target.parse(url))
    except Stop as stop:
        refusal = stop.verdict
    return refusal and refusal.reason


@st.composite
def spelling(draw, address):
    number = int(address)
    parts = draw(st.integers(1, 4))
    values = [*address.packed[: parts - 1], number % 256 ** (5 - parts)]
    dotted = ".".join(
        draw(st.sampled_from(["{:d}", "0x{:x}", "0X{:X}", "0{:o}", "000{:o}"])).format(v) for v in values
    )
    high, low = divmod(number, 1 << 16)
    return draw(
        st.sampled_from(
            [
                dotted,
                dotted + ".",
                dotted.replace(".", "\u3002"),
                "".join(f"%{ord(c):02x}" for c in dotted),
                "".join(chr(ord(c) + 0xFEE0) for c in dotted),
                f"[::ffff:{address}]",
                f"[0:0:0:0:0:FFFF:{high:X}:{low:X}]",
                f"[::{address}]",
                f"[64:ff9b::{address}]",
                f"[2002:{high:x}:{low:x}::1]",
            ]
        )
    )


@given(st.sampled_from(NOT_PUBLIC).flatmap(lambda block: st.ip_addresses(network=block)).flatmap(spelling))
def test_no_spelling_reaches_an_address_that_is_not_public(host):
    assert reason(f"http://{host}/") == "address"


@given(st.ip_addresses(v=4).filter(lambda a: not any(a in block for block in NOT_PUBLIC)).flatmap(spelling))
def test_every_spelling_reaches_a_public_address(host):
    assert reason(f"https://{host}/") is None


@given(spelling(IPv4Address("8.8.4.4")))
def test_no_spelling_passes_a_denied_block(host):
    assert reason(f"http://{host}/", deny="8.8.4.0/24") == "denied_host"


@given(st.integers(0, 2**128 - 1).filter(lambda n: n >> 125 != 1 and n >> 48 and n >> 96 != 0x64FF9B))
def test_ipv6_outside_global_unicast_is_refused(number):
    assert reason(f"http://[{IPv6Address(number)}]/") == "address"


@pytest.mark.parametrize("block", NOT_PUBLIC, ids=str)
def test_the_edges_of_each_block(block):
    for number in range(
        max(int(block[0]) - 1, 0), min(int(block[-1]) + 2, 2**32), max(block.num_addresses // 4, 1)
    ):
        address = IPv4Address(number)
        assert (reason(f"http://{address}/") is None) == all(address not in each for each in NOT_PUBLIC)


@pytest.mark.parametrize(
    ("url", "network", "expected"),
    [
        ("https://Docs.Python.org./3/", {}, None),
        ("https://bücher.de/", {}, None),
        ("https://[2a01:4f8::1]/", {}, None),
        ("https://[2001:db8::1]/", {}, "address"),
        ("https://[2001::1]/", {}, "address"),
        ("gopher://a.com/", {}, "scheme"),
        ("https://me:pw@a.com/", {}, "credentials"),
        ("https://a.com:22/", {}, "port"),
        ("https://a.com:22/", {"ports": 22}, None),
        ("https://a..com/", {}, "malformed"),
        ("a.com", {}, "malformed"),
        ("http://jenkins/", {}, "local_name"),
        ("http://vault.CORP./", {}, "local_name"),
        ("http://local.a.com/", {}, None),
        ("http://x.y.a.com/", {"deny": "*.A.com"}, "denied_host"),
        ("http://a.com/", {"deny": "*.a.com"}, None),
        ("http://xn--bcher-kva.de./", {"deny": "BÜCHER.de"}, "denied_host"),
        ("http://a.com/", {"deny": "a.com", "allow_only": "a.com", "allow_private": "a.com"}, "denied_host"),
        ("http://b.com/", {"allow_only": "a.com"}, "denied_host"),
        ("http://8.8.8.8/", {"allow_only": "a.com"}, "denied_host"),
        ("http://10.0.0.1/", {"allow_only": "10.0.0.0/8"}, "address"),
        ("http://10.0.0.1/", {"allow_private": "10.0.0.0/24"}, None),
        ("http://10.0.1.1/", {"allow_private": "10.0.0.0/24"}, "address"),
        ("http://wiki.corp/", {"allow_private": "*.corp"}, None),
    ],
)
def test_urls(url, network, expected):
    assert reason(url, **network) == expected
