"""Puts clients that the gateway does not know among the refusals, where a person will look for them."""

import time

from proxy_addons.approvals import Refusal
from proxy_addons.engine.flow import Flow
from proxy_addons.model.request import read_basic
from proxy_addons.model.verdict import Reason, refuse
from proxy_addons.runtime.async_store import AsyncStore

PERIOD = 10
MOST_IN_PERIOD = 20


class Strangers:
    """Anyone can be one, so each is noted once in a while, and nothing that it wrote is kept."""

    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._lately: set[tuple[str, str]] = set()
        self._period = 0.0

    def note(self, flow: Flow, credentials: str) -> None:
        address, name = flow.client_conn.peername[0], (read_basic(credentials) or "").partition(":")[0]
        if name in flow.config.directory.agents:
            why = f"It gave the name of the agent {name}, with a wrong password."
        else:
            why = "It gave a name that no agent has." if credentials else "No agent has this address."
        if (period := time.monotonic() // PERIOD) != self._period:
            self._period, self._lately = period, set()
        if (address, why) in self._lately or len(self._lately) >= MOST_IN_PERIOD:
            return
        self._lately.add((address, why))
        refusal = Refusal(address, "SIGN-IN", "to the proxy", refuse(Reason.UNKNOWN_AGENT, why), write=False)
        self._store.keep_trying(self._store.blocking.refusals.record, refusal, flow.config.policy.approvals)
