"""A policy made ready for use: rules indexed, secrets read, roots loaded."""

import os
from pathlib import Path

from proxy_addons.decision.agents import Directory
from proxy_addons.decision.judge import Judge
from proxy_addons.engine.resolver import Resolver
from proxy_addons.engine.scripts import Scripts
from proxy_addons.engine.tls import origin_context
from proxy_addons.engine.upstream import Upstream
from proxy_addons.notify.webhook import Hook
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.screens import Screens

SHORTEST_SECRET = 8
"""A shorter one would be found, and scrubbed, in ordinary text."""


class Config:
    def __init__(self, policy: Policy) -> None:
        """Raises PolicyError if something that the policy names is missing."""
        network = policy.network
        self.policy = policy
        self.secrets = {
            s.name: _read(f"secrets: {s.name}", s.env, s.file, SHORTEST_SECRET) for s in policy.secrets
        }
        passwords = {
            agent.name: _read(f"agents: {agent.name}", agent.password_env, agent.password_file)
            for agent in policy.agents
            if agent.password_env or agent.password_file
        }
        self.directory = Directory(policy.agents, passwords)
        login = network.upstream_proxy_auth_env and _read(
            "network.upstream_proxy_auth_env", network.upstream_proxy_auth_env, None
        )
        self.upstream = Upstream(network, login) if network.upstream_proxy else None
        self.webhook = Hook.from_policy(policy.approvals.webhook) if policy.approvals.webhook else None
        self.judge = Judge(policy, self.secrets)
        self.screens = Screens(policy, self.secrets)
        self.scripts = Scripts(policy.addons)
        try:
            self.origin_tls = origin_context(network.upstream_ca)
            self.resolver = Resolver(network.nameservers, policy.timeouts.dns)
        except ValueError as error:
            raise PolicyError(f"network: {error}.") from None


class CurrentConfig:
    """The config in force. A reload replaces it whole."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @property
    def policy(self) -> Policy:
        return self.config.policy


def secret_sources(policy: Policy) -> tuple[list[str], list[Path]]:
    """The variables and files that the gateway's secrets come from, which a sandbox must hide."""
    webhook = policy.approvals.webhook
    variables = [secret.env for secret in policy.secrets] + [agent.password_env for agent in policy.agents]
    variables += [
        policy.network.upstream_proxy_auth_env,
        *([webhook.url_env, webhook.secret_env] if webhook else []),
    ]
    files = [secret.file for secret in policy.secrets] + [agent.password_file for agent in policy.agents]
    if shared_ca := os.environ.get("HOLDGATE_CA_FILE"):
        files.append(Path(shared_ca).absolute())
    return list(filter(None, variables)), list(filter(None, files))


def _read(key: str, variable: str | None, file: Path | None, shortest: int = 1) -> str:
    source = f"the file {file}" if file else f"the variable {variable}"
    try:
        value = (file.read_text("utf-8-sig") if file else os.environ.get(variable or "", "")).strip()
    except (OSError, UnicodeError) as error:
        raise PolicyError(f"{key}: {source} can't be read ({type(error).__name__}).") from None
    if not value:
        raise PolicyError(f"{key}: {source} is not set, or is empty.")
    if len(value) < shortest or not (value.isascii() and value.isprintable()):
        raise PolicyError(f"{key}: {source} must hold one line of at least {shortest} ASCII characters.")
    return value
