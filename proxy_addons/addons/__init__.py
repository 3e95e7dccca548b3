"""mitmproxy addons, one concern each. `server.chain` gives their order."""
