"""When the gateway may follow a redirect for the client, and when that would break the client."""

import re

from proxy_addons.decision.credentials import carries_credentials
from proxy_addons.model.request import Request

REDIRECTS = frozenset({301, 302, 303, 307, 308})

# These resolve later links against the final URL, so they must make the trip themselves.
_OWN_NAVIGATORS = re.compile(
    r"(mozilla|git|jgit|libgit2|isomorphic-git|pip|uv|poetry|pdm|conda|mamba|libmamba|twine|npm|pnpm|yarn|bun"
    r"|deno|cargo|rustup|go-http-client|gocommand|rubygems|bundler|ruby|composer|apache-maven|gradle"
    r"|nuget|debian apt|libdnf|apk|homebrew|docker|containerd|containers|helm|huggingface_hub)\b|.*\bhf_hub/",
    re.IGNORECASE,
)


def is_plain_fetch(request: Request) -> bool:
    headers = request.headers
    return (
        request.method == "GET"
        and not request.body.size
        and not carries_credentials(headers)
        and "sec-fetch-dest" not in headers
        and not _OWN_NAVIGATORS.match(headers.get("user-agent"))
    )
