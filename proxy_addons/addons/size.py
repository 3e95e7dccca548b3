"""Caps a response's body. At the cap the read stops, and the client sees a failure."""

from proxy_addons.engine.flow import Flow
from proxy_addons.engine.readers import Capped
from proxy_addons.formats.sizes import response_too_large
from proxy_addons.model.verdict import Stop


class Size:
    def responseheaders(self, flow: Flow) -> None:
        limit = flow.verdict.rule.limits.response_body if flow.verdict.rule else None
        if limit is None:
            limit = flow.config.policy.limits.response_body
        length = flow.head.headers.get("content-length")
        if not length:
            flow.reader = Capped(flow.reader, limit)
        elif int(length) > limit and flow.egress.method != "HEAD" and flow.head.status_code != 304:
            raise Stop(response_too_large(limit))
