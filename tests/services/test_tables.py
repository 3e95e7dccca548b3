"""Requests that are not what their method or their name suggests."""

import json

import pytest

from proxy_addons.services import git
from tests.asking import ask, judge, outcome, packets

GCP = "googleapis.com/v1/projects/p"
S3 = "reports.s3.eu-west-1.amazonaws.com"
CBOR = "POST monitoring.eu-west-1.amazonaws.com/service/Granite/operation"
SELF_HOSTED = """services:
  - {name: github, hosts: ghe.acme.com}
  - {name: gitlab, hosts: git.acme.com}
  - {name: kubernetes, hosts: [k8s.acme.com, 93.184.216.0/24]}
"""


def aws(api, call, **fields):
    headers = {"X-Amz-Target": f"V1.{call}"}
    return ask(
        f"POST {api}.eu-west-1.amazonaws.com/", json.dumps(fields), "application/x-amz-json-1.1", headers
    )


def grpc(api, method):
    return ask(f"POST {api}.googleapis.com/google.{api}.v1.Service/{method}", "\0" * 5, "application/grpc")


def label(value):
    return f"{value.method} {value.target.url[8:90]}" if hasattr(value, "target") else None


READS = [
    aws("ssm", "GetParameter", Name="a"),
    aws("ssm", "GetParameter", Name="a", WithDecryption=False),
    aws("secretsmanager-fips", "ListSecrets"),
    aws("logs", "StartQuery"),
    ask(f"{CBOR}/ListMetrics", b"\xa0", "application/cbor"),
    ask("POST securityhub.eu-west-1.amazonaws.com/findings", {}),
    ask("POST oidc.eu-west-1.amazonaws.com/token", {"grantType": "refresh_token"}),
    ask("GET portal.sso.eu-west-1.amazonaws.com/federation/credentials?role_name=r"),
    ask("POST sts.eu-west-1.amazonaws.com/", "Action=AssumeRole"),
    ask(f"POST firestore.{GCP}/databases/d/documents/a/1/b/2:runQuery", {}),
    ask(f"POST cloudresourcemanager.{GCP}:getIamPolicy", {}),
    ask(f"GET secretmanager.{GCP}/secrets/db/versions/1"),
    ask("GET www.googleapis.com/drive/v3/files/1"),
    grpc("pubsub", "ListTopics"),
    grpc("secretmanager", "GetSecret"),
    ask("POST api.anthropic.com/v1/oauth/token", {"grant_type": "refresh_token"}),
    ask("POST slack-gov.com/api/team.billableInfo"),
    ask("GET api.stripe.com/v1/issuing/cards/ic_1"),
    ask("GET api.telegram.org/bot1:a/getUpdates?offset=812"),
    ask("GET gitlab.com/api/v4/projects/a%2Fb/repository/files/vars%2Fvariables?ref=main"),
    ask("POST ghe.acme.com/api/graphql", {"query": "{ viewer { login } }"}),
    ask("POST ghe.acme.com/api/v3/repos/a/b/releases/generate-notes", {}),
    ask("POST git.acme.com/api/graphql", {"query": "{ currentUser { name } }"}),
    ask("GET k8s.acme.com/api/v1/namespaces/secrets/pods"),
    ask("POST k8s.acme.com/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", {}),
    ask("POST github.com/a/b/git-upload-pack", packets("ref-prefix refs/heads/Q&A\n", None), git.FETCH),
]
SECRETS = [
    aws("secretsmanager", "GetSecretValue", SecretId="db"),
    aws("secretsmanager-fips", "BatchGetSecretValue"),
    aws("ssm", "GetParametersByPath", Path="/", WithDecryption=True),
    aws("ssm", "GetParameter", Name="a", withdecryption="yes"),
    ask("GET apigateway.eu-west-1.amazonaws.com/apikeys?includeValues=true"),
    ask("GET sts.amazonaws.com/?Action=GetFederationToken"),
    ask(f"GET secretmanager.{GCP}/secrets/db/versions/latest:access"),
    ask(f"GET secretmanager.{GCP}/secrets/db/versions/latest%3Aaccess/"),
    ask(
        f"GET secretmanager.{GCP}/secrets/db/versions/1:access", headers={"Content-Type": "application/grpc"}
    ),
    ask(f"GET secretmanager.europe-west1.rep.{GCP}/locations/l/secrets/db/versions/1:access"),
    grpc("secretmanager", "AccessSecretVersion"),
    grpc("apikeys", "GetKeyString"),
    ask("GET any-cluster.example.com/api/v1/namespaces/web/secrets/db"),
    ask("GET k8s.acme.com/api/v1/secrets?watch=1"),
    ask("GET api.stripe.com/v1/issuing/cards/ic_1?expand[]=number"),
    ask("GET ghe.acme.com/api/v3/repos/a/b/secret-scanning/alerts"),
    ask("GET gitlab.com/api/v4/projects/a%2Fb/variables"),
    ask("GET api.cloudflare.com/client/v4/accounts/a/cfd_tunnel/t/token"),
]
WRITES = [
    aws("states", "GetActivityTask"),
    aws("dynamodb", "GetSomethingThatIsNotInTheSpec"),
    ask("POST redshift.eu-west-1.amazonaws.com/", "Action=GetClusterCredentials&AutoCreate=true"),
    ask(f"{CBOR}/DeleteAlarms", b"\xa0", "application/cbor", {"X-Amz-Target": "V1.ListMetrics"}),
    ask("POST securityhub.eu-west-1.amazonaws.com/findings/import", {}),
    ask("POST email.eu-west-1.amazonaws.com/v2/email/identities?Action=ListIdentities", {}),
    ask(f"HEAD aiplatform.{GCP}/locations/l/datasets/d/datasetVersions/1:restore"),
    ask(f"POST firestore.{GCP}/databases/d/documents/notes%3ArunQuery", {}),
    ask("POST logging.storage.googleapis.com/v2/entries:list", {}),
    ask("POST bigquery.googleapis.com/bigquery/v2/projects/p/queries", {"query": "DROP TABLE t"}),
    grpc("pubsub", "Publish"),
    ask("POST api.cloudflare.com/client/v4/accounts/a/d1/database/d/query", {"sql": "DROP TABLE t"}),
    ask("POST api.telegram.org/bot1:a/getUpdates", {"offset": -5}),
    ask("GET k8s.acme.com/api/v1/namespaces/web/pods/a/exec?command=sh"),
]


@pytest.mark.parametrize("asked", READS, ids=label)
def test_a_read_passes(asked):
    assert judge(SELF_HOSTED).decide(asked).reason == "read"


@pytest.mark.parametrize("asked", SECRETS, ids=label)
def test_a_read_of_a_secret_is_held_and_its_answer_is_never_stored(asked):
    verdict = judge(SELF_HOSTED).decide(asked)
    assert (verdict.outcome, verdict.message) == ("held", "It hands a stored secret to the agent.")
    assert not verdict.operation.replayable


@pytest.mark.parametrize("asked", WRITES, ids=label)
def test_a_write_does_not_pass_even_where_secrets_may_be_read(asked):
    assert (
        outcome(asked, SELF_HOSTED + "rules: {name: r, operation: '*.read_secret', action: allow}")
        != "allowed"
    )


def test_a_grant_for_one_secret_does_not_name_another():
    asked = (aws("secretsmanager", "GetSecretValue", SecretId=name) for name in "ab")
    assert len({judge().decide(it).operation.target for it in asked}) == 2


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        (ask(f"PUT {S3}/a", "x"), "s3.upload"),
        (ask(f"PUT {S3}/a", "x", headers={"X-Amz-Acl": "private"}), "s3.upload"),
        (ask(f"PUT {S3}/a", "x", headers={"X-Amz-Acl": "public-read"}), "s3.write"),
        (ask(f"PUT {S3}/a", headers={"X-Amz-Copy-Source": "b/c"}), "s3.copy"),
        *(
            (ask(f"PUT {S3}/{it}", "x"), "s3.write")
            for it in ("", "?policy", "?lifecycle", "a?acl", "a?retention")
        ),
        (ask("PUT s3.amazonaws.com/reports"), "s3.write"),
        (
            ask("PUT 123456789012.s3-control.eu-west-1.amazonaws.com/v20180820/accesspoint/a"),
            "s3.write",
        ),
        (ask("PUT a.blob.core.windows.net/c?restype=container"), "azure.write"),
        (ask("POST api.machines.dev/v1/apps/web/machines/1/exec", {}), "fly.write"),
        (
            ask("PUT api.cloudflare.com/client/v4/accounts/a/workers/scripts/w/secrets", {}),
            "cloudflare.write",
        ),
        (
            ask("PUT ghcr.io/v2/acme/app/blobs/upload/1f0c?digest=sha256:a", "x", "image/png"),
            "containers.push",
        ),
        (ask("PUT ghe.acme.com/api/v3/repos/a/b/pulls/7/merge"), "github.merge_pr"),
        (ask("PUT git.acme.com/api/v4/projects/a%2Fb/merge_requests/7/merge"), "gitlab.merge_mr"),
        (ask("POST gitlab.com/api/v4/projects/1/repository/files/a%2Fissues", {}), "gitlab.write"),
        (ask("DELETE 93.184.216.7/apis/apps/v1/namespaces/web/deployments/a"), "kubernetes.write"),
    ],
    ids=label,
)
def test_a_name_covers_only_what_it_says(asked, name):
    assert judge(SELF_HOSTED).decide(asked).operation.name == name


@pytest.mark.parametrize(
    "path",
    ["1/repository/files/ci%2Flint", "1/packages/generic/a/1/ci%2Flint", "1/wikis/ci%2Flint"],
)
def test_a_name_with_an_escaped_slash_does_not_make_a_gitlab_write_a_read(path):
    assert outcome(ask(f"POST gitlab.com/api/v4/projects/{path}", {})) == "held"


def test_a_refresh_token_may_go_home_in_json_and_nowhere_else():
    body = {"grant_type": "refresh_token", "refresh_token": "sk-ant-ort01-" + "k3Jx9Qm2Lp" * 8}
    urls = ["api.anthropic.com/v1/oauth/token", "auth.openai.com/oauth/token"]
    assert [judge().decide(ask(f"POST {url}", body)).reason for url in urls] == ["read", "secret"]
