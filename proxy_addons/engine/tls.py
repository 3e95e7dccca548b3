"""TLS on both sides, in place of mitmproxy's TlsConfig: ECDSA leaves, cached contexts, no switches."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import certifi
from mitmproxy import tls
from OpenSSL import SSL

from proxy_addons.engine.authority import Authority
from proxy_addons.engine.tunnels import openssl
from proxy_addons.policy.hosts import as_address, canonical_host

LONGEST_NAME = 255

HTTP1, HTTP2 = b"http/1.1", b"h2"
_DAY = 86400


def origin_context(more_roots: Path | None) -> SSL.Context:
    """Verifies origins against certifi's roots and `more_roots`. Raises ValueError if those can't be read."""
    context = _context(SSL.TLS_CLIENT_METHOD)
    context.set_verify(SSL.VERIFY_PEER)
    context.load_verify_locations(certifi.where())
    if more_roots:
        try:
            context.load_verify_locations(str(more_roots))
        except SSL.Error:
            raise ValueError(f"{more_roots} is not a readable file of PEM certificates") from None
    return context


class Tls:
    def __init__(self, authority: Authority, origins: Callable[[], SSL.Context]) -> None:
        self._authority = authority
        self._origins = origins
        self._posing_as = lru_cache(512)(self._leaf_context)

    def tls_start_client(self, data: tls.TlsData) -> None:
        """Whatever name is asked for gets a certificate, so that a refusal can be read inside the tunnel."""
        data.ssl_conn = SSL.Connection(self._context_for(data.context.server.sni or ""))
        data.ssl_conn.set_accept_state()

    def tls_start_server(self, data: tls.TlsData) -> None:
        """`ssl_conn` is set last: without it mitmproxy closes the connection."""
        host = data.conn.sni
        assert host
        session = SSL.Connection(self._origins())
        session.set_alpn_protos(list(data.conn.alpn_offers) or [HTTP1])
        checks = openssl.SSL_get0_param(session._ssl)
        if address := as_address(host):
            done = openssl.X509_VERIFY_PARAM_set1_ip(checks, address.packed, len(address.packed))
        else:
            session.set_tlsext_host_name(host.encode())
            flags = openssl.X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | openssl.X509_CHECK_FLAG_NEVER_CHECK_SUBJECT
            openssl.X509_VERIFY_PARAM_set_hostflags(checks, flags)
            done = openssl.X509_VERIFY_PARAM_set1_host(checks, host.encode(), len(host))
        if done == 1:
            session.set_connect_state()
            data.ssl_conn = session

    def _follow_sni(self, session: SSL.Connection) -> None:
        if name := session.get_servername():
            session.set_context(self._context_for(name.decode("latin-1")))

    def _context_for(self, name: str) -> SSL.Context:
        return self._posing_as(name[:LONGEST_NAME], time.time() // _DAY)

    def _leaf_context(self, name: str, _day: float) -> SSL.Context:
        host = "unnamed.invalid"
        with suppress(ValueError):
            host = canonical_host(name) or host
        context = _context(SSL.TLS_SERVER_METHOD)
        context.set_session_cache_mode(SSL.SESS_CACHE_OFF)  # tickets resume a session, and take no memory
        context.set_tlsext_servername_callback(self._follow_sni)
        context.use_certificate(self._authority.issue(host))
        context.use_privatekey(self._authority.leaf_key)
        context.set_alpn_select_callback(_choose_version)
        return context


def _context(method: int) -> SSL.Context:
    context = SSL.Context(method)
    context.set_min_proto_version(SSL.TLS1_2_VERSION)
    context.set_options(SSL.OP_NO_COMPRESSION | SSL.OP_NO_RENEGOTIATION)
    context.set_mode(SSL.MODE_RELEASE_BUFFERS)
    return context


def _choose_version(_: SSL.Connection, offers: list[bytes]) -> Any:
    return next((version for version in (HTTP2, HTTP1) if version in offers), SSL.NO_OVERLAPPING_PROTOCOLS)
