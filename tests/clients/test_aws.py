import gzip
import io
import random

import boto3
import pytest
from botocore.exceptions import ClientError
from moto.moto_server.werkzeug_app import create_backend_app
from moto.s3.models import s3_backends

from tests.clients.conftest import HELD
from tests.clients.servers import wsgi

ACCOUNT = "123456789012"


def client(service):
    keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
    return boto3.client(service, region_name="eu-west-1", **keys)


@pytest.fixture
def s3(in_process, lab):
    backend = s3_backends[ACCOUNT]["aws"]
    backend.reset()
    backend.create_bucket("reports", "eu-west-1")
    backend.put_object("reports", "old.txt", b"old")
    lab.routes["reports.s3.eu-west-1.amazonaws.com"] = wsgi(create_backend_app("s3"))
    return client("s3")


def read(s3, key):
    return s3.get_object(Bucket="reports", Key=key)["Body"].read()


def test_an_upload_is_held_and_approval_lets_one_retry_through(in_process, s3, lab):
    assert read(s3, "old.txt") == b"old"
    assert [entry["Key"] for entry in s3.list_objects_v2(Bucket="reports")["Contents"]] == ["old.txt"]
    with pytest.raises(ClientError, match=HELD):
        s3.put_object(Bucket="reports", Key="new.txt", Body=b"new")
    assert in_process.approve("approved") == "upload to s3://reports/new.txt"
    assert not lab.writes

    with pytest.raises(ClientError, match=HELD):
        s3.put_object(Bucket="reports", Key="other.txt", Body=b"new")
    s3.put_object(Bucket="reports", Key="new.txt", Body=b"new")
    with pytest.raises(ClientError, match=HELD):
        s3.put_object(Bucket="reports", Key="new.txt", Body=b"newer")
    assert read(s3, "new.txt") == b"new"
    assert len(lab.writes) == 1


def test_one_approval_covers_one_multipart_upload(in_process, s3, lab):
    data = gzip.compress(random.Random(1).randbytes(17 << 20), 0)  # no part of it can be opened by itself
    with pytest.raises(ClientError, match=HELD):
        s3.upload_fileobj(io.BytesIO(data), "reports", "large.bin")
    in_process.approve("approved")
    assert not lab.writes

    s3.upload_fileobj(io.BytesIO(data), "reports", "large.bin")
    with pytest.raises(ClientError, match=HELD):
        s3.upload_fileobj(io.BytesIO(data), "reports", "large.bin")
    assert read(s3, "large.bin") == data
    assert [seen.method for seen in lab.writes] == ["POST", "PUT", "PUT", "PUT", "POST"]


def test_under_a_rule_an_archive_in_parts_takes_one_approval(gateway, lab):
    gate = gateway(rules=[{"name": "uploads", "operation": "s3.upload", "action": "allow"}])
    first = gzip.compress(random.Random(1).randbytes(9000))[:5000]

    def put(upload):
        url = f"https://reports.s3.amazonaws.com/a.gz?partNumber=1&uploadId={upload}"
        return client.put(url, content=first)

    with gate.client() as client:
        held = put("one")
        assert held.status_code == 428 and not lab.writes
        gate.approve(held.headers["holdgate-hold"])
        assert put("two").status_code == 200
    assert [seen.body for seen in lab.writes] == [first]


@pytest.mark.parametrize(
    ("service", "listing", "creating", "arguments", "action"),
    [
        ("sqs", "list_queues", "create_queue", {"QueueName": "jobs"}, "CreateQueue"),
        ("sns", "list_topics", "create_topic", {"Name": "jobs"}, "CreateTopic"),
    ],
    ids=["json", "query"],
)
def test_calls_are_told_apart_by_action(in_process, lab, service, listing, creating, arguments, action):
    host = f"{service}.eu-west-1.amazonaws.com"
    lab.routes[host] = wsgi(create_backend_app(service))
    api = client(service)
    with pytest.raises(ClientError, match=HELD):
        getattr(api, creating)(**arguments)
    assert "jobs" not in str(getattr(api, listing)())
    assert in_process.approve("approved") == f"{action} on {host}/"
    getattr(api, creating)(**arguments)
    assert "jobs" in str(getattr(api, listing)())
    assert sum(b"jobs" in seen.body for seen in lab.seen) == 1


def test_mail_is_counted_and_its_approval_does_not_cover_more_recipients(in_process, lab):
    lab.routes["email.eu-west-1.amazonaws.com"] = lambda visit: visit.reply(200, b"<a><SendEmailResult/></a>")
    ses, message = client("ses"), {"Subject": {"Data": "Hello"}, "Body": {"Text": {"Data": "Hello"}}}

    def send(copies):
        people = {"ToAddresses": ["a@example.com"], "BccAddresses": ["b@example.com"] * copies}
        ses.send_email(Source="me@example.com", Destination=people, Message=message)

    with pytest.raises(ClientError, match=HELD):
        send(2)
    assert in_process.approve("approved") == "mail to 3 recipients"
    with pytest.raises(ClientError, match="mail to 41 recipients"):
        send(40)
    send(2)
    assert len(lab.seen) == 1


def test_a_stored_secret_waits_for_a_person_and_a_model_call_does_not(in_process, lab):
    lab.routes["secretsmanager.eu-west-1.amazonaws.com"] = lambda it: it.reply(200, b'{"SecretString": "s3"}')
    secrets = client("secretsmanager")
    secrets.list_secrets()
    client("bedrock-runtime").invoke_model(modelId="m", body=b'{"inputText": "Hello"}')
    with pytest.raises(ClientError, match=HELD):
        secrets.get_secret_value(SecretId="db")
    assert len(lab.seen) == 2
    assert in_process.approve("approved").endswith(
        "GetSecretValue on secretsmanager.eu-west-1.amazonaws.com db"
    )
    with pytest.raises(ClientError, match=HELD):
        secrets.get_secret_value(SecretId="other")
    assert secrets.get_secret_value(SecretId="db")["SecretString"] == "s3"
    with pytest.raises(ClientError, match=HELD):
        secrets.get_secret_value(SecretId="db")
    assert len(lab.seen) == 3
