"""Reads where a request is going. The CONNECT, the SNI, the request line and Host must all agree."""

import re
import string
from functools import lru_cache
from urllib.parse import quote

from proxy_addons.engine.flow import Flow
from proxy_addons.formats.headers import end_to_end
from proxy_addons.model.request import Request
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Reason, Stop, refuse

_ABSOLUTE = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/?#]*)(.*)")


class Destination:
    def requestheaders(self, flow: Flow) -> None:
        method = flow.arrival.method
        if method.upper() == "CONNECT":
            raise Stop(
                refuse(Reason.MALFORMED, "This CONNECT is refused: a tunnel carries only HTTP requests.")
            )
        flow.egress = Request(
            method, _target(flow), end_to_end(flow.arrival.headers), principal=flow.principal
        )


def _target(flow: Flow) -> Target:
    scheme = "https" if flow.client_conn.tls else "http"
    resource = flow.arrival.target
    origins = [_origin(scheme, flow.arrival.tunnel.authority)] if flow.arrival.tunnel else []
    if absolute := _ABSOLUTE.fullmatch(resource):
        origins.append(_origin(absolute[1], absolute[2]))
        resource = absolute[3]
    elif not resource.startswith("/"):
        raise Stop(refuse(Reason.MALFORMED, "The request is refused: it names no path. Send a full URL."))

    hosts = flow.arrival.headers.get_all("host")
    if not (origins or hosts):
        raise Stop(refuse(Reason.MALFORMED, "The request is refused: it names no host. Send a full URL."))
    first = origins[0] if origins else _origin(scheme, hosts[0])
    names = [*hosts, flow.client_conn.sni] if flow.client_conn.sni else hosts
    if len(hosts) > 1 or len(set(origins)) > 1 or not all(_names(name, first) for name in names):
        message = "The request is refused: its URL, Host header and TLS name disagree. Use one name for all."
        raise Stop(refuse(Reason.HOST_MISMATCH, message))
    return first.at(
        resource if resource.isascii() else quote(resource, string.punctuation, errors="surrogateescape")
    )


@lru_cache(2048)
def _origin(scheme: str, authority: str) -> Target:
    if not authority or len(authority) > 1024 or re.search(r"[/\\?#\s]", authority):
        authority = "[invalid"
    return Target.parse(f"{scheme}://{authority}/")


def _names(authority: str, target: Target) -> bool:
    """A name without a port agrees with any port."""
    if authority == target.host:
        return True
    named = _origin(target.scheme, authority)
    return named.host == target.host and (named.port == target.port or not re.search(r":\d+$", authority))
