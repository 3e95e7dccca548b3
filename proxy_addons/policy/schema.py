"""The whole policy. `Policy(version=1)` is the built-in default."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator
from pydantic_core import PydanticCustomError

from proxy_addons.policy.addons import Addon
from proxy_addons.policy.agents import Agent, Unmatched
from proxy_addons.policy.approvals import Approvals
from proxy_addons.policy.commands import Commands
from proxy_addons.policy.examples import Example
from proxy_addons.policy.hosts import as_address
from proxy_addons.policy.network import Budgets, Limits, Network, Redirects, Timeouts
from proxy_addons.policy.rules import Rule
from proxy_addons.policy.runs import Preset
from proxy_addons.policy.screens import Screens
from proxy_addons.policy.secrets import Secret
from proxy_addons.policy.services import Service
from proxy_addons.policy.tools import Tool
from proxy_addons.policy.values import File, Many, Section, UniqueNames, suggest

Version = Annotated[Literal[1], BeforeValidator(lambda value: 1 if value in ("1", 1.0) else value)]


class Includes(Section):
    include: Many[File]


class Included(Section):
    """A file that a policy includes. Its items go ahead of the policy's own."""

    version: Version = 1
    rules: Many[Rule] = ()
    services: Many[Service] = ()
    agents: Many[Agent] = ()
    secrets: Many[Secret] = ()
    tools: Many[Tool] = ()
    tests: Many[Example] = ()


class Policy(Section):
    # model_construct() gives a section's defaults without building its validator at import.
    version: Version
    include: Many[File] = ()
    network: Network = Network.model_construct()
    redirects: Redirects = Redirects.model_construct()
    limits: Limits = Limits.model_construct()
    budgets: Budgets = Budgets.model_construct()
    timeouts: Timeouts = Timeouts.model_construct()
    approvals: Approvals = Approvals.model_construct()
    unmatched_writes: Unmatched = "refuse"
    preset: Preset | None = None
    rules: Annotated[Many[Rule], UniqueNames] = ()
    services: Annotated[Many[Service], UniqueNames] = ()
    agents: Annotated[Many[Agent], UniqueNames] = ()
    secrets: Annotated[Many[Secret], UniqueNames] = ()
    tools: Annotated[Many[Tool], UniqueNames] = ()
    addons: Many[Addon] = ()
    commands: Commands = Commands.model_construct()
    screens: Screens = Screens.model_construct()
    tests: Many[Example] = ()

    def unmatched_writes_of(self, name: str) -> Unmatched:
        own = (agent.unmatched_writes for agent in self.agents if agent.name == name)
        return next(own, None) or self.unmatched_writes

    @property
    def observed(self) -> list[str]:
        """The agents whose writes pass without a rule, or `*` if none is listed and all do."""
        names = [agent.name for agent in self.agents] or ["*"]
        return [name for name in names if self.unmatched_writes_of(name) == "observe"]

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
