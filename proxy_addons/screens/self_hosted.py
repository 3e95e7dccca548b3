"""Where a vendor's token may sign in although the host is not the vendor's."""

import re

from proxy_addons.model.target import Target
from proxy_addons.policy import Policy
from proxy_addons.policy.hosts import HostSet
from proxy_addons.screens.key_formats import Format


class SelfHosted:
    """A GitLab or a model gateway, say, is known by a host that the policy names and by its API's paths."""

    def __init__(self, policy: Policy) -> None:
        named = [*policy.network.allow_only, *policy.network.allow_private]
        named += (host for rule in policy.rules if rule.effect != "refuse" for host in rule.host)
        named += (host for service in policy.services for host in service.hosts)
        named += (host for secret in policy.secrets for host in secret.hosts)
        # A wildcard may cover strangers' hosts, as *.github.io does.
        self._named = HostSet(host for host in named if "*" not in host and "/" not in host)

    def takes(self, kind: Format, target: Target) -> bool:
        return target.host in self._named and bool(
            kind.self_hosted and re.search(kind.self_hosted, target.path)
        )
