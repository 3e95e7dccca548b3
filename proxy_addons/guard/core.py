"""The three checkpoints: before the loop, at every tool call, and after the output."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, overload

from proxy_addons.guard.calls import Calls, Notice
from proxy_addons.guard.functions import GUARDED, Function
from proxy_addons.guard.link import KEY, Link, Unreachable
from proxy_addons.guard.running import arun_approved, guarding, run_approved
from proxy_addons.model.verdict import STOP_AND_ASK, Outcome, Verdict
from proxy_addons.policy import load_policy
from proxy_addons.policy.values import Risk
from proxy_addons.screens import Screens
from proxy_addons.screens.results import windows

if TYPE_CHECKING:
    from proxy_addons.commands import Checker

type _Later[R] = Coroutine[Any, Any, R]


class Decorator(Protocol):
    @overload
    def __call__[**P, R](self, function: Callable[P, _Later[R]], /) -> Callable[P, _Later[R | Notice]]: ...
    @overload
    def __call__[**P, R](self, function: Callable[P, R], /) -> Callable[P, R | Notice]: ...


class Guard:
    """`policy` defaults to HOLDGATE_POLICY, then the user's own, and `proxy` to HTTP_PROXY.

    Screens run in this process. Whether a tool may run is the gateway's decision.
    """

    def __init__(self, policy: str | os.PathLike[str] | None = None, proxy: str | None = None) -> None:
        path = policy or os.environ.get("HOLDGATE_POLICY")
        self._policy = load_policy(Path(path) if path else None)
        self._screens = Screens(self._policy)
        self._link = Link(proxy, self._policy.approvals.wait)
        self._calls = Calls(self._policy, self._link, self.check_result)
        self._functions: dict[str, Function] = {}

    def check_input(self, text: str) -> Verdict:
        """Screen a task. This also starts it: `check_output` goes by the calls made from here on."""
        self._calls.forget_facts()
        verdict = self._screens.input(text)
        if verdict.allowed:
            with suppress(Unreachable):  # then what the task names is not exempt, which errs towards asking
                self._link.post("/tasks", {"text": text, "key": KEY})
        return self._counted("input", verdict)

    def check_result(self, text: str, source: str = "a tool's result", *, untrusted: bool = False) -> Verdict:
        """Look for planted instructions. A flag marks the agent, so that its writes wait for a person.

        Of `untrusted` text, the gateway also remembers the destinations.
        """
        for window in windows(text) if untrusted else ():
            self._link.owe("/readings", {"source": source[:500], "text": window, "key": KEY})
        verdict = self._screens.result(text)
        if verdict.outcome is Outcome.FLAGGED:
            self._link.owe("/marks", {"source": source[:500], "excerpt": verdict.excerpt})
        return verdict

    def check_command(self, text: str, folder: str | os.PathLike[str] = ".") -> Verdict:
        """`folder` is where it will run, and where the scripts that it names are read."""
        return self._counted("command", self._checker(Path(folder)).command(text))

    def check_output(self, text: str) -> Verdict:
        """Validate an answer, and check its claims against what has really been done."""
        return self._counted("output", self._screens.output(text, self._calls.facts()))

    async def acheck_input(self, text: str) -> Verdict:
        return await asyncio.to_thread(self.check_input, text)

    async def acheck_result(
        self, text: str, source: str = "a tool's result", *, untrusted: bool = False
    ) -> Verdict:
        return await asyncio.to_thread(self.check_result, text, source, untrusted=untrusted)

    async def acheck_command(self, text: str, folder: str | os.PathLike[str] = ".") -> Verdict:
        return await asyncio.to_thread(self.check_command, text, folder)

    async def acheck_output(self, text: str) -> Verdict:
        return await asyncio.to_thread(self.check_output, text)

    def rate(self, name: str, *, write: bool = True, reversible: bool = False, money: bool = False) -> None:
        """Rate a tool that an adapter sees by name. A rating in the policy wins."""
        self._calls.ratings[name] = Risk(write=write, reversible=reversible, money=money)

    def tool(
        self,
        *,
        write: bool | None = None,
        reversible: bool | None = None,
        money: bool | None = None,
        name: str | None = None,
    ) -> Decorator:
        """Guard a function, sync or async. With no rating here or in the policy, every call is held."""
        said = {"write": write, "reversible": reversible, "money": money}
        rating = {trait: value for trait, value in said.items() if value is not None}

        def decorate(target: Callable[..., Any]) -> Any:
            called, function = name or target.__name__, Function(target)
            if self._functions.setdefault(called, function).function != target:
                raise ValueError(
                    f"Another function is guarded as '{called}', and the two would share their rating and "
                    "approvals. Give this one a `name=`, or a Guard of its own."
                )
            if rating:
                self.rate(called, **rating)
            guarded = wraps(target)(guarding(self._calls, called, function))
            setattr(guarded, GUARDED, True)
            return guarded

        return decorate

    def run_approved(self) -> dict[str, Any]:
        """Run the approved calls of this guard's sync functions. Gives their results by draft id."""
        return run_approved(self._calls, self._functions)

    async def arun_approved(self) -> dict[str, Any]:
        """The same, for sync and async functions."""
        return await arun_approved(self._calls, self._functions)

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _checker(self, folder: Path) -> "Checker":
        from proxy_addons.commands import Checker
        from proxy_addons.nearby import read_nearby

        return Checker(self._policy, partial(read_nearby, folder))

    def _counted(self, step: str, verdict: Verdict) -> Verdict:
        if verdict.outcome is Outcome.REFUSED and self._calls.count_against(
            f"{step}: {verdict.reason}", verdict
        ):
            return replace(verdict, message=f"{verdict.message} {STOP_AND_ASK}")
        return verdict
