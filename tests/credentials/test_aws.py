"""Real clients, against servers that check signatures: MinIO for S3, and moto for the rest."""

import gzip
import hashlib
import http.client
import io
import json
import os
import random
import subprocess
from contextlib import suppress

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError
from moto.core import enable_iam_authentication
from moto.iam.models import iam_backends
from moto.moto_server.werkzeug_app import create_backend_app

from tests.clients.conftest import HELD, Agent
from tests.clients.servers import reply_json, wsgi
from tests.deploy.programs import program, running
from tests.lab.gateway import HOLDGATE
from tests.lab.namespace import require
from tests.lab.network import until

REGION, PORT, PLACEHOLDER = "eu-west-1", 9900, "holdgate-secret-aws"
S3 = f"s3.{REGION}.amazonaws.com"
KEY_ID, KEY = "labaccessid", "lab/signing+key-77d0c2"
FROM_VARIABLES = {"access_key_env": "LAB_ID", "secret_key_env": "LAB_KEY"}
UPLOADS = {"name": "uploads", "host": f"*.{S3}", "path": "/open/*", "action": "allow"}
ONCE = Config(retries={"total_max_attempts": 1})


def to_minio(visit):
    server = http.client.HTTPConnection("127.0.0.1", PORT)
    server.putrequest(visit.command, visit.path, skip_host=True, skip_accept_encoding=True)
    for name, value in visit.headers.items():
        server.putheader(name, value.encode("latin-1"))
    server.endheaders(visit.body)
    with server.getresponse() as answer:
        visit.send_response_only(answer.status)
        body = answer.read()
        for name, value in ({"Content-Length": len(body)} | dict(answer.getheaders())).items():
            if name != "Transfer-Encoding":
                visit.send_header(name, value)
    visit.end_headers()
    visit.wfile.write(body)
    server.close()


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    """A client that has the real keys, and goes round the gateway."""
    folder = tmp_path_factory.mktemp("minio")
    settings = {"ROOT_USER": KEY_ID, "ROOT_PASSWORD": KEY, "DOMAIN": S3, "SITE_REGION": REGION}
    settings |= {"UPDATE": "off", "BROWSER": "off", "CI_CD": "on"}
    env = {"HOME": str(folder), "PATH": os.environ["PATH"]} | {f"MINIO_{k}": v for k, v in settings.items()}
    direct = boto3.Session(KEY_ID, KEY, region_name=REGION).client(
        "s3", endpoint_url=f"http://127.0.0.1:{PORT}", config=ONCE.merge(Config(proxies={}))
    )

    def made_bucket():
        with suppress(Exception):
            return direct.create_bucket(Bucket="reports")

    address = ["--address", f"127.0.0.1:{PORT}"]
    with running("minio", "server", folder / "data", *address, env=env, stdout=subprocess.DEVNULL):
        until(made_bucket, 90)
        yield direct


@pytest.fixture
def start(gateway, lab, tmp_path):
    def start(aws=FROM_VARIABLES, env=None, **policy):
        lab.routes[f"reports.{S3}"] = to_minio
        secret = {"name": "aws", "aws": aws, "hosts": "*.amazonaws.com"}
        env = env or {"LAB_ID": KEY_ID, "LAB_KEY": KEY}
        return gateway(env=env, **{"secrets": [secret], "rules": [UPLOADS]} | policy)

    return start


def client(gate, service, **settings):
    config = ONCE.merge(Config(proxies={"https": gate.proxy_url}, **settings))
    session = boto3.Session(PLACEHOLDER, PLACEHOLDER, region_name=REGION)
    return session.client(service, verify=str(gate.ca), config=config)


def curl(gate, url, service, *options):
    return gate.curl(url, "--aws-sigv4", f"aws:amz:{REGION}:{service}", f"-u{PLACEHOLDER}:x", *options)


def stored(minio, key):
    with suppress(minio.exceptions.NoSuchKey):
        return minio.get_object(Bucket="reports", Key=key)["Body"].read()


def approve_the_draft(gate):
    [draft] = [it for it in json.loads(gate.cli("holds", "--json").stdout) if it["state"] == "held"]
    gate.approve(draft["id"])


def test_boto3_works_with_no_key(start, minio, lab):
    gate = start()
    s3, zipped = client(gate, "s3"), gzip.compress(b"text" * 100)
    for key in ("open/plain", "open/a b+c%20=&é/~(1).txt"):
        s3.put_object(Bucket="reports", Key=key, Body=key.encode(), Metadata={"note": "two  spaces"})
        assert stored(minio, key) == s3.get_object(Bucket="reports", Key=key)["Body"].read() == key.encode()
        assert s3.list_objects_v2(Bucket="reports", Prefix=key)["KeyCount"] == 1
        assert s3.get_object(Bucket="reports", Key=key, Range="bytes=1-3")["Body"].read() == b"pen"
    assert "x-amz-checksum-crc32" in lab.seen[0].headers

    s3.put_object(Bucket="reports", Key="open/zipped", Body=zipped, ContentEncoding="gzip")
    answer = s3.get_object(Bucket="reports", Key="open/zipped")
    assert (answer["ContentEncoding"], answer["Body"].read()) == ("gzip", zipped)
    assert curl(gate, f"https://reports.{S3}/?prefix=open/a+b&list-type=2", "s3").status == 200
    assert PLACEHOLDER not in str(lab.seen) and KEY not in str(lab.seen) + str(gate.log())

    with pytest.raises(ClientError, match="SignatureDoesNotMatch"):
        client(start(env={"LAB_ID": KEY_ID, "LAB_KEY": "another-key"}), "s3").get_object(
            Bucket="reports", Key="open/plain"
        )


def test_a_draft_is_sent_long_after_the_agent_s_signature_has_expired(start, minio, lab, monkeypatch):
    gate, data = start(), random.Random(1).randbytes(3 << 20)
    s3 = client(gate, "s3")
    with monkeypatch.context() as earlier, pytest.raises(ClientError, match=HELD):
        yesterday = boto3.session.botocore.auth.get_current_datetime().replace(year=2020)
        earlier.setattr("botocore.auth.get_current_datetime", lambda: yesterday)
        s3.put_object(Bucket="reports", Key="draft", Body=data)
    assert not lab.seen
    approve_the_draft(gate)
    assert until(lambda: stored(minio, "draft")) == data

    answer = s3.put_object(Bucket="reports", Key="draft", Body=data)
    assert answer["ETag"] == f'"{hashlib.md5(data).hexdigest()}"' and len(lab.writes) == 1


def test_the_aws_cli_uploads_in_parts_and_downloads_in_ranges(start, minio, lab, tmp_path):
    gate, data = start(), random.Random(2).randbytes(17 << 20)
    agent, aws = Agent(gate, tmp_path), program("aws")
    agent.env |= {"AWS_DEFAULT_REGION": REGION, "AWS_EC2_METADATA_DISABLED": "true"}
    (tmp_path / "large").write_bytes(data)
    agent.hold(aws, "s3", "cp", "large", "s3://reports/large")
    agent.approve("approved")
    assert not lab.writes

    agent.run(aws, "s3", "cp", "large", "s3://reports/large")
    agent.run(aws, "s3", "cp", "s3://reports/large", "copy")
    assert stored(minio, "large") == data == (tmp_path / "copy").read_bytes()
    assert [seen.method for seen in lab.writes] == ["POST", "PUT", "PUT", "PUT", "POST"]


def test_signed_chunks_are_taken_apart_before_they_are_screened(start, minio, lab, tmp_path):
    gate = start()

    def upload(*pieces, length=None):
        signature = b";chunk-signature=" + b"0" * 64
        (tmp_path / "body").write_bytes(
            b"".join(b"%x%s\r\n%s\r\n" % (len(piece), signature, piece) for piece in (*pieces, b""))
        )
        headers = [
            "-Hx-amz-content-sha256: STREAMING-AWS4-HMAC-SHA256-PAYLOAD",
            "-HContent-Encoding: aws-chunked",
        ]
        headers += [f"-Hx-amz-decoded-content-length: {length or sum(map(len, pieces))}"]
        return curl(gate, f"https://reports.{S3}/open/chunks", "s3", "-T", tmp_path / "body", *headers)

    assert upload(b"one ", b"two").status == 200 and stored(minio, "open/chunks") == b"one two"
    assert upload(KEY[:9].encode(), KEY[9:].encode()).outcome == (403, "secret")
    assert upload(b"short", length=99).outcome == (403, "malformed")
    assert len(lab.seen) == 1


def test_what_can_t_be_signed_again_or_would_hand_out_keys_is_refused(start, lab):
    gate = start(unmatched_writes="hold")
    s3, sts, role = client(gate, "s3"), client(gate, "sts"), "arn:aws:iam::123456789012:role/admin"
    for call, why in [
        (lambda: sts.assume_role(RoleArn=role, RoleSessionName="me"), "new credentials"),
        (sts.get_session_token, "new credentials"),
        (client(gate, "iam").create_access_key, "new credentials"),
        (client(gate, "ecr").get_authorization_token, "new credentials"),
        (lambda: client(gate, "codeartifact").get_authorization_token(domain="shop"), "new credentials"),
        (lambda: s3.put_object(Bucket="reports", Key="open/a/../b", Body=b""), "part of a key"),
    ]:
        with pytest.raises(ClientError, match=why):
            call()
    for version in ("s3", "s3v4"):
        signer = client(gate, "s3", signature_version=version)
        url = signer.generate_presigned_url("get_object", {"Bucket": "reports", "Key": "a"})
        assert "presigned" in gate.curl(url).message
    for header in (f"AWS {PLACEHOLDER}:c2ln", f"AWS4-ECDSA-P256-SHA256 Credential={PLACEHOLDER}/2030/s3"):
        assert b"Version 4" in gate.curl(f"https://{S3}/", f"-HAuthorization: {header}").body
    events = "-Hx-amz-content-sha256: STREAMING-AWS4-HMAC-SHA256-EVENTS"
    assert b"of events" in curl(gate, "https://a.amazonaws.com/", "transcribe", "-dx", events).body
    assert curl(gate, "https://other.com/", "s3").outcome == (403, "secret")
    assert not lab.seen


def test_calls_are_signed_with_a_profile_s_keys(gateway, documented, lab, tmp_path):
    iam = iam_backends["123456789012"]["aws"]
    iam.reset()
    iam.create_user(REGION, "agent")
    everything = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    iam.put_user_policy("agent", "all", json.dumps(everything))
    key = iam.create_access_key("agent")
    for service in ("sqs", "sns"):
        lab.routes[f"{service}.{REGION}.amazonaws.com"] = wsgi(create_backend_app(service))

    def start(secret_key):
        keys = f"[agent]\naws_access_key_id={key.access_key_id}\naws_secret_access_key={secret_key}\n"
        (tmp_path / ".aws").mkdir(exist_ok=True)
        (tmp_path / ".aws/credentials").write_text(keys)
        return gateway(secrets=[documented("AWS")])

    with enable_iam_authentication():
        gate = start(key.secret_access_key)
        with pytest.raises(ClientError, match=HELD):
            client(gate, "sqs").create_queue(QueueName="signed")
        approve_the_draft(gate)
        until(lambda: "signed" in str(client(gate, "sqs").list_queues()))
        assert "Topics" in client(gate, "sns").list_topics()
        with pytest.raises(ClientError, match="SignatureDoesNotMatch"):
            client(start("another-key"), "sns").list_topics()


def test_a_role_s_session_token_is_sent_and_does_not_come_back(start, lab):
    """The chain ends at the lab's own stand-in for a container's credential endpoint."""
    lab.private_allowed, token = True, "session-token-" + "t0k3n" * 100
    keys = {
        "AccessKeyId": KEY_ID,
        "SecretAccessKey": KEY,
        "Token": token,
        "Expiration": "2999-01-01T00:00:00Z",
    }
    lab.routes["/role"] = lambda visit: reply_json(visit, keys)
    gate = start(aws={}, env={"AWS_CONTAINER_CREDENTIALS_FULL_URI": "http://127.0.0.1/role"})
    for _ in range(2):
        reply = curl(gate, "https://lambda.amazonaws.com/echo", "lambda", "-HX-Amz-Security-Token: stale")
        assert lab.seen[-1].headers["x-amz-security-token"] == token
        assert reply.status == 200 and b"t0k3n" not in reply.body
    assert [seen.path for seen in lab.seen] == ["/role", "/echo", "/echo"]
    assert gate.curl(f"https://other.com/?q={token}").outcome == (403, "secret")


def test_with_no_keys_an_upload_s_approval_is_not_spent(start, minio, lab, tmp_path):
    (keys := tmp_path / "keys").write_text(
        f"[default]\naws_access_key_id={KEY_ID}\naws_secret_access_key={KEY}"
    )
    gate = start(aws={}, env={"AWS_SHARED_CREDENTIALS_FILE": str(keys)})
    s3, data = client(gate, "s3"), bytes(9 << 20)
    with pytest.raises(ClientError, match=HELD):
        s3.upload_fileobj(io.BytesIO(data), "reports", "later")
    approve_the_draft(gate)
    keys.rename(tmp_path / "away")
    gate.reload()
    with pytest.raises(ClientError, match="credential chain found no keys"):
        s3.upload_fileobj(io.BytesIO(data), "reports", "later")

    (tmp_path / "away").rename(keys)
    gate.reload()
    s3.upload_fileobj(io.BytesIO(data), "reports", "later")
    assert stored(minio, "later") == data


def test_a_sandboxed_agent_has_only_placeholders_and_they_work(start, minio, tmp_path):
    require("bwrap")
    minio.put_object(Bucket="reports", Key="shared", Body=b"the report")
    gate = start(aws={}, env={"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": KEY})
    (work := tmp_path / "work").mkdir()
    login = '-u "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"'
    script = f"env; curl -s --aws-sigv4 aws:amz:{REGION}:s3 {login} https://reports.{S3}/shared"
    command = [HOLDGATE, "run", "--", "sh", "-c", script]
    done = subprocess.run(command, env=gate.env, cwd=work, input="", capture_output=True, text=True)
    assert done.stdout.endswith("the report"), done.stderr
    assert KEY not in done.stdout and KEY_ID not in done.stdout
