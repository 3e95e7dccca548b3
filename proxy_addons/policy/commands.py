"""The check on shell commands and scripts."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from proxy_addons.model.command_kinds import MAX_SIZE, Kind
from proxy_addons.policy.values import AnyCase, File, Many, Section, Size

_ALWAYS_ON = {
    Kind.DECISION: "an agent may never decide on its own drafts. Remove it.",
    Kind.UNKNOWN: "this has a key of its own. Write `unknown: allow`.",
}


def _optional(kind: Kind) -> Kind:
    if kind in _ALWAYS_ON:
        raise ValueError(_ALWAYS_ON[kind])
    return kind


class Commands(Section):
    allow: Many[Annotated[Kind, AnyCase, AfterValidator(_optional)]] = ()
    advice: dict[Annotated[Kind, AnyCase], str] = Field(default_factory=dict)
    unknown: Annotated[Literal["allow", "refuse"], AnyCase] = "allow"
    """What can't be known before it runs."""
    leave_to_gateway: bool = False
    """Let through the kinds that the gateway holds for approval anyway."""
    tool_folders: Many[File] = ()
    """Where custom tools are saved. The hook checks every script written there."""
    max_size: Size = MAX_SIZE
