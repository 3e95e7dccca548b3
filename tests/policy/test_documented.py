import pytest

from proxy_addons.decision.examples import judge_example, mismatch
from tests.asking import ask, judge, outcome
from tests.recipes import recipe


@pytest.mark.parametrize("place", [("rules.md", "An example"), ("services.md", "Extending and overriding")])
def test_the_manuals_policies_pass_their_own_tests(place):
    found = judge(recipe(*place).removeprefix("version: 1\n"))
    tests = found.rulebook.policy.tests
    assert tests and [mismatch(test, judge_example(found, test)[0]) for test in tests] == [None] * len(tests)


@pytest.mark.parametrize(("name", "expected"), [("test/db", "allowed"), ("live/db", "held")])
def test_the_rule_for_one_secret_covers_only_that_one(name, expected):
    headers = {"X-Amz-Target": "secretsmanager.GetSecretValue"}
    asked = ask("POST secretsmanager.eu-west-1.amazonaws.com/", {"SecretId": name}, headers=headers)
    assert outcome(asked, recipe("services.md", "Reads of stored secrets")) == expected
