"""Removes the response headers that are not the client's business, or not the origin's to set."""

from mitmproxy import http

from proxy_addons.engine.flow import Flow
from proxy_addons.formats.headers import hop_by_hop


class Hygiene:
    def responseheaders(self, flow: Flow) -> None:
        self.more_headers(flow, flow.head.headers)
        if flow.head.status_code == 101:
            flow.head.headers.update({"Connection": "Upgrade", "Upgrade": "websocket"})

    def more_headers(self, flow: Flow, headers: http.Headers) -> None:
        dropped = hop_by_hop(headers.get("connection", "")) | {"alt-svc"}
        headers.fields = tuple(
            field
            for field in headers.fields
            if (name := field[0].lower().decode("latin-1")) not in dropped
            and not name.startswith("holdgate-")
        )
