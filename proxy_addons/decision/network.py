"""May a request go to this host, port and address?"""

from collections.abc import Iterable

from proxy_addons.decision.addresses import is_public, sounds_local, unwrap
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Reason, Verdict, refuse
from proxy_addons.policy.hosts import HostSet, as_address
from proxy_addons.policy.network import Network

_GO_PUBLIC = "Use a public address, or ask the user to add it to network.allow_private."


class NetworkRules:
    """Each check gives a refusal, or None."""

    def __init__(self, network: Network) -> None:
        self._ports = network.ports
        self._deny = HostSet(network.deny)
        self._allow_only = HostSet(network.allow_only)
        self._allow_private = HostSet(network.allow_private)

    def check_target(self, target: Target) -> Verdict | None:
        """What the URL's text decides, with no lookup."""
        host = target.host
        if host in self._deny:
            return _denied(host)
        if as_address(host):
            if refusal := self.check_addresses(host, [host]):
                return refusal
        elif sounds_local(host) and host not in self._allow_private:
            return refuse(Reason.LOCAL_NAME, f"{host} is refused: it is a local name. {_GO_PUBLIC}")
        if self._allow_only and host not in self._allow_only:
            advice = "Use a listed host, or ask the user to add this one."
            return refuse(Reason.DENIED_HOST, f"{host} is refused: it is not in network.allow_only. {advice}")
        if target.port not in self._ports:
            advice = f"Use one of: {', '.join(map(str, self._ports))}."
            return refuse(Reason.PORT, f"Port {target.port} is refused: it is not in network.ports. {advice}")
        return None

    def check_addresses(self, host: str, addresses: Iterable[str]) -> Verdict | None:
        """One bad address refuses the name. The message leaves it out: it maps the private network."""
        for address in addresses:
            inner = unwrap(address)
            if address in self._deny or inner in self._deny:
                return _denied(host)
            if not (is_public(address) or host in self._allow_private or inner in self._allow_private):
                why = (
                    "it is not a public address"
                    if host == address
                    else "it has an address that is not public"
                )
                return refuse(Reason.ADDRESS, f"{host} is refused: {why}. {_GO_PUBLIC}")
        return None


def loopback_ports(network: Network) -> set[int]:
    """The ports of the gateway's own machine that are allowed, and that need no privilege to listen on."""
    is_allowed = any(host in HostSet(network.allow_private) for host in ("localhost", "127.0.0.1"))
    return {port for port in network.ports if is_allowed and port >= 1024}


def _denied(host: str) -> Verdict:
    return refuse(
        Reason.DENIED_HOST, f"{host} is refused by network.deny. Use another source, or ask the user."
    )
