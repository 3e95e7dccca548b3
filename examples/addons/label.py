"""Tells your own services which agent a request comes from.

addons:
  - {path: label.py, options: {label_filter: '~d ^api\\.shop\\.com$'}}
"""

from mitmproxy import ctx, flowfilter


class Label:
    def load(self, loader):
        loader.add_option("label_filter", str, "!~all", "The requests to label, as a filter expression.")

    def configure(self, updated):
        self.filter = flowfilter.parse(ctx.options.label_filter)

    def requestheaders(self, flow):
        if flowfilter.match(self.filter, flow):
            flow.request.headers["X-Agent"] = flow.metadata["holdgate.agent"]


addons = [Label()]
