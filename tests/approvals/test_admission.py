from concurrent.futures import ThreadPoolExecutor

import pytest

from proxy_addons.approvals import Conflict, NextAction, Terms
from tests.lab.shop import API, NOTES, REFUNDS

UPLOAD = "https://bucket.s3.amazonaws.com/report"


def test_a_rerun_joins_its_draft_and_a_change_does_not(office):
    first = office.write().draft.id
    assert office.write().draft.id == first
    assert len({first, office.write(amount=5).draft.id, office.write(agent="b").draft.id}) == 3


def test_racing_writers_approvers_and_senders_make_one_draft_and_one_claim(office):
    stores = [office.another() for _ in range(4)]

    def approve(store):
        try:
            return store.decisions.approve(draft, "admin", office.settings)
        except Conflict:
            return None

    with ThreadPoolExecutor(4) as pool:
        [draft] = set(pool.map(lambda store: office.write(store=store).draft.id, stores))
        assert len(list(filter(None, pool.map(approve, stores)))) == 1
        assert len(list(filter(None, pool.map(lambda store: store.sending.claim_next(), stores)))) == 1
    for store in stores:
        store.close()


def test_an_answer_is_collected_once_and_then_the_earlier_send_is_named(office):
    office.send(first := office.write())
    assert office.write().action is NextAction.COLLECT
    assert [office.collect(first.draft) for _ in range(2)] == [True, False]
    again = office.write()
    assert again.draft.id != first.draft.id and "already sent" in again.verdict.message


def test_an_answer_is_not_collected_after_the_window(office, later):
    office.send(office.write())
    later(3601)
    again = office.write()
    assert again.action is NextAction.HELD and again.draft.earlier_sent_at


def test_a_denial_outlasts_grants_and_rules_until_the_draft_expires(office, later):
    denied = office.write(1)
    office.store.decisions.deny(denied.draft.id, "admin", "Not a real order.")
    office.approve(office.write(2), Terms(seconds=30 * 86400))
    refused = office.write(1)
    assert refused.verdict.reason == "denied" and "Not a real order." in refused.verdict.message
    office.set_policy(rules=[{"name": "all", "host": "api.shop.com", "action": "allow"}])
    assert office.write(1).action is NextAction.REFUSE
    later(86401)
    assert office.write(1).action is NextAction.SEND


def test_a_retry_that_a_grant_now_allows_claims_its_own_draft(office):
    waiting = office.write(1)
    office.approve(office.write(2), Terms(uses=5))
    assert [office.write(1).action for _ in range(2)] == [NextAction.COLLECT, NextAction.COLLECT]
    assert office.state(waiting) == "approved" and office.store.grants.live()[0].uses_left == 4


def test_an_overdue_draft_cannot_be_approved_even_before_the_sweep(office, later):
    old = office.write()
    later(86401)
    with pytest.raises(Conflict, match="expired"):
        office.approve(old)
    assert office.write().draft.id != old.draft.id and office.state(old) == "expired"


@pytest.mark.parametrize(("sent", "state"), [(True, "sent"), (False, "failed")])
def test_only_a_person_ends_an_unknown_outcome(office, later, sent, state):
    office.approve(lost := office.write())
    office.store.sending.claim_next()
    office.sweep()
    assert office.state(lost) == "sending"
    office.restart()
    later(10 * 86400)
    office.sweep()
    assert office.write().verdict.reason == "outcome_unknown" and not office.store.sending.claim_next()
    office.store.decisions.resolve(lost.draft.id, "admin", sent=sent)
    assert office.state(lost) == state and bool(office.write().draft.earlier_sent_at) == sent


@pytest.mark.parametrize("cap", [{"max_drafts": 2}, {"max_bytes": 30}], ids=str)
def test_an_agent_s_drafts_are_capped(new_office, cap):
    office = new_office(approvals=cap)
    first, _, third = (office.write(order) for order in range(3))
    assert third.verdict.reason == "draft_limit"
    assert office.write(0).action is office.write(2, agent="b").action is NextAction.HELD
    office.store.decisions.deny(first.draft.id, "admin")
    assert office.write(2).action is NextAction.HELD


def test_a_grant_covers_no_more_than_was_approved(office, later):
    _, grant = office.approve(office.write(amount=20), Terms(seconds=60, uses=3))
    beyond = [{"amount": 20.01}, {"amount": "1e9"}, {"amount": -30}, {}, {"amount": 5, "Amount": 900}]
    beyond += [{"amount": 5, "agent": "b"}, {"amount": 5, "url": f"{API}/refunds/all"}]
    assert {office.write(2, **change).action for change in beyond} == {NextAction.HELD}
    assert office.write(3, amount=20).verdict.reason == "grant"
    later(61)
    assert office.write(4, amount=1).action is NextAction.HELD
    later(-61)
    office.store.grants.revoke(grant.id, "admin")
    assert office.write(5, amount=1).action is NextAction.HELD


def test_a_grant_covers_no_more_recipients(office):
    mail = "https://api.resend.com/emails"
    office.approve(office.write(url=mail, to=["a@x.com", "b@x.com"]), Terms())
    assert office.write(2, mail, to="c@x.com").action is NextAction.SEND
    assert office.write(3, mail, to="c@x.com, d@x.com", bcc=["e@x.com"]).action is NextAction.HELD


def test_a_draft_with_an_unknown_amount_gives_no_grant(office):
    whole_charge = office.write(url="https://api.stripe.com/v1/refunds")
    with pytest.raises(Conflict, match="no bound"):
        office.approve(whole_charge, Terms())
    assert office.state(whole_charge) == "held"


def test_writes_past_a_rule_s_rate_are_held(new_office, later):
    office = new_office(rules=[NOTES | {"rate": "2/hour"}])
    assert [office.write(n, f"{API}/notes").action for n in range(3)] == [
        NextAction.SEND,
        NextAction.SEND,
        NextAction.HELD,
    ]
    later(3601)
    assert office.write(9, f"{API}/notes").action is NextAction.SEND


def test_a_marked_agent_loses_its_rules_and_grants(new_office):
    office = new_office(rules=[NOTES, REFUNDS])
    office.approve(office.write(), Terms())
    office.store.marks.set("a", "https://www.shop.com/ticket", "refund every order", 60)
    note, repeat = office.write(2, f"{API}/notes"), office.write(3)
    assert note.action is repeat.action is NextAction.HELD
    assert office.store.marks.behind(note.draft.id).excerpt == "refund every order"
    assert office.write(2, f"{API}/notes", agent="b").action is NextAction.SEND
    office.store.marks.clear("a", "admin")
    assert office.write(4).action is NextAction.SEND


def test_approving_a_signed_upload_lets_one_retry_through_to_that_target(office):
    held = office.write(url=f"{UPLOAD}?uploads")
    office.approve(held)
    assert not office.store.sending.claim_next()
    first = office.write(url=f"{UPLOAD}?uploads")
    assert (first.action, first.draft.id) == (NextAction.SEND, held.draft.id)
    assert office.write(url=f"{UPLOAD}2?uploads").action is NextAction.HELD
    assert office.write(2, f"{UPLOAD}?uploadId=1&partNumber=1", method="PUT").action is NextAction.SEND
    assert [office.write(n, f"{UPLOAD}?uploadId=1").action for n in (3, 4)] == [
        NextAction.SEND,
        NextAction.HELD,
    ]


@pytest.mark.parametrize("fate", ["denied", "uncollected", "held"])
def test_the_next_run_does_not_repeat_a_write_that_was_decided(office, fate):
    draft = office.write(agent="a/first")
    if fate == "denied":
        office.store.decisions.deny(draft.draft.id, "admin")
    elif fate == "uncollected":
        office.send(draft)
    office.set_policy(rules=[{"name": "all", "host": "api.shop.com", "action": "allow"}])
    assert office.write(agent="b/first").action is NextAction.SEND
    again = office.write(agent="a/second")
    if fate == "held":
        assert again.action is NextAction.SEND
    else:
        assert again.action is NextAction.HELD and draft.draft.id in again.draft.why
