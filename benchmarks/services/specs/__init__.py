"""Every operation in the specs that fetch.sh gets, by vendor."""

from itertools import chain

from benchmarks.services.specs import aws, github, google, sdks

VENDORS = {
    "anthropic": sdks.anthropic,
    "aws": aws.operations,
    "cloudflare": sdks.cloudflare,
    "github": github.operations,
    "google": lambda folder: chain(google.operations(folder), sdks.gemini(folder)),
    "kubernetes": sdks.kubernetes,
    "openai": sdks.openai,
    "slack": sdks.slack,
    "stripe": sdks.stripe,
}
