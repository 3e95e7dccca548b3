"""One log line and one count for each decision."""

import time

from proxy_addons.agent_api.replies import shown_url
from proxy_addons.agent_api.runs import is_about_own_run
from proxy_addons.engine.flow import Flow
from proxy_addons.telemetry import metrics
from proxy_addons.telemetry.log import log


class Record:
    def hop(self, flow: Flow) -> None:
        self._log("redirect", flow)

    def response(self, flow: Flow) -> None:
        if flow.principal.run and is_about_own_run(flow):
            return
        if not flow.approved:
            metrics.BYTES_IN.inc(flow.received)
            metrics.count_request(flow.verdict, time.time() - flow.timestamp_created)
        self._log("send" if flow.approved else "request", flow)

    def _log(self, event: str, flow: Flow) -> None:
        verdict = flow.verdict
        log(
            event,
            verdict=verdict.outcome,
            reason=verdict.reason,
            agent=flow.principal.name or flow.client_conn.peername[0],
            method=flow.egress.method,
            url=shown_url(flow),
            rule=verdict.decided_by,
            hold=flow.draft,
            status=flow.response and flow.response.status_code,
            bytes=flow.received,
            ms=round((time.time() - flow.timestamp_created) * 1000, 1),
            suggestion=flow.metadata.get("suggestion"),
        )
