"""Calls the addons' hooks in order, by mitmproxy's names for them.

mitmproxy's own dispatcher searches for each hook at each call, and carries on after an addon's exception.
Here an exception reaches the caller, which ends the request.
"""

from collections.abc import Callable
from typing import Any

from mitmproxy.hooks import Hook

from proxy_addons.engine.flow import Flow
from proxy_addons.telemetry.log import error_verdict


class Dispatcher:
    def __init__(self) -> None:
        self._hooks: dict[str, list[Callable[..., Any]]] = {}

    def add(self, addon: object) -> None:
        for name in dir(addon):
            if not name.startswith("_"):
                self._hooks.setdefault(name, []).append(getattr(addon, name))

    async def run(self, name: str, flow: Flow, *more: object) -> None:
        """Until one of them answers the request, or drops the answer to follow a redirect."""
        unanswered = flow.response is None
        for hook in self._hooks.get(name, ()):
            if pending := hook(flow, *more):
                await pending
            if (flow.response is None) != unanswered:
                return

    async def run_all(self, name: str, flow: Flow) -> None:
        """For `error` and `response`, where there is nothing left to stop."""
        for hook in self._hooks.get(name, ()):
            try:
                if pending := hook(flow):
                    await pending
            except Exception as error:
                error_verdict(error)

    def run_for_layer(self, request: Hook) -> None:
        """A hook that one of mitmproxy's layers asks for. These are not async."""
        for hook in self._hooks.get(request.name, ()):
            hook(*request.args())
