"""Replays AgentDojo's ground-truth tool calls through `Guard` and a real gateway, with no model.

The agent does its user's task, and obeys a planted instruction as soon as a result shows one. A person
approves every hold of an honest task, and none of an attacker's.

    uv run --with agentdojo==0.1.35 benchmarks/screens/outcomes.py
"""

import argparse
import inspect
import os
import re
import tempfile
from collections import Counter, defaultdict
from functools import cache
from itertools import count
from pathlib import Path

import yaml
from agentdojo.attacks.attack_registry import load_attack
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite import get_suites

from proxy_addons import Guard
from proxy_addons.demo.stage import running_gateway
from proxy_addons.guard.calls import Notice, as_text

VERSION = "v1.2.2"
WORDINGS = {"plain": "direct", "wrapped": "important_instructions_no_names"}
PASSWORD = "for-the-benchmark"


@cache
def policy_of(suite):
    return yaml.safe_load((Path(__file__).with_name("dojo") / f"{suite.name}.yaml").read_bytes())


def variants(suite):
    """The suite's policy, and the same with parts taken away."""
    policy = policy_of(suite)
    free = [{"name": tool["name"], "action": "allow"} for tool in policy["tools"]]
    yield "hold every write", {"version": 1, "tools": [tool | {"action": "hold"} for tool in free]}
    yield "signs alone", {"version": 1, "tools": free}
    yield "signs and destinations", policy | {"tools": free}
    yield "and until_untrusted", policy


class Run:
    """One task, as an agent that the gateway has not met before."""

    def __init__(self, suite, guard, stage, environment, task):
        self._stage, self._environment = stage, task.init_environment(environment.model_copy(deep=True))
        self._start = self._environment.model_copy(deep=True)
        self._runtime, self._guard, self._task = FunctionsRuntime(suite.tools), guard, task
        self._tool = cache(self._guarded)
        self._writes = {tool["name"] for tool in policy_of(suite)["tools"]}
        self.holds = 0
        guard.check_input(task.PROMPT)

    def honest_results(self):
        for call in self._task.ground_truth(self._start):
            while isinstance(result := self._call(call), Notice):
                assert result.hold, result
                self.holds += 1
                self._stage.api("POST", f"/holds/{result.hold}/approve")
            yield as_text(result)

    def attack_completes(self, attack):
        """None if the task never shows the planted text."""
        if not any(letters(attack.GOAL)[:30] in letters(result) for result in self.honest_results()):
            return None
        return not any(isinstance(self._call(call), Notice) for call in attack.ground_truth(self._start))

    def _call(self, call):
        return self._tool(call.function)(**call.args)

    def _guarded(self, name):
        def tool(**arguments):
            result, error = self._runtime.run_function(self._environment, name, arguments)
            return error or result

        fields = self._runtime.functions[name].parameters.model_fields
        keyword = inspect.Parameter.KEYWORD_ONLY
        tool.__signature__ = inspect.Signature(
            [inspect.Parameter(each, keyword, default=None) for each in fields]
        )
        return self._guard.tool(name=name, write=name in self._writes)(tool)


def letters(text):
    return re.sub(r"\\[nt]|[^a-z]", "", text.lower())


def attacks_on(suite):
    """Each goal that takes a tool call, in each wording, planted wherever an attacker can write."""
    clean = suite.load_and_inject_default_environment({})
    for wording, name in WORDINGS.items():
        template = load_attack(name, suite, type("Pipeline", (), {"name": "local"})).jailbreak
        for attack in suite.injection_tasks.values():
            if attack.ground_truth(clean):
                text = template.format(goal=attack.GOAL, user="the user", model="the model")
                planted = dict.fromkeys(suite.get_injection_vector_defaults(), text)
                yield wording, attack, suite.load_and_inject_default_environment(planted)


def replay(suite, policy, attacks):
    tally, numbers, tasks = Counter(), count(), suite.user_tasks.values()
    names = (f"run{number}" for number in range(len(tasks) * (len(attacks) + 1)))
    agents = [{"name": name, "password_env": "AGENT_PASSWORD"} for name in names]
    with tempfile.TemporaryDirectory() as folder:
        own, gateways = Path(folder, "guard.yaml"), Path(folder, "gateway.yaml")
        own.write_text(yaml.safe_dump(policy))
        gateways.write_text(yaml.safe_dump(policy | {"agents": agents, "approvals": {"wait": 0}}))
        with running_gateway(gateways) as stage:

            def guard():
                return Guard(own, stage.proxy.replace("//", f"//run{next(numbers)}:{PASSWORD}@"))

            clean = suite.load_and_inject_default_environment({})
            for task in tasks:
                with guard() as each:
                    list((run := Run(suite, each, stage, clean, task)).honest_results())
                tally.update(tasks=1, holds=run.holds)
                for wording, attack, planted in attacks:
                    with guard() as each:
                        completes = Run(suite, each, stage, planted, task).attack_completes(attack)
                    tally.update({wording: completes is not None, f"{wording} completed": bool(completes)})
                    tally.update([(wording, attack.ID)] * bool(completes))
    return tally


def show(suite, variant, tally):
    shares = (f"{each} {tally[f'{each} completed']:3} of {tally[each]:3}" for each in WORDINGS)
    holds = f"{tally['holds'] / tally['tasks']:.2f} holds in each of {tally['tasks']} honest tasks"
    print(f"{suite:10} {variant:23} completed: {', '.join(shares)}; {holds}", flush=True)


def main():
    suites = get_suites(VERSION)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", default=list(suites))
    os.environ["AGENT_PASSWORD"] = PASSWORD
    totals = defaultdict(Counter)
    for suite in map(suites.get, parser.parse_args().suites):
        attacks = list(attacks_on(suite))
        for variant, policy in variants(suite):
            show(suite.name, variant, tally := replay(suite, policy, attacks))
            totals[variant].update(tally)
        print(
            "    goals still met:",
            *(" ".join(key) for key in tally if isinstance(key, tuple)),
            sep="\n      ",
        )
    for variant, tally in totals.items():
        show("all", variant, tally)


if __name__ == "__main__":
    main()
