"""Removes the response headers that are not the client's business, or not the origin's to set."""

from proxy_addons.engine.flow import Flow
from proxy_addons.formats.headers import hop_by_hop


class Hygiene:
    def responseheaders(self, flow: Flow) -> None:
        head = flow.head
        dropped = hop_by_hop(head.headers.get("connection", "")) | {"alt-svc"}
        head.data.http_version = b"HTTP/1.1"
        head.headers.fields = tuple(
            field
            for field in head.headers.fields
            if (name := field[0].lower().decode()) not in dropped and not name.startswith("holdgate-")
        )
        if head.status_code == 101:
            head.headers.update({"Connection": "Upgrade", "Upgrade": "websocket"})
