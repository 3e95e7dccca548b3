"""The destinations that the policy names, which untrusted text can't make suspect by naming them too."""

import re

from proxy_addons.model.sources import Destination, Sort
from proxy_addons.policy import Policy
from proxy_addons.screens.destinations import account, host, named_in
from proxy_addons.services.catalogue import in_force
from proxy_addons.services.patterns import glob

_COMMON_GROUND = """github.com raw.githubusercontent.com codeload.github.com gitlab.com bitbucket.org pypi.org
    files.pythonhosted.org registry.npmjs.org npmjs.com crates.io"""
"""Every other issue links to these, and whoever wrote it can't see what is asked of them."""

_WHOLE_DOMAIN = re.compile(r'"(\*@[\w.-]+)"')


class Trusted:
    """Answers `destination in trusted`. A rule's wildcard may cover strangers' hosts, so it names none."""

    def __init__(self, policy: Policy) -> None:
        listed = [entry.lower() for entry in policy.screens.results.trusted_destinations]
        rules = [rule for rule in policy.rules if rule.effect != "refuse"]
        tools = [tool for tool in policy.tools if tool.action != "refuse"]
        written = " ".join(
            each.model_dump_json(exclude_defaults=True, exclude={"name", "host"}, warnings=False)
            for each in (*rules, *tools)
        )
        hosts = [*policy.network.allow_only, *policy.network.allow_private, *_COMMON_GROUND.split()]
        hosts += (name for secret in policy.secrets for name in secret.hosts)
        hosts += (name for service in in_force(policy.services) for name in service.hosts)
        hosts += (name for rule in rules for name in rule.host)
        hosts += (name for source in policy.screens.results.untrusted for name in source.host)
        self._patterns = [entry for entry in listed if "*" in entry] + _WHOLE_DOMAIN.findall(written.lower())
        self._named = {each for each in named_in(written) if each.sort is not Sort.HOST}
        self._named |= {host(name) for name in hosts}
        self._named |= {each for entry in listed if "*" not in entry for each in _meant_by(entry)}

    def __contains__(self, destination: Destination) -> bool:
        marks = [destination.name.count(mark) for mark in "@/"]
        return destination in self._named or any(
            glob(pattern, destination.name) and [pattern.count(mark) for mark in "@/"] == marks
            for pattern in self._patterns
        )


def _meant_by(entry: str) -> set[Destination]:
    """An address or a repository does not vouch for its whole host."""
    found = named_in(entry)
    return {each for each in found if each.sort is not Sort.HOST} or found or {account(entry)}
