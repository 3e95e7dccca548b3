"""The gateway that a sandbox leads to, and what of it must be kept from the command."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from proxy_addons.policy import load_policy
from proxy_addons.policy.network import split_endpoint


@dataclass(frozen=True)
class GatewayInfo:
    listen: tuple[str, int]
    policy: Path | None
    addon_files: Sequence[Path]
    secret_paths: Sequence[Path]
    secret_variables: Sequence[str]

    @classmethod
    def described(cls, answer: Mapping[str, Any], admin_host: str) -> Self:
        """From the admin API's answer. One that listens everywhere is reached where its API is."""
        host, port = split_endpoint(answer["listen"])
        return cls(
            listen=(admin_host if host in ("0.0.0.0", "::") else host, port),
            policy=Path(answer["policy"]) if answer["policy"] else None,
            addon_files=[Path(path) for path in answer["addon_files"]],
            secret_paths=[Path(path) for path in (answer["state"], *answer["secret_files"])],
            secret_variables=answer["secret_variables"],
        )

    def uses(self, policy: Path) -> bool:
        return self.policy is not None and self.policy.resolve() == policy.resolve()

    def policy_paths(self) -> set[Path]:
        """The policy, and the files that it names. A gateway in a container has them elsewhere."""
        if not self.policy:
            return set()
        readable = os.access(self.policy, os.R_OK)
        return {self.policy, *self.addon_files, *(_paths_in(load_policy(self.policy)) if readable else ())}


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | tuple | list):
        for part in value:
            yield from _paths_in(part)
