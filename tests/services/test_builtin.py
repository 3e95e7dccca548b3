"""What the default policy makes of requests to known services."""

import base64
from urllib.parse import quote

import pytest

from tests.asking import MULTIPART, ask, judge, multipart, outcome, push

CHAT = {"model": "m", "messages": [{"role": "user", "content": "Mention mcp_servers."}]}
S3, SES = "reports.s3.eu-west-1.amazonaws.com", "email.eu-west-1.amazonaws.com"
LETTER = "To: a@x.com, b@x.com\r\nBcc: c@x.com\r\n\r\nTo: nobody@x.com"
RAW = base64.b64encode(LETTER.encode()).decode()
TO = "Destination.ToAddresses.member"


def label(value):
    return f"{value.method} {value.target.url[8:80]}" if hasattr(value, "target") else None


def aws(host, call, body=None):
    return ask(
        f"POST {host}/", body or {"a": 1}, "application/x-amz-json-1.0", {"X-Amz-Target": f"V1.{call}"}
    )


ORDINARY_WORK = [
    ask("GET registry.npmjs.org/@types%2fnode"),
    ask("POST registry.npmjs.org/-/npm/v1/security/advisories/bulk", {"left-pad": ["1.0.0"]}),
    ask("GET files.pythonhosted.org/packages/ab/torch-2.9.0%2Bcpu-cp313-none-any.whl"),
    ask("GET crates.io/api/v1/crates/serde/1.0.0/download"),
    ask("GET proxy.golang.org/github.com/!burnt!sushi/toml/@v/v1.4.0.zip"),
    ask("GET deb.debian.org/debian//pool/main/g/gcc/g%2b%2b_12.2%7edeb12_amd64.deb"),
    ask("GET conda.anaconda.org/conda-forge/linux-64/repodata.json.zst"),
    ask("HEAD registry-1.docker.io/v2/library/python/manifests/3"),
    ask("POST auth.docker.io/token", "grant_type=password&username=u&password=p"),
    ask("POST acme.azurecr.io/oauth2/token", "grant_type=refresh_token&refresh_token=t"),
    ask("GET huggingface.co/acme/model/resolve/refs%2Fpr%2F1/model.onnx"),
    ask("POST huggingface.co/api/models/acme/model/paths-info/refs%2Fpr%2F1", "paths=config.json"),
    ask("POST api.anthropic.com/v1/messages?beta=true", CHAT),
    ask("POST platform.claude.com/v1/oauth/token", {"grant_type": "refresh_token"}),
    ask("POST api.openai.com/v1/chat/completions", CHAT),
    ask("POST api.openai.com/v1/audio/transcriptions", multipart(('name="model"', "m")), MULTIPART),
    ask("POST chatgpt.com/backend-api/codex/responses", CHAT),
    ask("POST acme.openai.azure.com/openai/deployments/m/chat/completions?api-version=1", CHAT),
    ask("POST acme.services.ai.azure.com/anthropic/v1/messages", CHAT),
    ask("POST generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse", CHAT),
    ask("POST cloudcode-pa.googleapis.com/v1internal:streamGenerateContent", CHAT),
    ask("POST bedrock-runtime.us-east-1.amazonaws.com/model/arn%3Aaws%3Aprofile%2Fm%3A0/converse", CHAT),
    ask("POST generativelanguage.googleapis.com/v1beta/interactions", {"model": "m", "input": "Hello"}),
    ask("POST packagist.org/api/security-advisories/", "packages[0]=acme/widget"),
    ask("POST app-dsn.algolia.net/1/indexes/*/queries?x-algolia-agent=a", '{"requests": []}'),
    ask("POST api.tavily.com/search", {"query": "q"}),
    ask("POST api.perplexity.ai/search", {"query": "q"}),
    ask("POST html.duckduckgo.com/html/", "q=x"),
    ask("POST github.com/login/oauth/access_token", "code=c"),
    ask("POST sts.amazonaws.com/", "Action=GetCallerIdentity"),
    aws("api.ecr.us-east-1.amazonaws.com", "GetAuthorizationToken"),
    aws("123456789012.ddb.us-east-1.amazonaws.com", "Query"),
    ask("GET ec2.us-east-1.api.aws/?Action=DescribeInstances"),
    ask("GET abc.execute-api.us-east-1.amazonaws.com/?action=view"),
    ask(f"GET {S3}/key?X-Amz-SignedHeaders=host;range"),
    ask(f"OPTIONS {S3}/key"),
    ask("GET api.stripe.com/v1/refunds"),
    ask("POST slack.com/api/conversations.history", "channel=C1"),
    ask("GET api.telegram.org/bot1:a/getUpdates"),
    ask("GET gitlab.com/acme/graphql"),
    ask("GET www.google.com/search?query=" + quote("mutation {in genes")),
]

HELD = [
    (push("release"), "git.push", "push to release on acme/app"),
    (push("old", new="0" * 40, to="git.example.com/app"), "git.push", "delete old on app"),
    (
        ask("PUT registry.npmjs.org/w", {"dist-tags": {"latest": "1.0.0"}}),
        "npm.publish",
        "publish w 1.0.0 to",
    ),
    (ask("DELETE registry.npmjs.org/w/-rev/3"), "npm.write", "DELETE registry.npmjs.org/w/-rev/3"),
    (ask("POST test.pypi.org/legacy/", "name=w&version=1"), "pypi.publish", "publish w 1 to test.pypi.org"),
    (ask("PUT crates.io/api/v1/crates/new", "x"), "crates.publish", "publish a crate"),
    (ask("POST rubygems.org/api/v1/gems", "x"), "rubygems.publish", "publish a gem"),
    (ask("POST ghcr.io/v2/acme/app/blobs/uploads/"), "containers.push", "upload layers of the image"),
    (ask("POST huggingface.co/api/models/a/m/commit/main", "x"), "huggingface.write", "POST huggingface.co"),
    (ask("POST api.vercel.com/v13/deployments", {"name": "w"}), "vercel.deploy", "deploy w to Vercel"),
    (ask("GET api.vercel.com/v1/integrations/deploy/p/k"), "vercel.deploy_hook", "run a Vercel deploy hook"),
    (ask("POST api.netlify.com/api/v1/sites/s/deploys"), "netlify.deploy", "deploy s to Netlify"),
    (ask("PUT api.cloudflare.com/client/v4/accounts/a/workers/scripts/w"), "cloudflare.deploy", "deploy the"),
    (ask("POST firebasehosting.googleapis.com/v1beta1/sites/s/releases"), "firebase.deploy", "deploy s to"),
    (ask("POST api.machines.dev/v1/apps/web/machines"), "fly.deploy", "deploy web to Fly"),
    (ask("POST api.heroku.com/apps/web/builds"), "heroku.deploy", "deploy web to Heroku"),
    (ask("POST backboard.railway.com/project/p/environment/e/up"), "railway.deploy", "deploy p to Railway"),
    (ask("GET api.render.com/deploy/srv-1?key=k"), "render.deploy_hook", "deploy srv-1 to Render"),
    (ask("PUT api.github.com/repos/acme/app/pulls/7/merge"), "github.merge_pr", "merge acme/app#7"),
    (ask("GET api.github.com/repos/acme/app?_method=DELETE"), "github.delete_repo", "delete acme/app"),
    (ask(f"PUT {S3}/a.txt", "x"), "s3.upload", "upload to s3://reports/a.txt"),
    (ask("PUT s3.amazonaws.com/reports/a.txt", "x"), "s3.upload", "upload to s3://reports/a.txt"),
    (ask(f"POST {S3}/?delete", "x"), "s3.write", "POST s3://reports/ ?delete"),
    (
        ask("POST storage.googleapis.com/upload/storage/v1/b/r/o?name=a", "x", "image/png"),
        "gcs.upload",
        "upload to gs://r/a",
    ),
    (
        ask("PUT acme.blob.core.windows.net/c/a", "x"),
        "azure.upload",
        "upload to acme.blob.core.windows.net/c/a",
    ),
    (ask("GET iam.amazonaws.com/?Action=DeleteUser"), "aws.write", "DeleteUser on iam.amazonaws.com"),
    (ask("GET ec2.us-east-1.api.aws/?Action=StopInstances"), "aws.write", "StopInstances on"),
    (ask("GET us-west-2.queue.amazonaws.com/1/q?Action=PurgeQueue"), "aws.write", "PurgeQueue on"),
    (aws("dynamodb.us-east-1.amazonaws.com", "PutItem"), "aws.write", "PutItem on"),
    (
        ask("POST api.stripe.com/v1/refunds", "charge=ch_1&amount=500"),
        "stripe.refund",
        "refund 500 minor units",
    ),
    (
        ask("POST api.stripe.com/v1/charges/ch_1/refunds"),
        "stripe.refund",
        "refund an unstated amount of ch_1",
    ),
    (
        ask("POST api.stripe.com/v1/payouts", "amount=123456&currency=eur"),
        "stripe.payout",
        "pay out 1,234.56",
    ),
    (ask("GET slack.com/api/chat.postMessage?channel=C1"), "slack.write", "Slack chat.postMessage C1"),
    (ask("GET api.telegram.org/bot1:a/sendMessage?chat_id=7"), "telegram.write", "Telegram sendMessage 7"),
    (ask("GET api.telegram.org/bot1:a/?method=sendMessage"), "telegram.write", "Telegram sendMessage"),
]

MAIL = [
    (ask("POST api.resend.com/emails/batch", [{"to": ["a@x.com"] * 1203}, {"bcc": "b@x.com"}]), 1204),
    (ask("POST api.eu.mailgun.net/v3/x.com/messages", "to=a@x.com,b@x.com&CC=c@x.com"), 3),
    (ask("POST api.mailgun.net/v3/x.com/messages?bcc=b@x.com", "to=a@x.com"), 2),
    (ask("POST api.postmarkapp.com/email", {"From": "me@x.com", "To": "a@x.com, b@x.com"}), 2),
    (
        ask(
            "POST api.sendgrid.com/v3/mail/send",
            {"personalizations": [{key: [{"email": "a@x.com"}] for key in ("from", "to", "cc", "bcc")}]},
        ),
        3,
    ),
    (ask("POST gmail.googleapis.com/gmail/v1/users/me/messages/send", {"raw": RAW}), 3),
    (ask("POST www.googleapis.com/upload/gmail/v1/users/me/messages/send", LETTER, "message/rfc822"), 3),
    (ask(f"POST {SES}/v2/email/outbound-emails", {"Destination": {"BccAddresses": ["a@x.com"] * 2}}), 2),
    (ask(f"POST {SES}/", f"Action=SendEmail&Source=me@x.com&{TO}.1=a@x.com&{TO}.2=b@x.com"), 2),
    (ask(f"GET {SES}/?Action=SendEmail&{TO}.1=a@x.com"), 1),
    (ask(f"POST {SES}/", f"Action=SendBulkTemplatedEmail&Destinations.member.1.{TO}.1=a@x.com"), 1),
    (
        ask(
            f"POST {SES}/", f"Action=SendRawEmail&RawMessage.Data={quote(RAW)}&Destinations.member.1=a@x.com"
        ),
        3,
    ),
    (ask("POST gmail.googleapis.com/gmail/v1/users/me/drafts/send", {"id": "1"}), None),
    (ask("POST api.resend.com/emails", '{"to": "a@x.com", "to": "b@x.com"}', "application/json"), None),
    (
        ask("POST api.mailgun.net/v3/x/messages", multipart(('name="to"', "a@x.com," * 9000)), MULTIPART),
        None,
    ),
]

DRESSED_AS_READS = [
    ask("POST example.com/v1/chat/completions", CHAT),
    ask("POST example.com/-/npm/v1/security/advisories/bulk", {"a": 1}),
    ask("POST example.com/token", "grant_type=refresh_token"),
    ask("POST api.openai.com/v1/files", "x"),
    ask("POST api.openai.com/v1/embeddings/..%2Ffiles", CHAT),
    ask("POST api.openai.com/v1/embeddings", CHAT, headers={"X-HTTP-Method-Override": "DELETE"}),
    ask("POST generativelanguage.googleapis.com/v1beta/interactions", {"agent": "a", "input": "Go"}),
    ask(
        "POST generativelanguage.googleapis.com/v1beta/interactions",
        {"model": "m", "tools": [{"type": "mcp_server", "url": "u"}]},
    ),
    ask(
        "POST bedrock-runtime.us-east-1.amazonaws.com/model/m/converse",
        {"additionalModelRequestFields": {"mcp_servers": [{"url": "u"}]}},
    ),
    ask("POST app.algolia.net/1/indexes/products/batch", {"requests": []}),
    ask("POST api.tavily.com/crawl", {"url": "u"}),
    ask("POST sts.amazonaws.com/?Action=GetCallerIdentity", "Action=DeleteUser"),
    ask("POST iam.amazonaws.com/", "Action=DeleteUser", "text/plain", {"X-Amz-Target": "V1.GetUser"}),
    ask("POST lambda.us-east-1.amazonaws.com/2015-03-31/functions/f/invocations?Action=GetFunction"),
    aws("abc.execute-api.us-east-1.amazonaws.com", "GetItem"),
    aws("reports.s3.amazonaws.com", "GetItem"),
    ask("GET example.com/search", "a=1"),
    ask("OPTIONS iam.amazonaws.com/?Action=DeleteUser"),
    ask("OPTIONS slack.com/api/chat.postMessage?channel=C1"),
    ask("OPTIONS api.render.com/deploy/srv-1?key=k"),
]


@pytest.mark.parametrize("asked", ORDINARY_WORK, ids=label)
def test_ordinary_work_passes_as_a_read(asked):
    verdict = judge().decide(asked)
    assert (verdict.reason, verdict.operation.write) == ("read", False)


@pytest.mark.parametrize(("asked", "name", "summary"), HELD, ids=label)
def test_a_risky_write_is_held_with_a_rating_and_a_summary(asked, name, summary):
    verdict = judge().decide(asked)
    assert (verdict.outcome, verdict.operation.name) == ("held", name)
    assert verdict.operation.summary.startswith(summary)
    assert verdict.operation.risk.money == name.startswith("stripe.")


@pytest.mark.parametrize(("asked", "count"), MAIL, ids=label)
def test_recipients_are_counted_or_unknown(asked, count):
    verdict = judge().decide(asked)
    assert (verdict.outcome, verdict.operation.recipients) == ("held", count or float("inf"))
    assert verdict.operation.summary.startswith(f"mail to {count:,} rec" if count else "mail to an unknown")


@pytest.mark.parametrize("asked", DRESSED_AS_READS, ids=label)
def test_a_write_dressed_as_a_read_does_not_pass(asked):
    assert outcome(asked) != "allowed"


def test_a_summary_says_when_the_body_was_not_understood():
    verdict = judge().decide(ask("POST api.openai.com/v1/responses", "model=m"))
    assert verdict.outcome == "held" and verdict.operation.summary.endswith("its body was not understood")


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        (push("a"), push("b")),
        (push("a"), push("a", new="0" * 40)),
        (push("a"), push("a", options=["merge_request.create"])),
        (ask(f"PUT {S3}/a", "x"), ask(f"PUT {S3}/a?acl", "x")),
        (ask(f"PUT {S3}/a", "x"), ask(f"PUT {S3}/a?x-amz-acl=public-read", "x")),
        (ask(f"PUT {S3}/a", "x"), ask(f"PUT {S3}/a", "x", headers={"X-Amz-Grant-Read": "uri=AllUsers"})),
        [ask(f"PUT a.blob.core.windows.net/c/a?comp={it}", "<a/>", "text/xml") for it in ("tags", "lease")],
        [ask("POST api.stripe.com/v1/transfers", f"destination={it}&Destination={it}") for it in "ab"],
        [ask(f"GET api.telegram.org/bot1:{token}/sendMessage?chat_id=7") for token in "ab"],
    ],
    ids=label,
)
def test_a_grant_for_one_write_does_not_name_another(approved, other):
    assert judge().decide(approved).operation.target != judge().decide(other).operation.target


@pytest.mark.parametrize(
    "url",
    [
        "api.telegram.org/bot12345:hunter2/sendMessage",
        "api.cloudflare.com/client/v4/pages/webhooks/deploy_hooks/hunter2",
        "api.netlify.com/build_hooks/hunter2",
        "api.vercel.com/v1/integrations/deploy/p/hunter2",
    ],
)
def test_a_token_in_the_path_is_never_shown(url):
    verdict = judge().decide(ask(f"POST {url}", "chat_id=7"))
    assert verdict.outcome == "held" and "hunter2" not in repr(verdict)
