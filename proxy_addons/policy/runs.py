"""What one run adds to the policy: its user's keys, the telemetry to turn away, and a preset."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from proxy_addons.model.principal import Principal
from proxy_addons.policy.conditions import PathPattern
from proxy_addons.policy.hosts import Host
from proxy_addons.policy.secrets import Variable
from proxy_addons.policy.values import AnyCase, Duration, Many, Section

LONGEST_RUN = 30 * 86400

Preset = Annotated[Literal["coding"], AnyCase]
Label = Annotated[str, StringConstraints(max_length=255)]


class LentKey(Section):
    variable: Annotated[Variable, StringConstraints(max_length=64)]
    value: Annotated[str, StringConstraints(pattern=r"^[ -~]{8,8192}$")] = Field(repr=False)
    hosts: Annotated[Many[Host], Field(min_length=1)]
    query: Many[str] = ()


class Unwanted(Section):
    """Writes that are refused without troubling anyone."""

    host: Annotated[Many[Host], Field(min_length=1)]
    path: Many[PathPattern] = ()


class RunPlan(Section):
    """What the program that starts a run asks for."""

    labels: Annotated[Many[Label], Field(max_length=4)] = ()
    """The words of the run's name, such as the command, the folder and the user."""
    owner: Label = ""
    lasts: Annotated[Duration, Field(gt=0, le=LONGEST_RUN)] = LONGEST_RUN
    keys: Annotated[Many[LentKey], Field(max_length=100)] = ()
    quiet: Annotated[Many[Unwanted], Field(max_length=100)] = ()
    repository: Annotated[str, StringConstraints(pattern=r"^[\w.-]+(/[\w.~-]+)+$", max_length=255)] | None = (
        None
    )
    """Such as github.com/acme/app."""
    preset: Preset | None = None


@dataclass(frozen=True)
class Run:
    principal: Principal
    plan: RunPlan
    branches: tuple[str, ...]
    """The refs that it has created in its repository."""

    @property
    def repository(self) -> str | None:
        return self.plan.repository and self.plan.repository.lower()
