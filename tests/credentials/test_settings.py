from datetime import datetime

import botocore.auth
import pytest
from botocore.awsrequest import AWSRequest
from botocore.credentials import ReadOnlyCredentials
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.credentials import sources
from proxy_addons.credentials.aws import sign
from proxy_addons.decision.signatures import signature_of
from proxy_addons.formats.aws_chunked import Unframer
from proxy_addons.model.request import Bytes, Headers, Request
from proxy_addons.model.target import Target
from proxy_addons.policy import PolicyError, load_policy
from proxy_addons.policy.secrets import Source, placeholder_variables
from proxy_addons.runtime.config import Config, secret_sources
from tests.asking import ask, judge


@pytest.fixture
def policy(tmp_path):
    def load(*secrets, more=""):
        lines = "".join(f"  - {{name: s{n}, hosts: a.com, {keys}}}\n" for n, keys in enumerate(secrets))
        (tmp_path / "policy.yaml").write_text(f"version: 1\n{more}\nsecrets:\n{lines}")
        return load_policy(tmp_path / "policy.yaml")

    return load


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("env: A, command: b", "give one of env, file, command, aws, oauth, github_app"),
        ("command: cat key | head", "no shell runs this command"),
        ("command: x, refresh: 0", "greater than 0"),
        ("env: A, refresh: 1m", "refresh applies only"),
        ("env: A, path: /bot/*", "with {secret} in it once"),
        ("aws: {access_key_env: A}", "give both"),
        ("aws: {}, query: key", "only signs"),
        ("aws: {access_key_env: UNSET_A, secret_key_env: B}", "UNSET_A is not set"),
        ("oauth: {token_url: 'http://a.com', client_id: a, client_secret: {env: A}}", "https://"),
        ("oauth: {token_url: 'https://a.com', client_id: a}", "give a client_secret"),
        ("oauth: {token_url: 'https://a.com', client_id: a, client_secret: pasted-value}", "client_secret"),
        ("github_app: {app_id: 1, installation_id: 2, private_key: {file: none.pem}}", "can't be read"),
    ],
)
def test_a_mistake_is_named_at_the_start(policy, keys, problem):
    with pytest.raises(PolicyError, match=problem) as raised:
        Config(policy(keys))
    assert "pasted-value" not in str(raised.value)


def test_each_secret_s_variables(policy):
    secrets = [
        "env: A",
        "env: A",
        "aws: {}",
        "file: f, variables: B",
        "env: C, variables: []",
        "env: D, agents: x",
    ]
    loaded = policy(*secrets, more="agents: [{name: x, addresses: 10.0.0.1}]")
    assert placeholder_variables(loaded.secrets, "y") == {
        "A": "holdgate-secret-s0",
        "AWS_ACCESS_KEY_ID": "holdgate-secret-s2",
        "AWS_SECRET_ACCESS_KEY": "holdgate-secret-s2",
        "B": "holdgate-secret-s3",
    }


def test_a_sandbox_is_told_to_hide_all_that_a_value_comes_from(policy, tmp_path):
    (tmp_path / "get.sh").touch()
    (tmp_path / ".aws").mkdir()
    oauth = (
        "oauth: {token_url: 'https://a.com', client_id: a, client_secret: {env: A}, refresh_token: {file: r}}"
    )
    variables, files = secret_sources(
        policy(oauth, "command: /bin/sh ./get.sh", "command: op read x", "aws: {}")
    )
    assert {"A", "OP_SERVICE_ACCOUNT_TOKEN", "AWS_SESSION_TOKEN"} <= set(variables)
    assert set(files) == {tmp_path / name for name in ("r", "get.sh", ".aws")}


@pytest.mark.parametrize(
    ("command", "problem"),
    [("no-such-program", "FileNotFound"), ("true", "empty"), ("seq 99", "one line"), ("sleep 60", "finish")],
)
def test_a_command_that_gives_no_value(command, problem, monkeypatch):
    monkeypatch.setattr(sources, "PATIENCE", 0.1 if "sleep" in command else 30)
    with pytest.raises(sources.Unavailable, match=problem):
        sources.read_line(Source(command=command))


@pytest.mark.parametrize(
    ("signer", "service", "resource"),
    [
        (
            botocore.auth.SigV4Auth,
            "lambda",
            "/functions/arn%3Aaws%3Alambda%3Af/invocations?Qualifier=%24LATEST",
        ),
        (botocore.auth.SigV4Auth, "execute-api", "/a//b/?z=1&a=&a=%20"),
        (botocore.auth.S3SigV4Auth, "s3", "/a//b%20c%2B?acl&versionId=a%2Fb"),
    ],
)
def test_the_signature_is_the_one_that_a_client_with_the_keys_would_make(
    signer, service, resource, monkeypatch
):
    monkeypatch.setattr(botocore.auth, "get_current_datetime", lambda: datetime(2030, 1, 1))
    real, origin = ReadOnlyCredentials("id", "key", "token"), "https://a.amazonaws.com:8443"

    def signed_with(keys):
        request = AWSRequest(
            "POST", origin + resource, {"Content-Type": "a/b", "X-Amz-Meta-A": "a  b"}, b"body"
        )
        signer(keys, service, "eu-west-1").add_auth(request)
        return Headers(request.headers.items())

    headers = signed_with(ReadOnlyCredentials("holdgate-secret-aws", "x", None))
    request = Request("POST", Target.parse(origin).at(resource), headers, Bytes(b"body"))
    sent = sign(signature_of(headers), real, request)
    assert sent.headers.get("authorization") == signed_with(real).get("authorization")


@pytest.mark.parametrize("replayable", [True, False])
def test_a_signature_does_not_overrule_a_rule_that_leaves_the_sending_to_the_retry(replayable):
    signed = "Credential=holdgate-secret-aws/20300101/r/sqs/aws4_request, SignedHeaders=host, Signature=0"
    request = ask(
        "POST sqs.r.amazonaws.com/",
        "Action=SendMessage",
        None,
        {"Authorization": f"AWS4-HMAC-SHA256 {signed}"},
    )
    policy = f"""
secrets: [{{name: aws, aws: {{}}, hosts: "*.amazonaws.com"}}]
rules: [{{name: queue, host: sqs.r.amazonaws.com, action: hold, replayable: {replayable}}}]
"""
    assert judge(policy).decide(request).operation.replayable == replayable


@given(st.lists(st.binary(min_size=1), max_size=4), st.integers(1, 20), st.data())
def test_a_streamed_upload_is_read_however_it_arrives_and_never_when_cut(pieces, step, data):
    body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n"
    whole = body + b"x-amz-checksum-crc32:AAAA==\r\n\r\n"
    unframer = Unframer(whole[start : start + step] for start in range(0, len(whole), step))
    assert b"".join(unframer.data()) == b"".join(pieces)
    assert unframer.checksums == [("x-amz-checksum-crc32", "AAAA==")]
    for broken in (body[: data.draw(st.integers(0, len(body) - 1))], body + b"x-amz-acl:public-read\r\n\r\n"):
        with pytest.raises(ValueError):
            list(Unframer([broken]).data())
