"""A policy made ready for use: rules indexed, secrets read, roots loaded."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path

from proxy_addons.credentials.hiding import places_of
from proxy_addons.credentials.keyring import Keyring
from proxy_addons.credentials.sources import Unavailable, read_line
from proxy_addons.decision.agents import Directory
from proxy_addons.decision.judge import Judge
from proxy_addons.decision.runs import lent_values, policy_for
from proxy_addons.engine.resolver import Resolver
from proxy_addons.engine.scripts import Scripts
from proxy_addons.engine.tls import origin_context
from proxy_addons.engine.upstream import Upstream
from proxy_addons.notify.slack import SlackApp
from proxy_addons.notify.webhook import Hook
from proxy_addons.policy import Policy, PolicyError
from proxy_addons.policy.runs import Run
from proxy_addons.policy.secrets import Source
from proxy_addons.screens import Screens


class Config:
    run: Run | None = None

    def __init__(self, policy: Policy, given: Mapping[str, str] | None = None) -> None:
        """Raises PolicyError if something that the policy names is missing, and is not a secret `given`."""
        network = policy.network
        self.policy = policy
        passwords = {
            agent.name: _read(f"agents: {agent.name}", agent.password_env, agent.password_file)
            for agent in policy.agents
            if agent.password_env or agent.password_file
        }
        run_tokens = {
            agent.name: _read(f"agents: {agent.name}", agent.run_token_env, None)
            for agent in policy.agents
            if agent.run_token_env
        }
        self.directory = Directory(policy.agents, passwords, run_tokens)
        login = network.upstream_proxy_auth_env and _read(
            "network.upstream_proxy_auth_env", network.upstream_proxy_auth_env, None
        )
        self.upstream = Upstream(network, login) if network.upstream_proxy else None
        self.webhook = (
            Hook.from_policy(policy.approvals.webhook, network.upstream_ca)
            if policy.approvals.webhook
            else None
        )
        oidc, slack = policy.approvals.oidc, policy.approvals.slack
        self.oidc_secret = _read("approvals.oidc", oidc.client_secret_env, None) if oidc else ""
        self.slack = slack and SlackApp(
            slack,
            network.upstream_ca,
            *(_read("approvals.slack", name, None) for name in (slack.token_env, slack.signing_secret_env)),
        )
        self.keyring = Keyring(policy, self.upstream, given)
        self.judge = Judge(policy, self.keyring.own)
        self.screens = Screens(policy, self.keyring.own)
        self.scripts = Scripts(policy.addons)
        try:
            self.origin_tls = origin_context(network.upstream_ca)
            self.resolver = Resolver(network.nameservers, policy.timeouts.dns)
        except ValueError as error:
            raise PolicyError(f"network: {error}.") from None

    def for_run(self, run: Run) -> "Config":
        config = copy.copy(self)
        config.run, config.policy = run, policy_for(self.policy, run)
        if lent := lent_values(self.policy, run):
            config.keyring = Keyring(config.policy, self.upstream, self.keyring.fixed | lent)
        config.judge = Judge(config.policy, config.keyring.own, run)
        return config


class CurrentConfig:
    """The config in force. A reload replaces it whole."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @property
    def policy(self) -> Policy:
        return self.config.policy


def secret_sources(policy: Policy) -> tuple[list[str], list[Path]]:
    """The variables and files that the gateway's secrets come from, which a sandbox must hide."""
    webhook, oidc, slack = policy.approvals.webhook, policy.approvals.oidc, policy.approvals.slack
    places = [place for secret in policy.secrets for place in places_of(secret)]
    variables = [agent.password_env for agent in policy.agents] + [it for it in places if isinstance(it, str)]
    variables += [
        *(agent.run_token_env for agent in policy.agents),
        policy.network.upstream_proxy_auth_env,
        *([webhook.url_env, webhook.secret_env] if webhook else []),
        *([oidc.client_secret_env] if oidc else []),
        *([slack.token_env, slack.signing_secret_env] if slack else []),
    ]
    files = [agent.password_file for agent in policy.agents] + [it for it in places if isinstance(it, Path)]
    if shared_ca := os.environ.get("HOLDGATE_CA_FILE"):
        files.append(Path(shared_ca).absolute())
    return list(filter(None, variables)), list(filter(None, files))


def _read(key: str, variable: str | None, file: Path | None) -> str:
    try:
        return read_line(Source.model_construct(env=variable, file=file), shortest=1)
    except Unavailable as error:
        raise PolicyError(f"{key}: {error}.") from None
