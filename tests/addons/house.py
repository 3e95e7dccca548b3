"""An addon as a user would write it from mitmproxy's docs. The request's X-Do header picks what it does."""

import asyncio
import json
import logging
import sys

from mitmproxy import ctx, http
from mitmproxy.script import concurrent

REQUEST = {
    "header": lambda flow: flow.request.headers.add("X-Team", "blue"),
    "query": lambda flow: flow.request.query.update(team="a b"),
    "body": lambda flow: flow.request.set_text(flow.request.text.upper()),
    "append": lambda flow: flow.request.set_text(flow.request.text + "!"),
    "form": lambda flow: flow.request.urlencoded_form.update(b="2"),
    "read": lambda flow: flow.request.content,
    "delete": lambda flow: setattr(flow.request, "method", "DELETE"),
    "inward": lambda flow: setattr(flow.request, "host", "localhost"),
    "elsewhere": lambda flow: setattr(flow.request, "url", "https://api.shop.com/notes"),
    "refund": lambda flow: setattr(flow.request, "path", "/notes/../refunds"),
    "internal": lambda flow: setattr(flow.request, "host", "holdgate.internal"),
    "front": lambda flow: flow.request.headers.update(Host="www.other.com"),
    "split": lambda flow: flow.request.headers.add("X-A", "1\r\nX-B: 2"),
    "smuggle": lambda flow: setattr(flow.request, "path", "/a HTTP/1.1\r\n\r\nDELETE /b"),
    "framing": lambda flow: flow.request.headers.update(
        {"Content-Length": "1", "Transfer-Encoding": "chunked"}
    ),
    "leak": lambda flow: flow.request.set_text("ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"),
    "kill": lambda flow: flow.kill(),
    "hold": lambda flow: flow.intercept(),
    "answer": lambda flow: setattr(flow, "response", http.Response.make(418, b"canned", {"X-From": "addon"})),
    "raise": lambda flow: 1 / 0,
    "exit": lambda flow: sys.exit(),
    "remake": lambda flow: setattr(flow, "request", http.Request.make("PUT", flow.request.url, "redacted")),
    "backup": lambda flow: flow.backup(),
    "revert": lambda flow: flow.revert(),
    "filter": lambda flow: setattr(flow.request, "stream", bytes.upper),
    "print": lambda flow: print("not JSON", flush=True),
}
RESPONSE = {
    "shout": lambda flow: flow.response.set_text(flow.response.text.upper()),
    "measure": lambda flow: flow.response.headers.add("X-Size", str(len(flow.response.content))),
    "replace": lambda flow: setattr(flow, "response", http.Response.make(451, b"not here")),
    "withhold": lambda flow: flow.kill(),
    "dump": lambda flow: logging.warning(repr(flow.get_state())),
}


class House:
    async def request(self, flow):
        await asyncio.sleep(0)
        flow.comment = "house rules"
        flow.metadata["path"] = flow.request.path
        if flow.request.path == "/forbidden":
            flow.kill()
        self._do(REQUEST, flow)

    def responseheaders(self, flow):
        flow.response.headers["X-Path"] = flow.metadata["path"]
        if flow.request.headers.get("x-do") == "stream":
            flow.response.stream = bytes.upper

    def response(self, flow):
        self._do(RESPONSE, flow)

    def error(self, flow):
        logging.info(json.dumps({"failed": flow.request.path, "why": flow.error.msg}))

    def _do(self, table, flow):
        for name in flow.request.headers.get("x-do", "").split():
            if name in table:
                table[name](flow)


class Slow:
    def load(self, loader):
        loader.add_option("colour", str, "blue", "")

    @concurrent
    def request(self, flow):
        if flow.request.headers.get("x-do") == "thread":
            flow.request.headers["X-Team"] = ctx.options.colour


addons = [House(), Slow()]
