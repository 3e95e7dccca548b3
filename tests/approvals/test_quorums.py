import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from proxy_addons.approvals import Conflict, Forbidden, NextAction, State, Terms
from proxy_addons.approvals.approvers import VOUCHED_SECONDS, Role
from proxy_addons.approvals.filters import Filter
from proxy_addons.approvals.quorums import Quorums
from proxy_addons.policy import PolicyError, parse_policy
from proxy_addons.store.slack_messages import OPEN_PER_AGENT
from tests.lab.shop import API, REFUNDS

FINANCE = Role(("finance",))
TWO = {"groups": "finance", "count": 2}


class Team:
    def __init__(self, office, approvers=None, **policy):
        self.office, self.decisions, self.people = office, office.store.decisions, office.store.approvers
        self.follow(**{"rules": [REFUNDS | ({"approvers": approvers} if approvers else {})]} | policy)
        for name in ("one", "two", "three"):
            self.people.add(name, "admin", FINANCE)
        self.people.add("helper", "admin")
        self.people.add("auditor", "admin", replace(FINANCE, read_only=True))

    def follow(self, **policy):
        self.office.set_policy(**policy)
        self.quorums = Quorums.of(parse_policy(json.dumps({"version": 1} | policy)))

    def approve(self, admission, name, terms=None):
        return self.decisions.approve(admission.draft.id, name, self.office.settings, terms, self.quorums)

    def deny(self, admission, name):
        return self.decisions.deny(admission.draft.id, name, None, self.quorums)

    def may(self, act, admission, name):
        try:
            act(admission, name)
        except Forbidden:
            return False
        return True


def test_who_may_approve_and_who_may_deny(office):
    team, orders = Team(office, {"groups": ["Finance", "legal"], "owner": False}), iter(range(99))
    team.people.add("two@shop.example", "admin", FINANCE)
    rights = {
        name: tuple(
            team.may(act, office.write(next(orders), owner="Two"), name) for act in (team.approve, team.deny)
        )
        for name in ("one", "two", "two@shop.example", "helper", "auditor", "admin", "stranger")
    }
    assert rights == {
        "one": (True, True),
        "two": (False, True),
        "two@shop.example": (False, True),
        "helper": (False, False),
        "auditor": (False, False),
        "admin": (False, True),
        "stranger": (False, False),
    }


def test_approvals_that_race_count_each_person_once(office):
    team = Team(office, TWO)
    held = office.write()
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: team.may(team.approve, held, "one"), range(8))) == 1
    assert office.state(held) is State.HELD and office.store.sending.claim_next() is None
    assert team.approve(held, "two")[0].decided_by == "one and two"
    with pytest.raises(Conflict, match="one and two approved it"):
        team.deny(held, "three")


@pytest.mark.parametrize("change", [None, Role(), replace(FINANCE, read_only=True)])
def test_an_approval_and_a_grant_last_only_while_their_giver_could_give_them(office, change):
    team = Team(office, TWO)
    granted, waiting = office.write(1), office.write(2)
    team.approve(granted, "one", Terms()), team.approve(granted, "two", Terms())
    team.approve(waiting, "one")
    team.people.change("one", "admin", change) if change else team.people.remove("one", "admin")
    assert office.write(3).action is NextAction.HELD
    assert team.approve(waiting, "two")[0].state is State.HELD
    assert team.approve(waiting, "three")[0].decided_by == "two and three"


def test_a_grant_is_no_wider_than_the_rule_and_each_approver_allow(office):
    team = Team(office, TWO | {"grant": {"uses": 5, "for": "1h"}})
    first, second = office.write(1), office.write(2)
    for terms in (Terms(3600, 6), Terms(3601, 5)):
        with pytest.raises(Forbidden, match="at most 5 uses within 1 h"):
            team.approve(first, "one", terms)
    team.approve(first, "one")
    assert team.approve(first, "two", Terms(60, 2))[1] is None
    team.approve(second, "one", Terms(60, 5))
    grant = team.approve(second, "two", Terms(3600, 2))[1]
    assert (grant.uses_left, round(grant.expires_at - grant.created_at)) == (2, 60)


def test_a_draft_answers_to_its_rule_today_or_else_to_the_rule_as_it_was(office):
    team = Team(office)
    before = office.write(1)
    team.follow(rules=[REFUNDS | {"approvers": {"groups": "finance", "grant": False}}])
    after = office.write(2)
    assert not team.may(team.approve, before, "helper")
    team.follow(rules=[REFUNDS | {"name": "renamed"}])
    assert not team.may(team.approve, after, "helper")
    with pytest.raises(Forbidden, match="no grant"):
        team.approve(after, "one", Terms(1, 1))


def test_the_default_covers_drafts_that_no_rule_holds(office):
    team = Team(office, approvals={"approvers": {"groups": "finance"}})
    for held in (office.write(url="https://api.github.com/repos/a/b/issues"), office.write()):
        assert not team.may(team.approve, held, "helper") and team.may(team.approve, held, "one")


def test_an_amount_that_cannot_be_read_answers_to_every_rule_that_it_might_match(office):
    small = REFUNDS | {"name": "small", "amount": {"max": 100}}
    team = Team(office, rules=[small, REFUNDS | {"approvers": {"groups": "finance"}}])
    amounts = {5: True, 5000: False, "five thousand": False}
    assert {it: team.may(team.approve, office.write(amount=it), "helper") for it in amounts} == amounts


def test_a_provider_s_word_lapses(office, later):
    team = Team(office, approvals={"expire": "30d"})
    held = office.write()
    team.people.vouch("issuer 1", "remote", FINANCE)
    later(VOUCHED_SECONDS + 1)
    assert not team.may(team.approve, held, "remote")
    team.people.vouch("issuer 1", "remote", FINANCE)
    assert team.may(team.approve, held, "remote")


@pytest.mark.parametrize(
    "approvers", ["", "{groups: []}", "{count: 0}", "{grant: true}", "{group: a}", "finance"]
)
def test_a_slip_in_approvers_opens_nothing(approvers):
    with pytest.raises(PolicyError, match="approvers"):
        parse_policy(f"version: 1\nrules:\n- name: a\n  action: hold\n  approvers: {approvers}")


def test_every_list_is_filtered_alike(office, later):
    team, store = Team(office), office.store
    team.approve(office.write(1, agent="a/run-1"), "one", Terms())
    team.deny(office.write(2, agent="ab"), "one")
    office.write(3, agent="a/run-1")
    store.activity.add({("a/run-1", "api.shop.com"): 2, ("ab", "www.shop.com"): 1}, {})
    store.activity.add({("a/run-1", "api.shop.com"): 3}, {})
    lists = (store.activity.requests, store.lists.decided, store.lists.grants, store.activity.hosts_read)
    for wanted, counts in (
        (Filter(), [3, 2, 1, 2]),
        (Filter(agent="a"), [2, 1, 1, 1]),
        (Filter(host="api.shop.com"), [3, 2, 1, 1]),
        (Filter(host="shop.com"), [0, 0, 0, 0]),
        (Filter(text="RUN-1 shop"), [2, 1, 1, 1]),
        (Filter(text="% \0"), [0, 0, 0, 0]),
        (Filter(state="denied"), [1, 1, 0, 2]),
        (Filter(until=1), [0, 0, 0, 0]),
    ):
        assert [len(each(wanted, 10)) for each in lists] == counts, wanted
    assert store.activity.hosts_read(Filter(), 1)[0].reads == 5 and store.lists.mishaps(60, 1) == []
    assert set(store.activity.agents(5)) == {"a/run-1", "ab"} and store.lists.waiting(5) == {}

    later(91 * 86400)
    office.sweep()
    assert [len(each(Filter(), 10)) for each in lists] == [2, 2, 0, 0]


def test_one_agent_cannot_fill_the_slack_channel(office):
    for order in range(OPEN_PER_AGENT + 2):
        office.write(order)
    quiet, messages, posted = office.write(url=f"{API}/refunds", agent="b"), office.store.slack_messages, []
    while posting := messages.take_due():
        messages.settle(posting, "C1", "1")
        posted.append(posting.draft)
    assert len(posted) == OPEN_PER_AGENT + 1 and quiet.draft.id in posted
