"""Which addresses and names are public.

The tables follow IANA's special-purpose address registries. Neither `ipaddress` nor `netaddr` has an
`is_global` that does.
"""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from netaddr import IPAddress, IPSet

from proxy_addons.policy.hosts import HostSet

_SPECIAL = [
    "0.0.0.0/8",  # this network
    "10.0.0.0/8",  # private
    "100.64.0.0/10",  # carrier-grade NAT
    "127.0.0.0/8",  # loopback
    "168.63.129.16/32",  # Azure's host agent: public by its number, but local to each machine
    "169.254.0.0/16",  # link-local, and cloud metadata
    "172.16.0.0/12",  # private
    "192.0.0.0/24",  # protocol assignments
    "192.0.2.0/24",  # documentation
    "192.88.99.0/24",  # 6to4 relays
    "192.168.0.0/16",  # private
    "198.18.0.0/15",  # benchmarking
    "198.51.100.0/24",  # documentation
    "203.0.113.0/24",  # documentation
    "224.0.0.0/4",  # multicast
    "240.0.0.0/4",  # reserved, and broadcast
    "2001::/23",  # protocol assignments, Teredo among them
    "2001:db8::/32",  # documentation
    "3fff::/20",  # documentation
]
_PUBLIC = IPSet(["0.0.0.0/0", "2000::/3"]) - IPSet(_SPECIAL)

# Blocks that carry an IPv4 address, and how many bits follow it.
_WRAPPERS = {
    IPv6Network("::ffff:0:0/96"): 0,  # mapped
    IPv6Network("::/96"): 0,  # compatible
    IPv6Network("64:ff9b::/96"): 0,  # NAT64
    IPv6Network("2002::/16"): 80,  # 6to4
}

_LOCAL_ENDINGS = (
    "localhost local localdomain localnet internal intranet private corp home lan arpa svc consul"
)
_LOCAL_NAMES = HostSet(f"*.{ending}" for ending in _LOCAL_ENDINGS.split())
_LOOPBACK = HostSet(["localhost", "127.0.0.0/8", "::1"])


@lru_cache(4096)
def unwrap(address: str) -> str:
    """The IPv4 address inside an IPv6 one, or else the address itself."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address) and int(parsed) > 1:
        for block, shift in _WRAPPERS.items():
            if parsed in block:
                return str(IPv4Address(int(parsed) >> shift & 0xFFFFFFFF))
    return address


@lru_cache(4096)
def is_public(address: str) -> bool:
    return IPAddress(unwrap(address)) in _PUBLIC


def sounds_local(name: str) -> bool:
    return "." not in name or name in _LOCAL_NAMES


def is_loopback(host: str) -> bool:
    return host in _LOOPBACK
