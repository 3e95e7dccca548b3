import base64
import gzip
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.screens.keys import OwnSecrets, key_of, keys_in, mask_keys
from proxy_addons.screens.leaks import LeakScreen
from tests.screens.samples import AWS_KEY, CARD, GITHUB_TOKEN, OWN_SECRET, policy

OTHER = "https://www.other.com/"
KEYS = {
    AWS_KEY: "an AWS access key",
    "aws_secret_access_key = " + "aB3/" * 10: "an AWS secret key",
    GITHUB_TOKEN: "a GitHub token",
    "github_pat_" + "aB3_" * 20: "a GitHub token",
    "glpat-" + "aB3x" * 5: "a GitLab token",
    "sk-ant-api03-" + "aB3-" * 20: "an Anthropic key",
    "sk-proj-" + "aB3_" * 20: "an OpenAI key",
    "sk-" + "aB3x" * 5 + "T3Blbk" + "FJ" + "aB3x" * 5: "an OpenAI key",
    "hf_" + "aB" * 17: "a Hugging Face token",
    "sk_live_" + "aB3x" * 6: "a Stripe key",
    "xoxb-" + "1234567890-" * 2 + "aB3x" * 6: "a Slack token",
    "AIzaSy" + "aB3" * 11: "a Google credential",
    "npm_" + "aB3x" * 9: "an npm token",
    "pypi-Ag" + "aB3x" * 20: "a PyPI token",
    "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + "aB3x" * 16: "a private key",
    "ghs_1234567_" + ".".join(["eyJhbGciOiJFUzI1NiJ9", "aB3-" * 30, "aB3_" * 20]): "a GitHub token",
    "glcbt-64_" + "aB3x" * 5: "a GitLab token",
    "glpat-" + "aB3x" * 8 + ".01.1a0b3x9z8": "a GitLab token",
    "ABSK"
    + base64.b64encode(b"BedrockAPIKey-a1b2-at-210987654321:" + b"aB3x" * 15).decode(): "a Bedrock key",
    "hvs." + "aB3x" * 24: "a Vault token",
    "HRKU-AA" + "aB" * 29: "a Heroku token",
    "fm2_" + "aB3/" * 40: "a Fly.io token",
    "rubygems_" + "a1b2" * 12: "a RubyGems key",
    "lin_api_" + "aB3x" * 10: "a Linear key",
    "ntn_31415926535" + "aB3xy" * 7: "a Notion token",
    "hooks.slack.com/services/T0A1B2C3/B0D4E5F6/" + "aB3x" * 6: "a Slack webhook",
    "postgresql://app:" + "aB3x" * 3 + "@db.shop.com": "a database URL with a password",
    "mongodb+srv://app:" + "aB3x" * 3 + "@c0.ab1cd.mongodb.net": "a database URL with a password",
}
FIREBASE_KEY = "AIzaSy" + "aB3" * 11
GITLAB_TOKEN, MODEL_KEY = "glpat-" + "aB3x" * 5, "sk-ant-api03-" + "aB3-" * 20


class Chunks:
    def __init__(self, *pieces):
        self.size, self.chunks = sum(map(len, pieces)), lambda: iter(pieces)


def check(url=OTHER, headers=None, body=b"", inference=False, **leaks):
    secrets = [{"name": "shop", "env": "SHOP_KEY", "hosts": "api.shop.com"}]
    rules = [{"name": "ours", "host": ["git.shop.com", "llm.shop.com", "*.pages.com"], "action": "allow"}]
    screen = LeakScreen(
        policy(secrets=secrets, rules=rules, screens={"leaks": leaks}), OwnSecrets({"shop": OWN_SECRET})
    )
    body = Bytes(body) if isinstance(body, bytes) else body
    request = Request("POST", Target.parse(url), Headers(list((headers or {}).items())), body)
    return screen.check(request, inference)


@pytest.mark.parametrize(("key", "name"), KEYS.items(), ids=KEYS.values())
def test_a_key_is_named_and_masked(key, name):
    assert [found.name for found in keys_in(f'{{"note": "use {key}"}}'.encode())] == [name]
    assert mask_keys(f"use {key}, please") == "use [secret], please"
    assert check(f"{OTHER}?k={quote(key)}").reason == "secret"
    assert key_of(key).name == name and key_of(f"use {key}") is None


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
@pytest.mark.parametrize("before", ["", "A=", "AB=", "# " * 24 + "KEY="])
def test_a_key_is_found_under_base64(encode, before):
    for key, name in KEYS.items():
        body = json.dumps({"content": "path/" + encode(f"{before}{key}\n".encode()).decode()})
        assert name in check(body=body.encode()).message


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
        "glpat-" + "X" * 20,
        "sk-ant-api03-" + "your-api-key-goes-here",
        "xoxb-" + "0000000000-" * 2 + "x" * 24,
        "hooks.slack.com/services/T00000000/B00000000/" + "X" * 24,
        "postgres://app:aB3xaB3x@localhost/app postgres://app:aB3xaB3x@db/app redis://:aB3xaB3x@127.0.0.1",
        "mysql://app:${DB_PASS}@db.shop.com mysql://user:password@db.shop.com mysql://a:aB3xaB3x@db.example.com",
        f'{{apiKey: "{FIREBASE_KEY}", authDomain: "shop.firebaseapp.com"}}',
        f"NEXT_PUBLIC_FIREBASE_API_KEY={FIREBASE_KEY}",
        f'"api_key": [{{"current_key": "{FIREBASE_KEY}"}}]',
    ],
)
def test_placeholders_and_public_keys_pass(text):
    assert check(body=text.encode()).allowed


@pytest.mark.parametrize(
    "text",
    [
        GITHUB_TOKEN + "x" * 100,
        f"ghp_{'x' * 36} {GITHUB_TOKEN}",
        f"AUTH=shop.firebaseapp.com\nGEMINI_API_KEY={FIREBASE_KEY}",
        f'new GoogleGenAI({{apiKey: "{FIREBASE_KEY}"}})',
    ],
)
def test_a_real_key_beside_them_does_not(text):
    assert check(body=text.encode()).reason == "secret"


@pytest.mark.parametrize(
    ("url", "token", "signs_in"),
    [
        ("git.shop.com/api/v4/projects", GITLAB_TOKEN, True),
        ("git.shop.com/a/b.git/info/refs", GITLAB_TOKEN, True),
        ("git.shop.com/api/v3/user", GITHUB_TOKEN, True),
        ("llm.shop.com/v1/models", MODEL_KEY, True),
        ("git.shop.com/paste", GITLAB_TOKEN, False),
        ("git.shop.com/api/v4/projects", AWS_KEY, False),
        ("git.other.com/api/v4/projects", GITLAB_TOKEN, False),
        ("anyone.pages.com/api/v4/projects", GITLAB_TOKEN, False),
    ],
)
def test_a_token_signs_in_to_a_self_hosted_product_that_the_policy_names(url, token, signs_in):
    assert check(f"https://{url}", {"Authorization": f"Bearer {token}"}).allowed == signs_in
    assert not check(f"https://{url}", body=token.encode()).allowed


@pytest.mark.parametrize("secret", [GITHUB_TOKEN, OWN_SECRET])
@pytest.mark.parametrize(
    "place",
    [
        lambda it: {"url": OTHER + quote(it)},
        lambda it: {"url": OTHER + "?q=" + "".join(f"%{byte:02x}" for byte in it.encode())},
        lambda it: {"headers": {"X-Note": it}},
        lambda it: {"headers": {"Authorization": "Basic " + base64.b64encode(f"me:{it}".encode()).decode()}},
        lambda it: {"body": f'{{"note": "one\\n{it}"}}'.encode()},
        lambda it: {"body": b"\xff\0" + it.encode()},
        lambda it: {"body": gzip.compress(it.encode()), "headers": {"Content-Encoding": "gzip"}},
        lambda it: {
            "body": b"a=" + quote(it).replace("_", "%5F").encode(),
            "headers": {"Content-Type": "application/x-www-form-urlencoded"},
        },
    ],
)
def test_a_secret_is_refused_wherever_it_is_and_is_not_quoted(place, secret):
    verdict = check(**place(secret))
    assert (verdict.outcome, verdict.reason) == ("refused", "secret")
    assert secret[-8:] not in verdict.message


@pytest.mark.parametrize("label", [AWS_KEY, GITHUB_TOKEN, OWN_SECRET.encode().hex()])
def test_a_secret_in_a_host_name(label):
    assert check(f"https://{label}.other.com/").reason == "secret"


@given(st.binary(max_size=5), st.sampled_from([base64.b64encode, base64.urlsafe_b64encode, base64.b16encode]))
def test_the_gateway_s_secret_is_found_inside_an_encoding(before, encode):
    assert check(body=encode(before + OWN_SECRET.encode() + b"!"), inference=True).reason == "secret"


@given(st.sampled_from([GITHUB_TOKEN, OWN_SECRET]), st.integers(0, 50))
def test_a_secret_is_found_across_two_chunks(secret, cut):
    body = f"note: {secret} and more text".encode()
    assert check(body=Chunks(body[:cut], body[cut:])).reason == "secret"


@pytest.mark.parametrize(
    "ordinary",
    [
        {"url": f"https://b.s3.amazonaws.com/a?X-Amz-Credential={AWS_KEY}%2F20260101%2Fus-east-1%2Fs3"},
        {"url": f"https://b.s3.amazonaws.com/a?AWSAccessKeyId={AWS_KEY}&Signature=aB3x%2B&Expires=1"},
        {"url": "https://a.blob.core.windows.net/c/b?sv=2024-11-04&sig=" + "aB3x" * 11},
        {"url": "https://asiapacificconference.com/risk-" + "a1" * 24},
        {"headers": {"Authorization": f"AWS4-HMAC-SHA256 Credential={AWS_KEY}/20260101/us-east-1/s3"}},
        {"url": "https://api.github.com/user", "headers": {"Authorization": f"Bearer {GITHUB_TOKEN}"}},
        {"url": "https://api.deepseek.com/models", "headers": {"Authorization": "Bearer sk-" + "a1" * 16}},
        {"url": "https://api.shop.com/", "headers": {"X-Api-Key": OWN_SECRET}},
        {"body": b"AWS_ACCESS_KEY_ID=AKIA" + b"IOSFODNN7EXAMPLE"},
        {"body": b"-----BEGIN PUBLIC KEY-----\n" + b"aB3x" * 16},
        {"body": f"{GITHUB_TOKEN} {CARD}".encode(), "inference": True, "personal_data": "refuse"},
        {"body": GITHUB_TOKEN.encode(), "keys": "off"},
        {"body": GITHUB_TOKEN.encode(), "keys_to": "*.other.com"},
        {"body": CARD.encode()},
        {"body": CARD.encode(), "personal_data": "refuse", "personal_data_to": "www.other.com"},
    ],
)
def test_ordinary_work_passes(ordinary):
    assert check(**ordinary).allowed


@pytest.mark.parametrize(
    "leak",
    [
        {"url": "https://api.github.com/gists", "body": GITHUB_TOKEN.encode()},
        {"url": "https://github.com.other.com/", "headers": {"Authorization": f"Bearer {GITHUB_TOKEN}"}},
        {"body": OWN_SECRET.encode(), "keys": "off"},
        {"body": f"{CARD} {GITHUB_TOKEN}".encode(), "personal_data": "hold"},
        {"body": b"anything", "headers": {"Content-Encoding": "backwards"}},
        {"body": gzip.compress(bytes(1 << 20), mtime=0) * 40, "headers": {"Content-Encoding": "gzip"}},
    ],
)
def test_what_no_exception_covers(leak):
    verdict = check(**leak)
    assert (verdict.outcome, verdict.reason) == ("refused", "secret")
