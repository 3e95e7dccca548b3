"""Names the agent, by its proxy credentials or its source address."""

from dataclasses import replace

from proxy_addons.addons.strangers import Strangers
from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import Request
from proxy_addons.model.target import INTERNAL
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.runtime.async_store import AsyncStore
from proxy_addons.services.shapes import refusal_response

_OPEN = (f"http://{INTERNAL}/ca.pem", f"http://{INTERNAL}/runs")
_UNKNOWN = refuse(
    Reason.UNKNOWN_AGENT,
    "The gateway does not know this agent. Put its name and password in the proxy's URL, or ask the user.",
)


def credentials_of(flow: Flow) -> str:
    tunnel = flow.arrival.tunnel
    return tunnel.proxy_authorization if tunnel else flow.arrival.headers.get("proxy-authorization")


class Identity:
    def __init__(self, store: AsyncStore) -> None:
        self._strangers = Strangers(store)

    def http_connect(self, flow: Flow) -> None:
        """Clients hide any other answer to a CONNECT, so every other refusal waits for the request inside."""
        if not self._identify(flow) and flow.config.directory.takes_passwords:
            self._challenge(flow)

    def requestheaders(self, flow: Flow) -> None:
        if self._identify(flow) or flow.arrival.target in _OPEN:
            return
        if flow.arrival.tunnel or not flow.config.directory.takes_passwords:
            raise Stop(_UNKNOWN)
        self._challenge(flow)

    def _identify(self, flow: Flow) -> bool:
        """A client that has yet to be challenged for its password is no stranger."""
        if flow.principal.run:
            return True
        credentials = credentials_of(flow)
        if principal := flow.config.directory.identify(flow.client_conn.peername[0], credentials):
            flow.egress = Request(flow.egress.method, flow.egress.target, principal=principal)
        elif flow.arrival.target not in _OPEN and (credentials or not flow.config.directory.takes_passwords):
            self._strangers.note(flow, credentials)
        return principal is not None

    def _challenge(self, flow: Flow) -> None:
        flow.verdict = _UNKNOWN
        response = refusal_response(None, 407, _UNKNOWN.message)
        headers = response.headers.with_field("Proxy-Authenticate", 'Basic realm="Holdgate"')
        flow.answer(replace(response, headers=headers.with_field("Holdgate-Reason", _UNKNOWN.reason)))
