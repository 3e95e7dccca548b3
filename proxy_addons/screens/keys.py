"""Secrets: the well-known formats of keys, and the gateway's own."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from proxy_addons.formats.scrubbing import spellings
from proxy_addons.policy.hosts import HostSet
from proxy_addons.screens.patterns import Match, any_of, literal, over_bytes, utf8

MASK = b"[secret]"


class Key(NamedTuple):
    name: str
    homes: HostSet
    """The hosts that it is a credential for."""


def _key(name: str, domains: str = "") -> Key:
    return Key(name, HostSet(prefix + domain for domain in domains.split() for prefix in ("", "*.")))


_GITHUB = "github.com githubusercontent.com githubcopilot.com github.ai ghcr.io ghe.com"
_GOOGLE = "googleapis.com google.com youtube.com firebaseio.com firebaseapp.com gcr.io pkg.dev"
_AWS = "iam.amazonaws.com sts.amazonaws.com"

# Formats with a prefix of their own only: a guess from randomness would refuse hashes and signed URLs.
_FORMATS = {
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b": _key("an AWS access key", _AWS),
    r"(?i:(?:aws_?)?secret_?access_?key)[\\\"' ]*[=:][\\\"' ]*[A-Za-z0-9/+]{40}": _key("an AWS secret key"),
    r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,}": _key("a GitHub token", _GITHUB),
    r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}": _key("a GitLab token", "gitlab.com"),
    r"sk-ant-[a-z]+\d\d-[\w-]{20,}": _key("an Anthropic key", "anthropic.com claude.ai claude.com"),
    r"sk-(?:proj|svcacct|admin)-[\w-]{20,}|sk-\w{20}T3BlbkFJ\w{20}": _key("an OpenAI key", "openai.com"),
    r"sk-or-v1-[0-9a-f]{64}": _key("an OpenRouter key", "openrouter.ai"),
    r"gsk_[A-Za-z0-9]{52}\b": _key("a Groq key", "groq.com"),
    r"hf_[A-Za-z]{34}\b": _key("a Hugging Face token", "huggingface.co hf.co hf.space huggingface.cloud"),
    r"[sr]k_live_[A-Za-z0-9]{20,}": _key("a Stripe key", "stripe.com"),
    r"xox[abeprs]-\d+-[A-Za-z0-9-]{10,}|xapp-\d-[A-Za-z0-9-]{20,}": _key("a Slack token", "slack.com"),
    r"AIzaSy[\w-]{33}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{50,}": _key("a Google credential", _GOOGLE),
    r"AccountKey=[A-Za-z0-9+/]{86}==": _key("an Azure storage key"),
    r"npm_[A-Za-z0-9]{36}\b": _key("an npm token", "npmjs.org npmjs.com yarnpkg.com"),
    r"pypi-Ag[\w-]{50,}": _key("a PyPI token", "pypi.org"),
    r"dckr_[op]at_[\w-]{27,}": _key("a Docker Hub token", "docker.io docker.com"),
    r"SG\.[\w-]{22}\.[\w-]{43}": _key("a SendGrid key", "sendgrid.com sendgrid.net"),
    r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}": _key("a Shopify token", "myshopify.com shopify.com"),
    r"do[opr]_v1_[0-9a-f]{64}": _key("a DigitalOcean token", "digitalocean.com"),
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}": _key("a private key"),
    r"-----BEGIN[A-Z +]* PRIVATE[ +]KEY(?:[ +]BLOCK)?-----(?:\\+[rn]|\s|[A-Z][\w-]+: [^\n\\]*)*"
    r"[A-Za-z0-9+/]{20}(?:[A-Za-z0-9+/=\r\n]|\\+[rn/])*": _key("a private key"),
}
_KEYS = list(_FORMATS.values())

# A signed request or URL names its access key, which is no secret there.
_SIGNED = r"(?:AWSAccessKeyId\W{1,8}|AWS )A[KS]IA\w{16}|A[KS]IA\w{16}(?:/|%2F)\d{8}"
_AWS_SAMPLE = r"A[KS]IA\w{9}EXAMPLE|(?i:(?:aws_?)?secret_?access_?key)\W{1,8}[\w/+]{30}EXAMPLEKEY"
_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})"
_ANY_FORMAT = _START + any_of([*(f"({pattern})" for pattern in [f"{_SIGNED}|{_AWS_SAMPLE}", *_FORMATS])])
_AS_WRITTEN = over_bytes(_ANY_FORMAT)
_IN_ANY_CASE = over_bytes(f"(?i){_ANY_FORMAT}")


def keys_in(data: bytes) -> Iterator[Key]:
    return (_KEYS[match.lastindex - 2] for match in _AS_WRITTEN.finditer(data) if match.lastindex > 1)


def keys_in_host(host: str) -> Iterator[Key]:
    """A host's name has lost its capitals. An AWS key without them is any word that starts with `asia`."""
    for match in _IN_ANY_CASE.finditer(host.encode()):
        if match.lastindex > 1 and not match[match.lastindex].startswith(b"asia"):
            yield _KEYS[match.lastindex - 2]


def mask_keys(text: str) -> str:
    data = utf8(text)
    return _IN_ANY_CASE.sub(_masked, data).decode() if _IN_ANY_CASE.search(data) else text


def _masked(match: Match) -> bytes:
    key = match[match.lastindex]
    return match[0] if key.startswith(b"asia") else match[0].removesuffix(key) + MASK


class OwnSecrets:
    """Finds the gateway's secrets in any case: as written, escaped, in hex or inside base64."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        forms = {name: sorted(spellings(value), key=len, reverse=True) for name, value in secrets.items()}
        groups = [f"({'|'.join(literal(form.decode()) for form in each)})" for each in forms.values()]
        self._names = list(forms)
        self._pattern = over_bytes("(?i)" + any_of(groups)) if groups else None
        self.longest = max((len(each[0]) for each in forms.values()), default=0)

    def names_in(self, data: bytes) -> Iterator[str]:
        for match in self._pattern.finditer(data) if self._pattern else ():
            yield self._names[match.lastindex - 1]

    def redact(self, text: str) -> str:
        """Mask these, and well-known keys too."""
        if self._pattern and self._pattern.search(data := utf8(text)):
            text = self._pattern.sub(MASK, data).decode()
        return mask_keys(text)
