"""Signs in to a company's proxy. The password goes only on the CONNECT, never to an origin."""

import base64
from urllib.parse import unquote, urlsplit

from mitmproxy import http

from proxy_addons.runtime.config import CurrentConfig


class Upstream:
    def __init__(self, current: CurrentConfig) -> None:
        self._current = current

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        config = self._current.config
        in_url = urlsplit(config.policy.network.upstream_proxy or "").netloc.rpartition("@")[0]
        if login := config.upstream_login or unquote(in_url):
            flow.request.headers["Proxy-Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
