"""Where requests may go, and how much they may carry."""

import ipaddress
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from proxy_addons.policy.hosts import Host
from proxy_addons.policy.values import AnyCase, Duration, File, Many, Section, Size


def split_endpoint(text: str, default_port: int | None = None) -> tuple[str, int]:
    """`host:port` or `[v6]:port` as a pair."""
    if text.count(":") > 1 and not text.startswith("["):
        text = f"[{text}]"
    parts = urlsplit(f"//{text}")
    port = default_port if parts.port is None else parts.port
    if port is None or parts.netloc != text:
        raise ValueError(f"'{text}' is not HOST:PORT")
    return parts.hostname or "", port


def join_endpoint(endpoint: tuple[str, int]) -> str:
    host, port = endpoint
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _nameserver(text: str) -> str:
    try:
        ipaddress.ip_address(split_endpoint(text, 53)[0])
    except ValueError:
        raise ValueError(f"'{text}' is not an address. Write it like 9.9.9.9 or 10.0.0.2:5353.") from None
    return text


def _proxy_url(text: str) -> str:
    with suppress(ValueError):  # urllib's own words may quote a part of the password
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text
    raise ValueError("this is not a proxy's URL. Write it like http://proxy.example.com:3128.")


class Network(Section):
    ports: Many[Annotated[int, Field(ge=1, le=65535)]] = (80, 443)
    deny: Many[Host] = ()
    allow_only: Many[Host] = ()
    allow_private: Many[Host] = ()
    upstream_ca: File | None = None
    upstream_proxy: Annotated[str, AfterValidator(_proxy_url)] | None = Field(default=None, repr=False)
    upstream_proxy_auth_env: str | None = None
    upstream_proxy_by_name: Annotated[Literal["never", "http", "always"], AnyCase] = "never"
    nameservers: Many[Annotated[str, AfterValidator(_nameserver)]] = ()


class Redirects(Section):
    mode: Annotated[Literal["follow", "relay"], AnyCase] = "follow"
    max: Annotated[int, Field(ge=0, le=100)] = 10
    loopback: Annotated[Literal["refuse", "relay"], AnyCase] = "refuse"


class Limits(Section):
    response_body: Size = 4 << 30
    request_body: Size = 1 << 30


class Budgets(Section):
    """What each agent may hold of each worker at one time."""

    connections: Annotated[int, Field(ge=2)] = 4096
    memory: Annotated[Size, Field(ge=1 << 20)] = 192 << 20
    spool: Size = 2 << 30
    sends: Annotated[int, Field(ge=1)] = 64
    """Approved drafts on their way. A quarter of them may be going to one origin."""


class Timeouts(Section):
    dns: Duration = 5
    connect: Duration = 10
    origin: Duration = 900
    client: Duration = 120
    drain: Duration = 25
