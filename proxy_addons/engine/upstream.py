"""A company's proxy between the gateway and origins."""

import base64
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from mitmproxy import connection
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http._hooks import HttpConnectUpstreamHook
from mitmproxy.proxy.layers.http._upstream_proxy import HttpUpstreamProxy

from proxy_addons.model.target import DEFAULT_PORTS, Target
from proxy_addons.model.verdict import Reason, Verdict, fail
from proxy_addons.policy.network import Network

_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Upstream:
    def __init__(self, network: Network, login: str | None) -> None:
        url = urlsplit(network.upstream_proxy or "")
        self.tls = url.scheme == "https"
        self.address = url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]
        login = login or unquote(url.netloc.rpartition("@")[0])
        basic = "Basic " + base64.b64encode(login.encode()).decode()
        self.fields = (("Proxy-Authorization", basic),) if login else ()
        """For the proxy alone, never for an origin."""
        self._by_name = network.upstream_proxy_by_name

    def takes_name(self, target: Target) -> bool:
        """Whether the proxy looks the name up itself, so that the address is not the one that was checked."""
        return self._by_name in ("always", target.scheme)

    def refusal(self, target: Target, status: int) -> Verdict:
        if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            advice = "Ask the user to check the login in network.upstream_proxy_auth_env."
        elif status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            advice = "Try again later."
        elif self.takes_name(target):
            advice = "Use another source, or ask the user to have it allowed there."
        else:
            advice = (
                "It was asked for a tunnel to the host's address. If it allows only names, or no tunnel to"
                f" port {target.port}, ask the user about network.upstream_proxy_by_name."
            )
        answer = f"{status} {_PHRASES.get(status, '')}".strip()
        return fail(Reason.CONNECT, f"The upstream proxy answered {answer} for {target.authority}. {advice}")


class ProxyTunnel(HttpUpstreamProxy):
    """A CONNECT that signs in, and remembers the status that it was refused with."""

    refused_with: int | None = None

    def __init__(self, context: Context, first_hop: connection.Server, upstream: Upstream) -> None:
        super().__init__(context, first_hop, send_connect=True)
        self._upstream = upstream

    def start_handshake(self) -> CommandGenerator[None]:
        for command in super().start_handshake():
            if isinstance(command, HttpConnectUpstreamHook):
                command.flow.request.headers.update(self._upstream.fields)
            else:
                yield command

    def on_handshake_error(self, err: str) -> CommandGenerator[None]:
        status = err.partition("refused HTTP CONNECT request: ")[2][:3]
        self.refused_with = int(status) if status.isdecimal() else None
        yield from super().on_handshake_error(err)
