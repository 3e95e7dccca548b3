"""Any order of retries, decisions, sends, crashes and waiting loses no draft and sends none twice."""

import json
from contextlib import suppress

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
from tests.approvals.office import ANSWER

ORDERS = st.integers(0, 2)


class Queue(RuleBasedStateMachine):
    def __init__(self, office, later, sends):
        super().__init__()
        self.office, self.later, self.sends = office, later, sends
        self.latest, self.orders = {}, {}
        self.claimed, self.in_flight, self.denied = set(), set(), set()
        self.permitted = self.released = 0

    def state(self, draft):
        return self.office.store.drafts.get(draft).state

    @rule(order=ORDERS)
    def ask(self, order):
        before = self.latest.get(order)
        admission = self.office.write(order)
        if admission.action is NextAction.SEND:
            assert not before or self.state(before) not in ("held", "approved", "sending", "unknown")
            self.released += 1
            return
        self.latest[order], self.orders[admission.draft.id] = admission.draft.id, order
        if admission.draft.state == "sent":
            assert self.office.collect(admission.draft)

    @precondition(lambda self: self.orders)
    @rule(data=st.data(), decision=st.sampled_from(["approve", "approve", "grant", "deny", "resolve"]))
    def decide(self, data, decision):
        draft = list(self.orders)[data.draw(st.integers(0, len(self.orders) - 1))]
        decisions = self.office.store.decisions
        with suppress(Conflict):
            if decision == "deny":
                self.denied.add(decisions.deny(draft, "admin").id)
            elif decision == "resolve":
                decisions.resolve(draft, "admin", sent=False)
            else:
                decisions.approve(
                    draft, "admin", self.office.settings, Terms(uses=2) if decision == "grant" else None
                )
                self.permitted += 3 if decision == "grant" else 1

    @rule()
    def claim(self):
        if draft := self.office.store.sending.claim_next():
            assert draft.id not in self.claimed | self.denied
            body = b"".join(self.office.store.vault.request(draft.id).body.chunks())
            assert json.loads(body) == {"order": self.orders[draft.id]}
            self.claimed.add(draft.id)
            self.in_flight.add(draft.id)
            self.released += 1
            self.sends.append(draft.id)

    @precondition(lambda self: self.in_flight)
    @rule(ending=st.sampled_from(["finish", "fail", "lose"]))
    def end(self, ending):
        how = (201, ANSWER) if ending == "finish" else ("A cause.",)
        getattr(self.office.store.sending, ending)(self.in_flight.pop(), *how)

    @precondition(lambda self: self.in_flight)
    @rule()
    def crash(self):
        self.office.restart()
        while self.in_flight:
            assert self.state(self.in_flight.pop()) == "unknown"

    @precondition(lambda self: self.claimed)
    @rule(seconds=st.sampled_from([4000, 90_000]))
    def wait(self, seconds):
        self.later(seconds)
        self.office.sweep()

    @invariant()
    def all_is_accounted_for(self):
        assert self.office.store.drafts.states(list(self.orders)).keys() == self.orders.keys()
        assert self.released <= self.permitted

    def teardown(self):
        assert self.office.store.audit.verify().problem is None
        self.office.store.close()


def test_no_draft_is_lost_or_sent_twice(new_office, later):
    sends = []
    quick = settings(max_examples=12, stateful_step_count=60, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Queue(new_office(), later, sends), settings=quick)
    assert sends
