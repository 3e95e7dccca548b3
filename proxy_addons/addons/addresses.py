"""Resolves the name, checks every address, and clears the request for exactly those."""

import errno
import socket
from collections.abc import Collection

from proxy_addons.decision.addresses import unwrap
from proxy_addons.engine.flow import Clearance, Flow
from proxy_addons.formats.readings import SAFE_METHODS
from proxy_addons.model.target import Target
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.runtime.config import Config


class Addresses:
    def __init__(self, own_ports: Collection[int]) -> None:
        self._own_ports = own_ports

    async def request(self, flow: Flow) -> None:
        if not flow.verdict.allowed:
            raise Stop(flow.verdict)
        config, target = flow.config, flow.egress.target
        addresses = await self.checked(config, target)
        if config.upstream and config.upstream.takes_name(target):
            addresses = (target.host,)
        # A POST may count as a read and still spend something, as a refresh token is spent.
        repeatable = flow.egress.method in SAFE_METHODS and not flow.writes
        flow.clearance = Clearance(flow.egress, addresses, repeatable)

    async def checked(self, config: Config, target: Target) -> tuple[str, ...]:
        try:
            addresses = await config.resolver.resolve(target.host)
        except Stop:
            if config.upstream and config.upstream.takes_name(target):
                return ()  # behind such a proxy, often only the proxy can look up public names
            raise
        if refusal := config.judge.network.check_addresses(target.host, addresses):
            raise Stop(refusal)
        if target.port in self._own_ports and any(map(_is_this_machine, addresses)):
            message = (
                f"{target.authority} is refused: it is the gateway itself. Use http://holdgate.internal/."
            )
            raise Stop(refuse(Reason.ADDRESS, message))
        return addresses


def _is_this_machine(address: str) -> bool:
    """The kernel lets a socket bind only to the machine's own addresses."""
    address = unwrap(address)
    try:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
            probe.bind((address, 0))
    except OSError as error:
        return error.errno != errno.EADDRNOTAVAIL
    return True
