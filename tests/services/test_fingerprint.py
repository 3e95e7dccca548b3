import gzip
from uuid import NAMESPACE_URL, uuid4, uuid5

import pytest

from proxy_addons.model.lifecycle import Kind
from proxy_addons.services.fingerprint import fingerprint
from tests.asking import JSON, MULTIPART, ask, multipart, push

A, B = ('name="a"', "1"), ('name="b"; filename="f"', "2")


def post(body="a=1", kind=None, **headers):
    return ask("POST a.com/x", body, kind, {name.replace("_", "-"): value for name, value in headers.items()})


def signed(key, moment):
    return post(
        Authorization=f"AWS4-HMAC-SHA256 Credential={key}/1/s3, Signature={moment}", X_Amz_Date=moment
    )


RERUNS = {
    "boundary and order": (
        post(multipart(A, B), MULTIPART),
        post(multipart(B, A, boundary="c"), "multipart/form-data; boundary=c"),
    ),
    "repacked": (push("main"), push("main", pack="PACK again")),
    "idempotency key": (post(Idempotency_Key=str(uuid4())), post(Idempotency_Key=str(uuid4()))),
    "Stripe's keys": [
        post(Idempotency_Key=key, User_Agent="Stripe/v1 PythonBindings/17")
        for key in ("00000000-0000-f000-0000-000000000000", "00000000-0000-5000-8000-000000000000")
    ],
    "other SDKs' keys": [
        post(Idempotency_Key=key) for key in (f"stripe-node-retry-{uuid4()}", "1700000000000000000_Ab-d_f")
    ],
    "request ids": (post(X_Request_Id="1", grpc_timeout="9S"), post(X_Correlation_ID="2", baggage="a=b")),
    "a form's order": (post("a=1&b=2"), post("b=2&a=1")),
    "JSON's order": (post('{"a": 1, "b": 2}', JSON), post('{"b":2,"a":1}', JSON)),
    "LFS objects' order": [
        ask("POST a.com/app.git/info/lfs/objects/batch", {"objects": [{"oid": it} for it in order]}, JSON)
        for order in ("ab", "ba")
    ],
    "LFS adapters' order": [
        ask("POST a.com/app.git/info/lfs/objects/batch", {"transfers": order}, JSON)
        for order in (["basic", "ssh"], ["ssh", "basic"])
    ],
    "trace": (post(traceparent="1"), post(traceparent="2")),
    "signed again": (signed("K", "1"), signed("K", "2")),
    "header order": (post(A="1", B="2"), post(b="2", a="1")),
}
OTHERS = {
    "body": (post(), post("a=2")),
    "chosen key": (post(Idempotency_Key="invoice-1"), post(Idempotency_Key="invoice-2")),
    "derived key": [post(Idempotency_Key=str(uuid5(NAMESPACE_URL, name))) for name in "12"],
    "PayPal's key": (post(PayPal_Request_Id="1"), post(PayPal_Request_Id="2")),
    "tenant": (post(X_Tenant_Id=str(uuid4())), post(X_Tenant_Id=str(uuid4()))),
    "a repeated field's order": (post("a=1&a=2"), post("a=2&a=1")),
    "a list's order": (post("a[][x]=1&a[][y]=2&a[][x]=3"), post("a[][x]=1&a[][x]=3&a[][y]=2")),
    "a number as text": (post('{"a": 1}', JSON), post('{"a": "1"}', JSON)),
    "a file's order": [ask("PUT a.com/x", text, JSON) for text in ('{"a":1,"b":2}', '{"b":2,"a":1}')],
    "query": (ask("POST a.com/x?a=1"), ask("POST a.com/x?a=2")),
    "method": (ask("POST a.com/x"), ask("PUT a.com/x")),
    "header": (post(Stripe_Account="1"), post(Stripe_Account="2")),
    "credential": (post(Authorization="Bearer 1"), post(Authorization="Bearer 2")),
    "key id": (signed("K", "1"), signed("L", "1")),
    "file's name": (
        post(multipart(B), MULTIPART),
        post(multipart(('name="b"; filename="g"', "2")), MULTIPART),
    ),
    "order under one name": (
        post(multipart(A, (A[0], "2")), MULTIPART),
        post(multipart((A[0], "2"), A), MULTIPART),
    ),
    "commit": (push("main"), push("main", new="3" * 40)),
    "push option": (push("main", options=["a"]), push("main", options=["b"])),
}


@pytest.mark.parametrize("name", RERUNS | OTHERS)
def test_only_a_rerun_is_the_same_request(name):
    first, second = (fingerprint(request).exact for request in (RERUNS | OTHERS)[name])
    assert (first == second) == (name in RERUNS)


@pytest.mark.parametrize(
    ("other", "alike"),
    [
        (post("b=x&a=5", Anything="else", Idempotency_Key="invoice-2"), True),
        (post("a=%35&b=x"), True),
        (post({"b": "x", "a": 5.0}), True),
        (post(multipart(('name="a"', "5"), ('name="b"', "x")), MULTIPART), True),
        (post(gzip.compress(b"a=5&b=x"), Content_Encoding="gzip"), True),
        (ask("POST a.com/%78/?a=5", "b=x"), True),
        (post("a=50&b=x"), False),
        (ask("PUT a.com/x", "a=5&b=x"), False),
        (ask("POST a.com/y", "a=5&b=x"), False),
    ],
)
def test_the_same_content_is_alike_however_it_is_spelled(other, alike):
    assert (fingerprint(other).likenesses == fingerprint(post("a=5&b=x")).likenesses) == alike


def test_a_retry_may_bring_a_new_token_but_not_another_of_the_gateway_s_secrets():
    tokens = ["1", "2", "holdgate-secret-test~1", "holdgate-secret-test~2", "holdgate-secret-live"]
    found = [fingerprint(post(Authorization=f"Bearer {token}"), Kind.RETRY).exact for token in tokens]
    assert [found.index(each) for each in found] == [0, 0, 2, 2, 4]
