"""The gateway that a sandbox leads to, and what of it must be kept from the command."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from proxy_addons.policy import Policy, load_policy
from proxy_addons.policy.network import split_endpoint


@dataclass(frozen=True)
class GatewayInfo:
    listen: tuple[str, int]
    run_token: str = field(repr=False)
    policy: Path | None = None
    addon_files: Sequence[Path] = ()
    secret_paths: Sequence[Path] = ()
    secret_variables: Sequence[str] = ()
    loopback_ports: Sequence[int] = ()

    @classmethod
    def described(cls, answer: Mapping[str, Any], admin_host: str) -> Self:
        """From the admin API's answer. One that listens everywhere is reached where its API is."""
        host, port = split_endpoint(answer["listen"])
        return cls(
            listen=(admin_host if host in ("0.0.0.0", "::") else host, port),
            run_token=answer["run_token"],
            policy=Path(answer["policy"]) if answer["policy"] else None,
            addon_files=[Path(path) for path in answer["addon_files"]],
            secret_paths=[Path(path) for path in (answer["state"], *answer["secret_files"])],
            secret_variables=answer["secret_variables"],
            loopback_ports=answer["loopback_ports"],
        )

    def uses(self, policy: Path) -> bool:
        return self.policy is not None and self.policy.resolve() == policy.resolve()

    @property
    def shown_policy(self) -> Path | None:
        """For the checks that run inside the sandbox, unless a credential is written in it."""
        if not self._loaded:
            return None
        webhook, upstream = self._loaded.approvals.webhook, self._loaded.network.upstream_proxy
        return None if (webhook and webhook.url) or "@" in (upstream or "") else self.policy

    def policy_paths(self) -> set[Path]:
        """The policy, and the files that it names."""
        return {self.policy, *self.addon_files, *_paths_in(self._loaded)} if self.policy else set()

    @cached_property
    def _loaded(self) -> Policy | None:
        """A gateway in a container has its policy elsewhere."""
        return load_policy(self.policy) if self.policy and os.access(self.policy, os.R_OK) else None


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | tuple | list):
        for part in value:
            yield from _paths_in(part)
