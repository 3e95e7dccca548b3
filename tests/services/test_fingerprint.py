from uuid import uuid4

import pytest

from proxy_addons.services.fingerprint import fingerprint
from tests.asking import MULTIPART, ask, multipart, push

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
    "trace": (post(traceparent="1"), post(traceparent="2")),
    "signed again": (signed("K", "1"), signed("K", "2")),
    "header order": (post(A="1", B="2"), post(b="2", a="1")),
}
OTHERS = {
    "body": (post(), post("a=2")),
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
