"""The formats of well-known keys, and the hosts that each is a credential for.

Only formats with a prefix of their own are here: a guess from randomness would refuse hashes and signed URLs.
"""

from typing import NamedTuple


class Format(NamedTuple):
    name: str
    shapes: tuple[str, ...]
    """Patterns, each with one group around the part that is secret."""
    hosts: tuple[str, ...]
    """Where the vendor takes it, as a policy would write them."""
    self_hosted: str
    """A pattern for the paths of the product's API, if it can run on a customer's host."""


def _key(name: str, domains: str, *shapes: str, self_hosted: str = "") -> Format:
    hosts = tuple(prefix + domain for domain in domains.split() for prefix in ("", "*."))
    return Format(name, shapes, hosts, self_hosted)


_GIT = r"/info/(?:refs|lfs/)|/git-(?:upload|receive)-pack$|^/v2/"
_MODELS = r"/(?:models|messages|completions|responses|embeddings|moderations|files|batches|audio|images)\b"
_GITHUB = "github.com githubusercontent.com githubcopilot.com github.ai ghcr.io ghe.com"
_GOOGLE = "googleapis.com google.com youtube.com firebaseio.com firebaseapp.com gcr.io pkg.dev"
_AWS = "iam.amazonaws.com sts.amazonaws.com"
# By region, because anyone can have a host of their own under amazonaws.com.
_REGIONS = """us-east-1 us-east-2 us-west-1 us-west-2 us-gov-east-1 us-gov-west-1 ca-central-1 ca-west-1
    sa-east-1 eu-central-1 eu-central-2 eu-north-1 eu-south-1 eu-south-2 eu-west-1 eu-west-2 eu-west-3
    ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-south-2 ap-southeast-1 ap-southeast-2
    ap-southeast-3 ap-southeast-4 me-central-1 me-south-1 il-central-1 af-south-1"""
_BEDROCK = " ".join(
    f"bedrock.{region}.amazonaws.com bedrock-runtime.{region}.amazonaws.com bedrock-mantle.{region}.api.aws"
    for region in _REGIONS.split()
)
_DATABASES = "postgres|postgresql|mysql|mariadb|mssql|sqlserver|mongodb|rediss?|amqps?|clickhouse"

# fmt: off
DATABASE_URL = _key(
    "a database URL with a password", "",
    rf"(?:{_DATABASES})(?:\+\w+)?://[\w.%+-]*:([^\s@/\"'`]{{6,}})@[\w-]+(?:\.[\w-]+)+",
)
GOOGLE = _key(
    "a Google credential", _GOOGLE, r"AIzaSy([\w-]{33})", r"GOCSPX-([\w-]{28})", r"ya29\.([\w.-]{50,})",
    self_hosted=_MODELS,
)
FORMATS = (
    # Code and packages
    _key("a GitHub token", _GITHUB,
         r"ghs_\d+_(eyJ[\w-]+\.[\w-]+\.[\w-]+)", r"gh[pousr]_([A-Za-z0-9]{36,})", r"github_pat_(\w{50,})",
         self_hosted=rf"^/api/(?:v3|graphql|uploads)\b|{_GIT}"),
    _key("a GitLab token", "gitlab.com",
         r"gl(?:pat|dt|rtr?|ptt|cbt|oas|ft|imt|agent|soat|ffct|wt)-([\w-]{20,}(?:\.\w\w\.?\w{7,9}\b)?)",
         r"glcbt-(eyJ[\w-]+\.[\w-]+\.[\w-]+)", r"GR1348941([\w-]{20})",
         self_hosted=rf"/api/(?:v4|graphql)\b|/jwt/auth$|{_GIT}"),
    _key("an Atlassian token", "atlassian.com atlassian.net bitbucket.org", r"AT[AC]TT3([\w=-]{150,})"),
    _key("a Sourcegraph token", "sourcegraph.com", r"sgp_(?:[0-9a-f]{16}_|local_)?([0-9a-f]{40})",
         self_hosted=r"^/\.api/"),
    _key("an npm token", "npmjs.org npmjs.com yarnpkg.com", r"npm_([A-Za-z0-9]{36})\b"),
    _key("a PyPI token", "pypi.org", r"pypi-Ag([\w-]{50,})"),
    _key("a RubyGems key", "rubygems.org", r"rubygems_([0-9a-f]{48})"),
    _key("a Clojars token", "clojars.org", r"CLOJARS_([0-9a-f]{60})"),
    _key("a Docker Hub token", "docker.io docker.com", r"dckr_[op]at_([\w-]{27,})"),
    _key("an Artifactory token", "jfrog.io", r"AKCp([A-Za-z0-9]{69})\b", r"cmVmdGtuOjAx([A-Za-z0-9]{52})\b",
         self_hosted=r"^/(?:artifactory|access|v2)/"),
    # Models
    _key("an Anthropic key", "anthropic.com claude.ai claude.com", r"sk-ant-[a-z]+\d\d-([\w-]{20,})",
         self_hosted=_MODELS),
    _key("an OpenAI key", "openai.com chatgpt.com", r"sk-(?:proj|svcacct|admin)-([\w-]{20,})",
         r"sk-(\w{20}T3BlbkFJ\w{20})",
         self_hosted=_MODELS),
    _key("an OpenRouter key", "openrouter.ai", r"sk-or-v1-([0-9a-f]{64})", self_hosted=_MODELS),
    _key("a Groq key", "groq.com", r"gsk_([A-Za-z0-9]{52})\b", self_hosted=_MODELS),
    _key("an xAI key", "x.ai", r"xai-([A-Za-z0-9]{80})\b", self_hosted=_MODELS),
    _key("a Perplexity key", "perplexity.ai", r"pplx-([A-Za-z0-9]{48})\b", self_hosted=_MODELS),
    _key("a Replicate token", "replicate.com", r"r8_([A-Za-z0-9]{37})\b"),
    _key("a Hugging Face token", "huggingface.co hf.co hf.space huggingface.cloud",
         r"(?:hf|api_org)_([A-Za-z]{34})\b", self_hosted=_MODELS),
    _key("a LangSmith key", "langchain.com", r"lsv2_(?:pt|sk)_([0-9a-f]{32}_[0-9a-f]{10})",
         self_hosted=r"^/api/"),
    _key("a Bedrock key", _BEDROCK, r"ABSKQmVkcm9ja0FQSUtleS([A-Za-z0-9+/]{60,}=*)",
         r"bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t([A-Za-z0-9+/]{20,}=*)", self_hosted=_MODELS),
    # Clouds and hosting
    _key("an AWS access key", _AWS, r"AKIA([A-Z0-9]{16})\b", r"(?-i:ASIA)([A-Z0-9]{16})\b"),
    _key("an AWS secret key", "",
         r"(?i:(?:aws_?)?secret_?access_?key)[\\\"' ]*[=:][\\\"' ]*([A-Za-z0-9/+]{40})"),
    GOOGLE,
    _key("an Azure storage key", "", r"AccountKey=([A-Za-z0-9+/]{86})=="),
    _key("an Entra client secret", "microsoftonline.com", r"[\w~.]{3}[78]Q~([\w~.-]{31,34})"),
    _key("a DigitalOcean token", "digitalocean.com", r"do[opr]_v1_([0-9a-f]{64})"),
    _key("a Cloudflare origin key", "cloudflare.com", r"v1\.0-([0-9a-f]{24}-[0-9a-f]{146})"),
    _key("a Heroku token", "heroku.com", r"HRKU-([\w-]{60}|[0-9a-f-]{36})"),
    _key("a Fly.io token", "fly.io machines.dev", r"fo1_([\w-]{43})",
         r"fm(?:1[ar]|2)_([A-Za-z0-9+/]{100,}=*)"),
    _key("a Netlify token", "netlify.com", r"nf[pcoub]_([A-Za-z0-9]{36})\b"),
    _key("a Supabase key", "supabase.com supabase.co", r"sbp_([0-9a-f]{40})", r"sb_secret_([\w-]{31})"),
    _key("a PlanetScale credential", "planetscale.com psdb.cloud", r"pscale_(?:tkn|oauth|pw)_([\w=.-]{32,})"),
    _key("a Databricks token", "databricks.com azuredatabricks.net", r"dapi([0-9a-f]{32})\b"),
    _key("an OpenShift token", "openshiftapps.com", r"sha256~([\w-]{43})", self_hosted=r"^/apis?/"),
    _key("a Terraform token", "terraform.io", r"[A-Za-z0-9]{14}\.atlasv1\.([\w=-]{60,})",
         self_hosted=r"^/api/"),
    _key("a Pulumi token", "pulumi.com", r"pul-([0-9a-f]{40})", self_hosted=r"^/api/"),
    _key("a Tailscale key", "tailscale.com", r"tskey-[a-z]+-([A-Za-z0-9]{8,}-[A-Za-z0-9]{20,})"),
    # Stores of secrets
    _key("a Vault token", "hashicorp.cloud", r"hv[sbr]\.([\w-]{90,}|[A-Za-z0-9]{24}\b)",
         self_hosted=r"^/v1/"),
    _key("a 1Password token", "1password.com 1password.eu 1password.ca", r"ops_(eyJ[\w+/-]{250,}=*)"),
    _key("a Doppler token", "doppler.com", r"dp\.(?:pt|ct|sa|st(?:\.[\w-]+)?)\.([A-Za-z0-9]{40,44})\b"),
    # Monitoring
    _key("a Grafana token", "grafana.com grafana.net", r"glsa_([A-Za-z0-9]{32}_[0-9a-f]{8})",
         r"glc_([A-Za-z0-9+/]{32,}=*)", self_hosted=r"/apis?/"),
    _key("a Sentry token", "sentry.io", r"sntry[ua]_([0-9a-f]{64})", r"sntrys_(eyJ[\w+/=]{60,})",
         self_hosted=r"^/api/0/"),
    _key("a New Relic key", "newrelic.com", r"NRAK-([A-Z0-9]{27})\b"),
    _key("a Dynatrace token", "dynatrace.com", r"dt0[cs]\d\d\.[A-Za-z0-9]{8,24}\.([A-Za-z0-9]{64})",
         self_hosted=r"/api/v\d/"),
    # Messages and work
    _key("a Slack token", "slack.com", r"xox[abeoprs]-(\d+-[A-Za-z0-9-]{10,})",
         r"xapp-\d-([A-Za-z0-9-]{20,})"),
    _key("a Slack webhook", "hooks.slack.com",
         r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w+/){2,3}([A-Za-z0-9]{20,})"),
    _key("a Discord webhook", "discord.com discordapp.com",
         r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})"),
    _key("a Teams webhook", "webhook.office.com",
         r"webhook\.office\.com/webhookb2/[0-9a-f@-]+/IncomingWebhook/([0-9a-f]{32})"),
    _key("a SendGrid key", "sendgrid.com sendgrid.net", r"SG\.([\w-]{22}\.[\w-]{43})"),
    _key("a Brevo key", "brevo.com sendinblue.com", r"xkeysib-([0-9a-f]{64}-[A-Za-z0-9]{16})"),
    _key("a Linear key", "linear.app", r"lin_(?:api|oauth)_([A-Za-z0-9]{40,})"),
    _key("a Notion token", "notion.com notion.so", r"ntn_(\d{11}[A-Za-z0-9]{35})"),
    _key("an Airtable token", "airtable.com", r"pat[A-Za-z0-9]{14}\.([0-9a-f]{64})"),
    _key("a Figma token", "figma.com", r"figd_([\w-]{40,})"),
    _key("a Postman key", "getpostman.com postman.com", r"PMAK-([0-9a-f]{24}-[0-9a-f]{34})"),
    # Money
    _key("a Stripe key", "stripe.com", r"[sr]k_live_([A-Za-z0-9]{20,})"),
    _key("a Square token", "squareup.com", r"sq0(?:atp|csp)-([\w-]{22,})"),
    _key("a Shopify token", "myshopify.com shopify.com", r"shp(?:at|ca|pa|ss)_([0-9a-f]{32})"),
    # No service takes these
    DATABASE_URL,
    _key("a private key", "", r"AGE-SECRET-KEY-1([A-Z0-9]{58})",
         r"-----BEGIN[A-Z +]* PRIVATE[ +]KEY(?:[ +]BLOCK)?-----(?:\\+[rn]|\s|[A-Z][\w-]+: [^\n\\]*)*"
         r"([A-Za-z0-9+/]{20}(?:[A-Za-z0-9+/=\r\n]|\\+[rn/])*)"),
)
# fmt: on
