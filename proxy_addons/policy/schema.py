"""The whole policy. `Policy(version=1)` is the built-in default."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator
from pydantic_core import PydanticCustomError

from proxy_addons.policy.addons import Addon
from proxy_addons.policy.agents import Agent
from proxy_addons.policy.approvals import Approvals
from proxy_addons.policy.commands import Commands
from proxy_addons.policy.examples import Example
from proxy_addons.policy.hosts import as_address
from proxy_addons.policy.network import Budgets, Limits, Network, Redirects, Timeouts
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.screens import Screens
from proxy_addons.policy.secrets import Secret
from proxy_addons.policy.services import Service
from proxy_addons.policy.tools import Tool
from proxy_addons.policy.values import AnyCase, Many, Section, UniqueNames, suggest


class Policy(Section):
    # model_construct() gives a section's defaults without building its validator at import.
    version: Annotated[Literal[1], BeforeValidator(lambda value: 1 if value in ("1", 1.0) else value)]
    network: Network = Network.model_construct()
    redirects: Redirects = Redirects.model_construct()
    limits: Limits = Limits.model_construct()
    budgets: Budgets = Budgets.model_construct()
    timeouts: Timeouts = Timeouts.model_construct()
    approvals: Approvals = Approvals.model_construct()
    unmatched_writes: Annotated[Literal["refuse", "hold"], AnyCase] = "refuse"
    rules: Annotated[Many[Rule], UniqueNames] = ()
    services: Annotated[Many[Service], UniqueNames] = ()
    agents: Annotated[Many[Agent], UniqueNames] = ()
    secrets: Annotated[Many[Secret], UniqueNames] = ()
    tools: Annotated[Many[Tool], UniqueNames] = ()
    addons: Many[Addon] = ()
    commands: Commands = Commands.model_construct()
    screens: Screens = Screens.model_construct()
    tests: Many[Example] = ()

    @model_validator(mode="after")
    def _agents_exist(self) -> Self:
        known = [agent.name for agent in self.agents]
        mentions = [(("rules", n, "agent"), rule.agent) for n, rule in enumerate(self.rules)]
        mentions += [(("secrets", n, "agents"), secret.agents) for n, secret in enumerate(self.secrets)]
        for key, names in mentions:
            for name in names:
                if name not in known and (known or not as_address(name)):
                    hint = suggest(name, known) if known else "Add it under agents."
                    context = {"key": key, "name": name, "hint": hint}
                    raise PydanticCustomError("unknown_agent", "no agent is named '{name}'. {hint}", context)
        return self

    @model_validator(mode="after")
    def _tools_exist(self) -> Self:
        known = [tool.name for tool in self.tools if tool.requests]
        for number, secret in enumerate(self.secrets):
            for name in set(secret.tools).difference(known):
                hint = suggest(name, known) if known else "Declare it under tools, with its requests."
                context = {"key": ("secrets", number, "tools"), "name": name, "hint": hint}
                raise PydanticCustomError("unknown_tool", "no HTTP tool is named '{name}'. {hint}", context)
        return self
