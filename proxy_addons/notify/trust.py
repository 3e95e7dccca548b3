"""Whose certificates are accepted from the services that the policy names: a webhook, Slack, a provider."""

import ssl
from pathlib import Path


def trusting(more_roots: Path | None) -> ssl.SSLContext:
    import httpx  # many gateways call none of them

    context = httpx.create_ssl_context()
    if more_roots:
        context.load_verify_locations(more_roots)
    return context
