"""How far one approval, and one grant, reach. The real judge and store, with described requests."""

import json
from uuid import uuid4

import pytest

from proxy_addons.approvals import Conflict, NextAction, Terms
from proxy_addons.services import git
from proxy_addons.tools.calls import Call
from tests.approvals.office import ANSWER, Office
from tests.asking import JSON, MULTIPART, ask, multipart
from tests.lab.shop import API, REFUNDS

S3, BINARY = "reports.s3.amazonaws.com", "application/octet-stream"
GCS = "storage.googleapis.com/upload/storage/v1/b/reports/o"
WORKERS = "api.cloudflare.com/client/v4/accounts/a/workers"
SMALL = {"name": "small", "host": "api.shop.com", "path": "/credits", "rate": "2/hour", "action": "allow"}
SPLIT = [
    {"name": "gifts", "host": "api.shop.com", "path": "/orders", "body": {"kind": "gift"}, "action": "hold"},
    {
        "name": "orders",
        "host": "api.shop.com",
        "path": "/orders",
        "action": "hold",
        "approvers": {"count": 2},
    },
]
ORDER = {
    "name": "order",
    "parameters": {"kind": {"type": "string"}, "note": {"type": "string"}},
    "requests": [
        {"method": "POST", "url": f"{API}/orders", "json": {"kind": kind, "note": "${note}"}}
        for kind in ("gift", "${kind}")
    ],
}
CREDIT = {
    "name": "credit",
    "action": "allow",
    "parameters": {"order": {"type": "integer"}},
    "requests": [{"method": "POST", "url": f"{API}/credits", "json": {"order": "${order}"}}],
}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    policy = {"rules": [REFUNDS, SMALL, *SPLIT], "tools": [CREDIT, ORDER], "unmatched_writes": "hold"}
    policy["secrets"] = [
        {"name": name, "env": name, "hosts": ["api.shop.com", S3]} for name in ("test", "live")
    ]
    opened = Office(tmp_path_factory.mktemp("state"), None, **policy)
    yield opened
    opened.store.close()


@pytest.fixture
def agent(office):
    return Agent(office)


class Agent:
    def __init__(self, office):
        self.office, self.name = office, str(uuid4())

    def admit(self, request):
        if isinstance(request, Call):
            request = self.office.judge.tools.normalise(request.as_request())
        return self.office.admit(request, agent=self.name)

    def goes(self, request):
        admission = self.admit(request)
        if admission.action is NextAction.SEND and admission.draft:
            self.office.store.sending.finish(admission.draft.id, 200)
        return admission.action is NextAction.SEND

    def gets_approved(self, request, terms=None):
        held = self.admit(request)
        assert held.action is NextAction.HELD
        self.office.approve(held, terms)
        if claimed := self.office.store.sending.claim_next():
            self.office.store.sending.finish(claimed.id, 200, ANSWER)
            self.office.collect(claimed)
        return held.draft


def aws(call, service="sqs", **fields):
    signature = f"AWS4-HMAC-SHA256 Credential=K/1/r/{service}/aws4_request, Signature={uuid4()}"
    headers = {"X-Amz-Target": f"V1.{call}", "Authorization": signature}
    return ask(f"POST {service}.us-east-1.amazonaws.com/", fields, "application/x-amz-json-1.0", headers)


def in_chunks(letter):
    first, last = (f";chunk-signature={uuid4().hex}\r\n" for _ in range(2))
    headers = {"X-Amz-Content-Sha256": "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"}
    return ask(f"PUT {S3}/a", f"1{first}{letter}\r\n0{last}\r\n", BINARY, headers)


def vercel(name, sha="1", team="t", **more):
    return ask(
        f"POST api.vercel.com/v13/deployments?teamId={team}", {"name": name, "files": [{"sha": sha}]} | more
    )


def gcs(name, content="x"):
    boundary = uuid4().hex
    parts = [
        f"--{boundary}\r\nContent-Type: a/b\r\n\r\n{it}\r\n" for it in (json.dumps({"name": name}), content)
    ]
    kind = f"multipart/related; boundary={boundary}"
    return ask(f"POST {GCS}?uploadType=multipart", f"{''.join(parts)}--{boundary}--\r\n", kind)


def manifest(reference, image="app", layer="1"):
    headers = {"Authorization": f"Bearer {uuid4()}"}
    return ask(f"PUT ghcr.io/v2/{image}/manifests/{reference}", {"layers": [layer]}, headers=headers)


def worker(name, code="1"):
    return ask(f"PUT {WORKERS}/scripts/{name}", multipart(('name="a"; filename="a.js"', code)), MULTIPART)


def upload(line):
    return ask(line, uuid4().hex, BINARY)


def mutation(source, **variables):
    return ask("POST api.github.com/graphql", {"query": source, "variables": variables})


def comment(subject, text):
    source = "mutation($input: I!) { addComment(input: $input) { clientMutationId } }"
    return mutation(source, input={"subjectId": subject, "body": text})


def mcp(**arguments):
    call = {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "comment", "arguments": arguments}}
    return ask("POST api.githubcopilot.com/mcp", call)


def web_write(path, method="POST", **fields):
    return Call("web_write", {"url": API + path, "method": method, "body": json.dumps(fields)}, local=False)


def stripe(path, form, **headers):
    return ask(f"POST api.stripe.com/v1/{path}", f"currency=usd&{form}", headers=headers)


def refund(**fields):
    return ask("POST api.shop.com/refunds", fields)


# What a person approved; what the rerun then sends, in order; and what the approval must not let by.
APPROVALS = {
    "a queue's message": (
        aws("SendMessage", MessageBody="a"),
        [aws("SendMessage", MessageBody="a")],
        [aws("SendMessage", MessageBody="b")],
    ),
    "a call with an SDK's token": (
        aws("RunTask", "ecs", count=1, clientToken=str(uuid4())),
        [aws("RunTask", "ecs", count=1, clientToken=str(uuid4()))],
        [aws("RunTask", "ecs", count=9, clientToken=str(uuid4()))],
    ),
    "an S3 object": (
        ask(f"PUT {S3}/a", "x"),
        [ask(f"PUT {S3}/a", "x")],
        [
            ask(f"PUT {S3}/a", "y"),
            ask(f"PUT {S3}/a", "x", headers={"X-Amz-Storage-Class": "GLACIER"}),
            ask(f"POST {S3}/a?uploads"),
            ask(f"POST {S3}/a?uploadId=1", "<parts/>", "text/xml"),
        ],
    ),
    **{
        f"a file that calls itself {kind}": (
            ask(f"PUT {S3}/a", f"{start}first", kind),
            [ask(f"PUT {S3}/a", f"{start}first", kind)],
            [ask(f"PUT {S3}/a", f"{start}other", kind)],
        )
        for kind, start in [(git.PUSH, "0000"), (MULTIPART, multipart(('name="a"', "1")))]
    },
    "a file in signed chunks": (in_chunks("x"), [in_chunks("x")], [in_chunks("y")]),
    "a presigned URL": (
        ask(f"PUT {S3}/a?X-Amz-Date=1&X-Amz-Signature=1", "x"),
        [ask(f"PUT {S3}/a?X-Amz-Date=2&X-Amz-Signature=2", "x")],
        [ask(f"PUT {S3}/a?X-Amz-Date=2&X-Amz-Signature=2", "y")],
    ),
    "a GCS object": (
        gcs("a"),
        [gcs("a")],
        [gcs("b"), gcs("a", "y"), upload(f"PUT {GCS}?uploadType=resumable&upload_id=1")],
    ),
    "a resumable GCS upload": (
        ask(f"POST {GCS}?uploadType=resumable", {"name": "a"}),
        [
            ask(f"POST {GCS}?uploadType=resumable", {"name": "a"}),
            upload(f"PUT {GCS}?uploadType=resumable&upload_id=1"),
        ],
        [
            ask(f"POST {GCS}?uploadType=resumable", {"name": "b"}),
            upload(f"POST {GCS}?uploadType=media&name=b"),
        ],
    ),
    "an image's layers": (
        ask("POST ghcr.io/v2/app/blobs/uploads/"),
        [
            *[ask("POST ghcr.io/v2/app/blobs/uploads/")] * 2,
            upload("PATCH ghcr.io/v2/app/blobs/uploads/1"),
            manifest("sha256:1"),
        ],
        [manifest("latest"), manifest("sha256:1?tag=latest"), ask("POST ghcr.io/v2/other/blobs/uploads/")],
    ),
    "an image's tag": (
        manifest("1.0"),
        [ask("POST ghcr.io/v2/app/blobs/uploads/"), manifest("1.0")],
        [manifest("latest"), manifest("1.0", layer="2"), manifest("1.0", "other")],
    ),
    "a Vercel deploy": (
        vercel("shop"),
        [vercel("shop"), upload("POST api.vercel.com/v2/files?teamId=t")],
        [vercel("bank"), vercel("shop", "2"), upload("POST api.vercel.com/v2/files?teamId=other")],
    ),
    "Vercel's files in another order": (
        vercel("shop", files=[{"file": "a", "sha": "1"}, {"file": "b", "sha": "2"}]),
        [
            vercel("shop", files=[{"file": "b", "sha": "2"}, {"file": "a", "sha": "1"}]),
            upload("POST api.vercel.com/v2/files?teamId=t"),
        ],
        [vercel("shop", files=[{"file": "a", "sha": "2"}, {"file": "b", "sha": "1"}])],
    ),
    "a Netlify deploy": (
        ask("POST api.netlify.com/api/v1/sites/shop/deploys", {"draft": True}),
        [
            ask("POST api.netlify.com/api/v1/sites/shop/deploys", {"draft": True}),
            ask("PUT api.netlify.com/api/v1/sites/shop/deploys/1", {"files": {"a": "1"}}),
            upload("PUT api.netlify.com/api/v1/deploys/1/files/a"),
        ],
        [
            ask("POST api.netlify.com/api/v1/sites/bank/deploys", {"draft": True}),
            ask("POST api.netlify.com/api/v1/sites/shop/deploys", {"draft": False}),
            ask("PUT api.netlify.com/api/v1/sites/bank/deploys/1", {"files": {"a": "1"}}),
        ],
    ),
    "a Worker": (
        worker("shop"),
        [worker("shop"), ask(f"POST {WORKERS}/scripts/shop/subdomain", {"enabled": True})],
        [worker("bank"), worker("shop", "2"), ask(f"PUT {WORKERS}/scripts/shop/secrets", {"name": "A"})],
    ),
    "a Worker with assets": (
        ask(f"POST {WORKERS}/scripts/shop/assets-upload-session", {"manifest": 1}),
        [
            ask(f"POST {WORKERS}/scripts/shop/assets-upload-session", {"manifest": 1}),
            upload(f"POST {WORKERS}/assets/upload"),
            worker("shop"),
            ask(f"POST {WORKERS}/scripts/shop/deployments", {"versions": [1]}),
        ],
        [worker("bank"), ask(f"POST {WORKERS}/scripts/bank/deployments", {"versions": [1]})],
    ),
    "a Heroku build": (
        ask("POST api.heroku.com/apps/shop/sources"),
        [
            ask("POST api.heroku.com/apps/shop/sources"),
            ask("POST api.heroku.com/apps/shop/builds", {"url": 1}),
        ],
        [ask("POST api.heroku.com/apps/bank/builds", {"url": 1})],
    ),
}


@pytest.mark.parametrize(("shown", "rerun", "others"), APPROVALS.values(), ids=APPROVALS)
def test_an_approval_lets_its_rerun_through_and_nothing_else(agent, shown, rerun, others):
    draft = agent.gets_approved(shown)
    assert bool(draft.opens) == (len(rerun) > 1)
    assert [agent.goes(request) for request in others] == [False] * len(others)
    assert [agent.goes(request) for request in rerun] == [True] * len(rerun)
    assert draft.step or not agent.goes(shown)


# The draft that the grant was given on; one write that it covers; and some that it does not.
GRANTS = {
    "a mutation": (comment("PR_1", "a"), comment("PR_1", "b"), [comment("PR_2", "a")]),
    "a mutation, written out": (
        mutation('mutation { close(input: {id: "1", comment: "a"}) { id } }'),
        mutation('mutation { close(input: {id: "1", comment: "b"}) { id } }'),
        [
            mutation('mutation { close(input: {id: "2", comment: "a"}) { id } }'),
            mutation('mutation { close(input: {id: "1"}) { id } b: close(input: {id: "2"}) { id } }'),
        ],
    ),
    "a variable's default": (
        mutation('mutation($id: ID = "1") { close(id: $id) }'),
        mutation('mutation($id: ID = "2") { close(id: $id) }', id="1"),
        [mutation('mutation($id: ID = "2") { close(id: $id) }')],
    ),
    "a nested mutation": (
        mutation("mutation { repo(id: 1) { star } }"),
        mutation("mutation Again { repo(id: 1) { star } }"),
        [mutation("mutation { repo(id: 1) { erase } }")],
    ),
    "an MCP tool": (mcp(repo="a", body="a"), mcp(repo="a", body="b"), [mcp(repo="b", body="a")]),
    "an AWS call": (
        aws("SendMessage", QueueUrl="a", MessageBody="a"),
        aws("SendMessage", QueueUrl="a", MessageBody="b"),
        [aws("SendMessage", QueueUrl="b", MessageBody="a")],
    ),
    "a GCS object": (gcs("a"), gcs("a", "y"), [gcs("b")]),
    "a tag": (manifest("dev"), manifest("dev", layer="2"), [manifest("latest")]),
    "a project": (
        vercel("shop"),
        vercel("shop", "2"),
        [
            vercel("bank"),
            vercel("shop", project="bank"),
            vercel("shop", target="production"),
            vercel("shop", team="u"),
        ],
    ),
    **{
        path: (
            stripe(path, f"amount=500&{payee}=a&description=a"),
            stripe(path, f"amount=400&{payee}=a&description=b"),
            [
                stripe(path, f"amount=501&{payee}=a"),
                stripe(path, f"amount=500&{payee}=b"),
                stripe(path, f"amount=500&{payee}=a&quantity=9"),
                stripe(path, f"amount=500&{payee}=a", **{"Stripe-Account": "acct_2"}),
                stripe(path, f"{payee}=a"),
            ],
        )
        for path, payee in [
            (
                "treasury/outbound_payments",
                "destination_payment_method_data[us_bank_account][account_number]",
            ),
            ("payment_intents", "transfer_data[destination]"),
            ("invoiceitems", "customer"),
        ]
    },
    "a currency": (
        refund(amount=30, currency="jpy"),
        refund(amount=20, currency="jpy"),
        [refund(amount=30, currency="kwd")],
    ),
    "no sum": (refund(order=1), refund(order=2), [refund(order=2, total=9), refund(order=2, amount=9)]),
    "an unrated amount": (
        ask("POST api.shop.com/tips", {"amount": 30}),
        ask("POST api.shop.com/tips", {"amount": 20}),
        [
            ask("POST api.shop.com/tips", {"amount": 31}),
            ask("POST api.shop.com/tips?amount=99", {"amount": 1}),
        ],
    ),
    "a tool's method": (
        web_write("/items/7", "PATCH", a=1),
        web_write("/items/7", "PATCH", a=2),
        [web_write("/items/7", "DELETE"), web_write("/items/7?_method=DELETE", "PATCH")],
    ),
    **{
        f"a tool's amount on {path}": (
            web_write(path, amount=30),
            web_write(path, amount=20),
            [web_write(path, amount=99_999), web_write(path)],
        )
        for path in ("/refunds", "/tips")
    },
    "a function's URL": (
        Call("send", {"url": "a", "text": "a"}, local=True),
        Call("send", {"url": "a", "text": "b"}, local=True),
        [Call("send", {"url": "b", "text": "a"}, local=True)],
    ),
}


@pytest.mark.parametrize(("shown", "covered", "others"), GRANTS.values(), ids=GRANTS)
def test_a_grant_is_no_wider_than_its_draft(agent, shown, covered, others):
    agent.gets_approved(shown, Terms(uses=1))
    assert [agent.goes(request) for request in others] == [False] * len(others)
    assert agent.goes(covered)


@pytest.mark.parametrize(
    "unmeasured",
    [
        ask("POST api.stripe.com/v1/invoices/in_1/pay"),
        ask("POST api.stripe.com/v1/invoiceitems", "unit_amount_decimal=5&quantity=1"),
        refund(order=1, totalCents=500),
        refund(order=1, lines=[{"amount": 5}]),
        Call("web_write", {"url": "https://api.stripe.com/v1/subscriptions"}, local=False),
    ],
)
def test_money_that_is_not_measured_gives_no_grant(agent, unmeasured):
    with pytest.raises(Conflict, match="no bound"):
        agent.gets_approved(unmeasured, Terms())


@pytest.mark.parametrize(
    "order",
    [
        lambda kinds, note: ask("POST api.shop.com/orders", "".join(f"kind={it}&" for it in kinds) + note),
        lambda kinds, note: Call("order", {"kind": kinds[-1], "note": note}, local=False),
    ],
    ids=["read two ways", "a later step"],
)
def test_one_person_s_grant_does_not_cover_what_two_must_approve(agent, order):
    agent.gets_approved(order(["gift"], "a=1"), Terms())
    assert [agent.goes(order(kinds, "a=2")) for kinds in (["gift", "car"], ["gift"])] == [False, True]


def test_a_grant_keeps_to_one_of_a_host_s_secrets(agent):
    def refund_with(secret, order):
        login = {"Authorization": f"Bearer holdgate-secret-{secret}"}
        return ask("POST api.shop.com/refunds", {"order": order}, headers=login)

    agent.gets_approved(refund_with("test", 1), Terms())
    assert [agent.goes(refund_with("live", 2)), agent.goes(refund_with("test", 3))] == [False, True]


def test_an_upload_with_one_of_several_secrets_can_be_completed(agent):
    login = {"Authorization": "Bearer holdgate-secret-live"}
    steps = [ask(it, headers=login) for it in (f"POST {S3}/a?uploads", f"POST {S3}/a?uploadId=1")]
    agent.gets_approved(steps[0])
    assert all(map(agent.goes, steps))


def test_a_tool_s_steps_count_against_their_rule_s_rate(agent):
    assert agent.goes(ask("POST api.shop.com/credits", {"order": 1}))
    assert agent.goes(Call("credit", {"order": 2}, local=False))
    past = agent.admit(Call("credit", {"order": 3}, local=False))
    assert (past.action, past.draft.rule) == (NextAction.HELD, "small")


@pytest.mark.parametrize("tool_first", [True, False])
def test_a_denial_holds_whether_a_tool_or_the_agent_makes_the_write(agent, tool_first):
    ways = [lambda **it: web_write("/refunds", **it), lambda **it: ask("POST api.shop.com/refunds", it, JSON)]
    denied, granted = ways if tool_first else reversed(ways)
    agent.office.store.decisions.deny(agent.admit(denied(order=1, amount=5)).draft.id, "admin")
    agent.gets_approved(granted(order=2, amount=5), Terms())
    assert [agent.goes(granted(order=order, amount=5)) for order in (1, 3)] == [False, True]
