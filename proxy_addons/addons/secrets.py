"""Puts the gateway's secrets into a cleared request, and scrubs them from what their hosts answer."""

from dataclasses import replace

from proxy_addons.decision.credentials import fill, placeholders
from proxy_addons.engine.flow import Flow
from proxy_addons.engine.readers import Decoded, Scrubbed
from proxy_addons.formats.scrubbing import Scrubber
from proxy_addons.model.request import Headers


class Secrets:
    def request(self, flow: Flow) -> None:
        config, request = flow.config, flow.egress
        names = config.judge.credentials.kept_for(request.target.host)
        values = flow.metadata["secrets"] = [config.secrets[name] for name in names]
        if not (values and flow.clearance):
            return
        # What the gateway can't read, it can't scrub.
        headers = request.headers.without("sec-websocket-extensions", "available-dictionary")
        if placeholders(headers):
            filled = [(name, fill(name, value, config.secrets.__getitem__)) for name, value in headers.fields]
            values += [sent.split()[-1] for name, sent in filled if (name, sent) not in headers.fields]
            headers = Headers(filled)
        flow.clearance = replace(flow.clearance, request=replace(request, headers=headers))

    def responseheaders(self, flow: Flow) -> None:
        if not (values := flow.metadata["secrets"]):
            return
        head, scrubber = flow.head, Scrubber(values)
        head.data.reason = scrubber.whole(head.data.reason)
        head.headers.fields = tuple((scrubber.whole(k), scrubber.whole(v)) for k, v in head.headers.fields)
        if coding := head.headers.pop("content-encoding", ""):
            head.headers.pop("content-length", None)
            flow.reader = Decoded(flow.reader, coding)
        flow.reader = Scrubbed(flow.reader, scrubber)
