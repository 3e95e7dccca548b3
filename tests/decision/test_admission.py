"""Every way that a write can be admitted, as one table."""

from dataclasses import fields, replace
from decimal import Decimal

import pytest

from proxy_addons.decision.admission import Facts, admit
from proxy_addons.model.records import Draft, Evidence, Grant, Mark
from proxy_addons.model.verdict import Operation, Outcome, Reason, Step, Verdict
from proxy_addons.policy.approvals import Approvals
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.values import Risk

NOW, SOON, PAST = 10_000, 20_000, 1
MARK = Mark("a", Evidence("page", "text"), created_at=5000, expires_at=SOON)
RATED = Rule(name="small", action="allow", rate="2/hour")


def record(of, /, **values):
    return of(**dict.fromkeys(field.name for field in fields(of)) | values)


def draft(state, id="own", **changes):
    usual = {"seq": 1, "kind": "request", "expires_at": SOON, "sent_at": NOW, "status": 200}
    return record(Draft, **usual | {"id": id, "state": state} | changes)


def grant(**changes):
    usual = {"id": "g", "operation": "pay", "target": "shop", "draft": "other", "created_at": 1}
    return record(Grant, **usual | {"uses_left": 1, "steps_left": 9} | changes)


def held(reason=Reason.HELD, **changes):
    return Verdict(
        Outcome.HELD, reason, "Risky.", None, replace(Operation("pay", True, "", "shop"), **changes)
    )


HELD = held()
ALLOWED = replace(HELD, outcome=Outcome.ALLOWED, reason=Reason.RULE)
LIMITED = replace(ALLOWED, rule=RATED)
TWO_STEPS = replace(ALLOWED, steps=(Step(None, LIMITED),) * 2)
ANY, FIVE = [grant()], [grant(amount="5")]
OWN = [grant(for_retry=True, draft="own")]
OPEN = [grant(for_retry=True, draft="own", scope="shop\nfiles")]
APPROVED = draft("approved", kind="retry")
UNCOLLECTED = draft("sent", "other", collectable=True)

# The verdict, the facts, and the ruling: its action, then its draft and its grant if it has them.
TABLE = {
    "allowed": (ALLOWED, {}, "send"),
    "risky": (HELD, {}, "held"),
    # Its own draft
    "joins": (HELD, {"twin": draft("held")}, "held own"),
    "denied": (ALLOWED, {"twin": draft("denied"), "grants": ANY}, "refuse own"),
    "denial lapsed": (ALLOWED, {"twin": draft("denied", expires_at=PAST)}, "send"),
    "unknown": (ALLOWED, {"twin": draft("unknown"), "grants": ANY}, "refuse own"),
    "approved": (HELD, {"twin": draft("approved"), "grants": ANY}, "collect own"),
    "sending": (ALLOWED, {"twin": draft("sending")}, "collect own"),
    "answered": (ALLOWED, {"twin": draft("sent", collectable=True)}, "collect own"),
    "collected": (HELD, {"twin": draft("sent")}, "held"),
    "failed": (HELD, {"twin": draft("failed"), "grants": ANY}, "send g"),
    "now allowed": (ALLOWED, {"twin": draft("held"), "alike": [draft("held")]}, "send own"),
    # Drafts with its content
    **{
        f"like a {state} one, by {by}": (verdict, {"alike": [draft(state, "other")], "grants": ANY}, "held")
        for state in ("denied", "unknown", "sending", "approved", "held")
        for by, verdict in (("rule", ALLOWED), ("grant", HELD))
    },
    "like an uncollected one": (ALLOWED, {"alike": [UNCOLLECTED]}, "held"),
    "like a confirmed one": (ALLOWED, {"alike": [draft("sent", "other", status=None)]}, "held"),
    "like a collected one": (ALLOWED, {"alike": [draft("sent", "other")]}, "send"),
    "told of it": (HELD, {"twin": draft("held"), "alike": [UNCOLLECTED], "grants": ANY}, "held own"),
    "approved again": (ALLOWED, {"twin": draft("sent", seq=2), "alike": [UNCOLLECTED]}, "send"),
    # Rates and marks
    "within the rate": (LIMITED, {"passes": {"small": 1}}, "send"),
    "past the rate": (LIMITED, {"passes": {"small": 2}}, "held"),
    "granted past the rate": (LIMITED, {"passes": {"small": 2}, "grants": [grant(rule="small")]}, "send g"),
    "steps past the rate": (TWO_STEPS, {"passes": {"small": 1}}, "held"),
    "marked": (ALLOWED, {"mark": MARK, "grants": [grant(created_at=NOW)]}, "held"),
    # Grants
    "granted": (HELD, {"grants": ANY}, "send g"),
    "another target": (held(target="bank"), {"grants": ANY}, "held"),
    "another operation": (held(name="erase"), {"grants": ANY}, "held"),
    "another rule": (HELD, {"grants": [grant(rule="small")]}, "held"),
    "as much": (held(amount=Decimal(5)), {"grants": FIVE}, "send g"),
    "more": (held(amount=Decimal("5.01")), {"grants": FIVE}, "held"),
    "unreadable amount": (held(amount=Decimal("inf")), {"grants": FIVE}, "held"),
    "amount left out": (HELD, {"grants": FIVE}, "held"),
    "unmeasured money": (held(risk=Risk(money=True)), {"grants": ANY}, "held"),
    "more recipients": (held(recipients=Decimal(3)), {"grants": [grant(recipients="2")]}, "held"),
    "personal data": (held(Reason.PERSONAL_DATA), {"grants": ANY}, "held"),
    "an addon's hold": (held(Reason.ADDON), {"grants": ANY}, "held"),
    # Approvals that the retry carries out
    "the retry": (held(Reason.ADDON), {"twin": APPROVED, "grants": OWN, "mark": MARK}, "send own g"),
    "revoked": (HELD, {"twin": APPROVED}, "held"),
    "other content": (HELD, {"grants": OWN}, "held"),
    "steps of a single request": (held(step=True), {"grants": OWN}, "held"),
    "a step": (held(step=True, target="files"), {"grants": OPEN}, "send g"),
    "a step elsewhere": (held(step=True, target="bank"), {"grants": OPEN}, "held"),
    "a step after a mark": (held(step=True), {"grants": OPEN, "mark": MARK}, "held"),
    "a step that an addon holds": (held(Reason.ADDON, step=True), {"grants": OPEN}, "held"),
    "the closing request": (held(closes=True), {"grants": OPEN}, "send g"),
    "another start": (HELD, {"grants": OPEN}, "held"),
    "the start again": (HELD, {"twin": draft("sent", kind="retry"), "grants": OPEN}, "held"),
    "files were missing": (HELD, {"twin": draft("sent", kind="retry", status=400), "grants": OPEN}, "send g"),
}


@pytest.mark.parametrize(("verdict", "facts", "expected"), TABLE.values(), ids=TABLE)
def test_admission(verdict, facts, expected):
    ruling = admit(verdict, Facts(NOW, **facts), Approvals())
    parts = [ruling.action.name.lower(), *(each.id for each in (ruling.draft, ruling.grant) if each)]
    assert " ".join(parts) == expected
    assert bool(ruling.why) == expected.startswith("held")


def test_a_hold_gives_every_cause():
    facts = Facts(NOW, alike=[draft("held", "b"), draft("denied", "c")], mark=MARK, passes={"small": 2})
    why = admit(LIMITED, facts, Approvals()).why
    assert all(
        part in why for part in ("'small'", "planted instruction", "denied the same content in draft c")
    )
