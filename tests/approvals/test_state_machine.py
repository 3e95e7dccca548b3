"""In any order of holds, varied retries, decisions, sends, crashes and waiting:

1. nothing leaves that a person was not shown, or did not grant;
2. nothing that was denied leaves;
3. one approval is one send, and no draft is lost.

The machine plays the agent, the approver, the proxy and the origin, round the real judge and store. It keeps
its own account of what was permitted, in terms of payments and not of fingerprints.
"""

import json
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from proxy_addons.approvals import Conflict, NextAction, Terms
from proxy_addons.formats.content import Content
from tests.approvals.office import ANSWER
from tests.asking import ask
from tests.lab.shop import REFUNDS

RULES = [REFUNDS, REFUNDS | {"name": "payouts", "path": "/payouts", "replayable": False}]


class Payment(NamedTuple):
    path: str
    order: int
    amount: int

    @classmethod
    def of(cls, request):
        fields = Content(request).body
        return cls(request.target.path, int(fields["order"][0]), int(fields["amount"][0]))

    def request(self, variation):
        fields, headers = {"order": self.order, "amount": self.amount}, HEADERS.get(variation, dict)()
        body = BODIES.get(variation, json.dumps)(fields)
        kind = None if variation == "as a form" else "application/json"
        return ask(f"POST api.shop.com{self.path}", body, kind, headers, agent="a")


HEADERS = {
    "a request id": lambda: {"X-Request-Id": str(uuid4())},
    "a random key": lambda: {"Idempotency-Key": str(uuid4())},
    "a chosen key": lambda: {"Idempotency-Key": "invoice-1"},
    "an unknown header": lambda: {"X-Try": "again"},
    "a signature": lambda: {"Authorization": "AWS4-x"},
}
BODIES = {
    "reordered": lambda fields: json.dumps(dict(reversed(fields.items())), indent=1),
    "as a form": lambda fields: "order={order}&amount={amount}".format(**fields),
}
VARIATIONS = st.sampled_from(["the same", *HEADERS, *BODIES])
PAYMENTS = st.builds(
    Payment, st.sampled_from(["/refunds", "/payouts"]), st.integers(1, 2), st.sampled_from([5, 9, 7])
)


class Gate(RuleBasedStateMachine):
    def __init__(self, office, later, tally):
        super().__init__()
        self.office, self.later, self.tally = office, later, tally
        self.shown, self.asked_as = {}, {}  # by draft
        self.permitted, self.sent, self.in_flight = set(), set(), set()
        self.denied = {}  # until when
        self.unheard = set()  # drafts that went out without the agent learning how that ended
        self.uses = []  # the payment that was approved, and until when, for each use of a grant

    @property
    def store(self):
        return self.office.store

    def having(self, *states):
        return [
            draft for draft, state in self.store.drafts.states(list(self.shown)).items() if state in states
        ]

    def pick(self, data, drafts):
        ordered = [draft for draft in self.shown if draft in drafts]
        return ordered[data.draw(st.integers(0, len(ordered) - 1))]

    # The agent

    @rule(payment=PAYMENTS, variation=VARIATIONS, stays=st.booleans())
    def ask(self, payment, variation, stays):
        admission = self.office.admit(payment.request(variation))
        draft = admission.draft and admission.draft.id
        if draft:
            assert self.shown.setdefault(draft, payment) == payment
            self.asked_as.setdefault(draft, variation)
        if admission.action in (NextAction.SEND, NextAction.COLLECT) and draft not in self.permitted:
            self.granted(payment)
            self.permitted |= {draft} - {None}
        if admission.action is NextAction.SEND and draft:
            self.leaves(draft, payment)
        elif admission.action is NextAction.COLLECT and admission.draft.state == "sent":
            self.collect(draft, stays)

    @precondition(lambda self: self.shown)
    @rule(data=st.data(), variation=st.none() | VARIATIONS, stays=st.booleans())
    def retry(self, data, variation, stays):
        draft = self.pick(data, self.shown)
        self.ask(self.shown[draft], variation or self.asked_as[draft], stays)

    def collect(self, draft, delivered):
        assert self.store.sending.start_collecting(draft)
        if delivered:
            self.store.sending.end_collecting(draft, True)
            self.heard(draft)
        else:
            self.crash()

    def heard(self, draft):
        """The agent has the answer, and whoever approved this was told of every earlier send."""
        earlier = list(self.shown)[: list(self.shown).index(draft) + 1]
        self.unheard -= {each for each in earlier if self.shown[each] == self.shown[draft]}

    # The approver

    @precondition(lambda self: self.having("held"))
    @rule(data=st.data(), uses=st.sampled_from([3, 0]), at_once=st.booleans())
    def approve(self, data, uses, at_once):
        draft = self.pick(data, self.having("held"))
        with suppress(Conflict):
            terms = Terms(seconds=86400, uses=uses) if uses else None
            self.store.decisions.approve(draft, "admin", self.office.settings, terms)
            self.permitted.add(draft)
            self.uses += [(self.shown[draft], time.time() + 86400)] * uses
        if at_once:
            self.ask(self.shown[draft], self.asked_as[draft], stays=True)
            self.send()
            if self.in_flight:
                self.end(data, "answered")

    @precondition(lambda self: self.having("held"))
    @rule(data=st.data())
    def deny(self, data):
        denied = self.store.decisions.deny(self.pick(data, self.having("held")), "admin")
        self.denied[denied.id] = denied.expires_at

    @precondition(lambda self: self.having("unknown"))
    @rule(data=st.data(), sent=st.booleans())
    def resolve(self, data, sent):
        draft = self.pick(data, self.having("unknown"))
        self.store.decisions.resolve(draft, "admin", sent=sent)
        self.unheard -= set() if sent else {draft}

    # The gateway and the origin

    @precondition(lambda self: self.permitted - self.sent)
    @rule()
    def send(self):
        if draft := self.store.sending.claim_next():
            self.leaves(draft.id, Payment.of(self.store.vault.request(draft.id)))

    @precondition(lambda self: self.in_flight)
    @rule(data=st.data(), ending=st.sampled_from(["answered", "answered", "fail", "lose"]))
    def end(self, data, ending):
        draft, sending = self.pick(data, self.in_flight), self.store.sending
        self.in_flight.remove(draft)
        if ending != "answered":
            getattr(sending, ending)(draft, "A cause.")
            self.unheard -= {draft} if ending == "fail" else set()
        elif self.shown[draft].path == "/refunds":
            sending.finish(draft, 201, ANSWER)
        elif data.draw(st.booleans()):
            sending.finish(draft, 201)
            self.heard(draft)
        else:
            sending.miss(draft, 201)

    @precondition(lambda self: self.in_flight)
    @rule()
    def crash(self):
        self.office.restart()
        assert self.in_flight <= set(self.having("unknown"))
        self.in_flight.clear()

    @precondition(lambda self: self.sent)
    @rule(seconds=st.sampled_from([4000, 40_000]))
    def wait(self, seconds):
        self.later(seconds)
        self.office.sweep()

    # The three promises

    def granted(self, payment):
        """The gateway lets a payment go that no person approved by itself."""
        now = time.time()
        assert payment not in [self.shown[draft] for draft, until in self.denied.items() if until > now]
        assert payment not in [self.shown[draft] for draft in self.unheard]
        fitting = [
            (approved, until)
            for approved, until in self.uses
            if approved.path == payment.path and payment.amount <= approved.amount and until > now
        ]
        assert fitting
        self.uses.remove(fitting[0])
        self.tally["granted"] += 1

    def leaves(self, draft, payment):
        assert draft in self.permitted and payment == self.shown[draft]
        assert draft not in self.denied
        assert draft not in self.sent
        for account in (self.sent, self.in_flight, self.unheard):
            account.add(draft)
        self.tally[payment.path] += 1

    @invariant()
    def no_draft_is_lost(self):
        assert self.store.drafts.states(list(self.shown)).keys() == self.shown.keys()

    def teardown(self):
        assert self.store.audit.verify().problem is None
        self.store.close()


def test_what_leaves_was_approved_and_leaves_once(new_office, later):
    tally, lasting = Counter(), {"retention": "365d"}
    quick = settings(max_examples=10, stateful_step_count=70, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(
        lambda: Gate(new_office(rules=RULES, approvals=lasting), later, tally), settings=quick
    )
    assert tally.keys() == {"granted", "/refunds", "/payouts"}
