"""Who is asking."""

import hmac
from collections.abc import Iterable, Mapping
from ipaddress import ip_address, ip_network

from proxy_addons.model.principal import Principal
from proxy_addons.model.request import read_basic
from proxy_addons.policy.agents import Agent


class Directory:
    def __init__(
        self, agents: Iterable[Agent], passwords: Mapping[str, str], run_tokens: Mapping[str, str]
    ) -> None:
        self._run_tokens = run_tokens
        self.agents = {agent.name: agent for agent in agents}
        self._passwords = {name: password.encode() for name, password in passwords.items()}
        networks = [
            (ip_network(cidr), name) for name, agent in self.agents.items() for cidr in agent.addresses
        ]
        self._narrowest_first = sorted(networks, key=lambda entry: -entry[0].prefixlen)

    @property
    def takes_passwords(self) -> bool:
        return bool(self._passwords)

    def identify(self, source: str, proxy_authorization: str) -> Principal | None:
        """A wrong password is nobody, whatever the source address."""
        agent = self._agent(source, proxy_authorization)
        return Principal(agent) if agent else None

    def starter(self, token: str) -> str | None:
        """The agent whose runs this token may start."""
        tokens = self._run_tokens.items()
        return next((name for name, own in tokens if hmac.compare_digest(own.encode(), token.encode())), None)

    def _agent(self, source: str, proxy_authorization: str) -> str | None:
        if not self.agents:
            return source
        if proxy_authorization and self._passwords:
            name, _, password = (read_basic(proxy_authorization) or "").partition(":")
            expected = self._passwords.get(name)
            return name if expected and hmac.compare_digest(expected, password.encode("latin-1")) else None
        address = ip_address(source)
        address = getattr(address, "ipv4_mapped", None) or address
        return next((name for network, name in self._narrowest_first if address in network), None)
