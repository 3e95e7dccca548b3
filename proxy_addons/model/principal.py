"""Who a request is made for."""

from dataclasses import dataclass

RUN_LOGIN = "holdgate-run"
"""The user name that goes with a run's password in a proxy's URL."""


@dataclass(frozen=True, slots=True)
class Principal:
    agent: str
    """Its name in the policy, or its address when the policy lists none. Rules and secrets match this."""
    run: str = ""
    """One of the agent's runs, when they are told apart."""
    owner: str = ""
    """The person that the run works for."""

    @property
    def name(self) -> str:
        """Drafts, grants and marks belong to this name, so runs share none of them."""
        return f"{self.agent}/{self.run}" if self.run else self.agent


def agent_in(name: str) -> str:
    """Of a principal's `name`. Budgets belong to the agent, so that many runs don't multiply them."""
    return name.partition("/")[0]


NOBODY = Principal("")
