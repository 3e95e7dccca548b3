"""grants/0001.sql is a dump of the first release's store, with one agent for each case. Never edit it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from proxy_addons.approvals import NextAction
from tests.approvals.office import Office
from tests.asking import ask
from tests.stored.test_formats import FOR_GOOD, KEYS

STRIPE, S3 = "POST api.stripe.com/v1", "reports.s3.amazonaws.com"
REFUND = "POST api.shop.com/refunds"
GCS = "POST storage.googleapis.com/upload/storage/v1/b/r/o"

# By agent: what its approval or grant no longer covers, and what it still does.
CASES = {
    "rule": ([ask(REFUND, {"order": 2, "amount": 6})], [ask(REFUND, {"order": 2, "amount": 5})]),
    "denial": (
        [ask(REFUND, {"amount": 6, "order": 9}, headers=it) for it in ({}, {"X-New": "1"})],
        [ask(REFUND, {"order": 2, "amount": 6})],
    ),
    "dollars": ([ask(f"{STRIPE}/payouts", "currency=usd&amount=501")], []),
    "dinars": ([ask(f"{STRIPE}/payouts", "currency=kwd&amount=510")], []),
    "treasury": ([ask(f"{STRIPE}/treasury/outbound_payments", "amount=5000000")], []),
    "unmeasured": ([ask(f"{STRIPE}/invoices/in_1/pay", "forgive=true")], []),
    "leaver": ([ask(REFUND, {"order": 2, "amount": 5})], []),
    "mutation": ([ask("POST api.github.com/graphql", {"query": "mutation { merge(id: 2) }"})], []),
    "upload": ([ask(f"PUT {S3}/a", "y"), ask(f"POST {S3}/a?uploads")], [ask(f"PUT {S3}/a", "x")]),
    "parts": (
        [ask(f"POST {S3}/b?uploads")],
        [ask(f"POST {S3}/a?uploads"), ask(f"PUT {S3}/a?uploadId=1&partNumber=1", "x")],
    ),
    "deploy": (
        [ask("POST api.vercel.com/v13/deployments", {"name": "bank"})],
        [ask("POST api.vercel.com/v13/deployments", {"name": "shop"})],
    ),
    "image": ([ask("PUT ghcr.io/v2/app/manifests/latest", {})], [ask("POST ghcr.io/v2/app/blobs/uploads/")]),
    "bucket": ([ask(f"{GCS}?name=b", "x", "image/png")], [ask(f"{GCS}?name=a", "x", "image/png")]),
}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    with closing(sqlite3.connect(folder / "holdgate.db")) as database, pytest.MonkeyPatch.context() as patch:
        database.executescript((Path(__file__).parent / "grants/0001.sql").read_text())
        for name, value in KEYS.items():
            patch.setenv(name, value)
        opened = Office(folder, None, approvals=FOR_GOOD)
    yield opened
    opened.store.close()


@pytest.mark.parametrize("agent", CASES)
def test_an_old_grant_is_no_wider_than_a_new_one(office, agent):
    beyond, within = CASES[agent]
    sent = [office.admit(request, agent=agent).action is NextAction.SEND for request in beyond + within]
    assert sent == [False] * len(beyond) + [True] * len(within)
