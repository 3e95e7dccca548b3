"""URLs and headers as logs and people see them."""

import hashlib
import re

from proxy_addons.model.target import Target

CREDENTIAL_NAME = re.compile(
    r"auth(?!or(?!i[sz]))|cookie|token(?!s)|secret|passw|session|credential|signature"
    r"|(?<!idempotency)[-_]key$|apikey|^(key|sig|otp)$|-otp$",
    re.IGNORECASE,
)

_SECRET_IN_PATH = {
    "api.telegram.org": re.compile(r"(?i)(?<=/bot)[^/]+|\d+(?::|%3A)[^/]{20,}"),
    "hooks.slack.com": re.compile(r"[^/]{20,}"),
    "discord.com": re.compile(r"[^/]{40,}"),
    "api.vercel.com": re.compile(r"(?<=/integrations/deploy/).+"),
    "api.cloudflare.com": re.compile(r"(?<=/deploy_hooks/).+"),
    "api.netlify.com": re.compile(r"(?<=/build_hooks/).+"),
}


def safe_path(target: Target) -> str:
    """A secret in the path becomes a short digest, so that two secrets still differ."""
    pattern = _SECRET_IN_PATH.get(target.host)
    if not pattern:
        return target.path
    return pattern.sub(lambda found: "***" + hashlib.sha256(found[0].encode()).hexdigest()[:12], target.path)


def safe_url(target: Target) -> str:
    return target.origin + safe_path(target)
