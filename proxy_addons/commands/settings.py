"""The part of a policy that the check reads, as plain values, which need no schema."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from proxy_addons.model.command_kinds import MAX_SIZE, Kind

if TYPE_CHECKING:
    from proxy_addons.policy import Policy

_KNOWN_SERVICES = {Kind.GIT_PUSH, Kind.PUBLISH, Kind.DEPLOY, Kind.GITHUB_WRITE, Kind.CLOUD_UPLOAD}
_OTHER_WRITES = {Kind.HTTP_WRITE, Kind.CODE_WRITE}


class Settings(NamedTuple):
    allow: Collection[Kind] = ()
    advice: Mapping[Kind, str] = MappingProxyType({})
    unknown: str = "allow"
    leave_to_gateway: bool = False
    tool_folders: Collection[Path] = ()
    max_size: int = MAX_SIZE
    tools: Collection[str] = ()
    unmatched_writes: str = "refuse"

    @classmethod
    def of(cls, policy: Policy) -> Settings:
        tools = tuple(tool.name for tool in policy.tools)
        return cls(**dict(policy.commands), tools=tools, unmatched_writes=policy.unmatched_writes)

    @property
    def refused(self) -> set[Kind]:
        allowed = set(self.allow)
        if self.unknown == "allow":
            allowed.add(Kind.UNKNOWN)
        if self.leave_to_gateway:
            allowed |= _KNOWN_SERVICES | (_OTHER_WRITES if self.unmatched_writes != "refuse" else set())
        return set(Kind) - allowed
