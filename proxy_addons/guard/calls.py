"""The life of a function's call: ask, run if permitted, report. The decorator and the adapters share it."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self

from pydantic_core import from_json, to_jsonable_python

from proxy_addons.guard.link import Link, Unreachable, verdict_in
from proxy_addons.model.verdict import STOP_AND_ASK, Outcome, Reason, Verdict, fail
from proxy_addons.policy import Policy
from proxy_addons.policy.values import Risk
from proxy_addons.screens import Fact
from proxy_addons.tools.calls import Call

LARGEST_KEPT = 1 << 20


class Notice(str):
    """What a guarded tool returns in place of its result. It is text, so it can go straight to the model."""

    verdict: Verdict
    hold: str | None
    """The draft's id."""

    def __new__(cls, verdict: Verdict, hold: str | None = None) -> Self:
        label = "" if verdict.outcome is Outcome.HELD else f"{verdict.outcome.upper()}: "
        notice = super().__new__(cls, label + verdict.message)
        notice.verdict, notice.hold = verdict, hold
        return notice

    def __reduce__(self) -> tuple[type[Self], tuple[Verdict, str | None]]:
        return type(self), (self.verdict, self.hold)


@dataclass(frozen=True, slots=True)
class Permit:
    """Leave to run once. It must end in `finish`, `fail` or `abandon`."""

    name: str
    claim: str | None = None
    collects: bool = True
    """The result goes to the agent now. Otherwise the gateway keeps it for the next identical call."""
    untrusted: bool = False
    """Strangers write its result."""


@dataclass(frozen=True, slots=True)
class Instead:
    """The function must not run. This is its result: a `Notice`, or what its approved run returned."""

    result: Any

    @property
    def text(self) -> str:
        return as_text(self.result)


class Calls:
    def __init__(self, policy: Policy, link: Link, screen: Callable[..., Verdict]) -> None:
        self.ratings: dict[str, Risk] = {}
        self._entries = {tool.name: tool for tool in policy.tools}
        self._link, self._screen = link, screen
        self._untrusted = [name for entry in policy.screens.results.untrusted for name in entry.tool]
        self._facts: dict[str, Fact] = {}

    def begin(self, name: str, arguments: dict[str, Any], rating: Risk | None = None) -> Permit | Instead:
        call = Call(name, arguments, local=True, rating=self.ratings.get(name, rating))
        try:
            response = self._link.submit(call.as_request())
        except Unreachable as error:
            if self._only_reads(call):
                return Permit(name, untrusted=any(fnmatchcase(name, each) for each in self._untrusted))
            return self._stopped(name, fail(Reason.NO_GATEWAY, f"{name} did not run. {error} Tell the user."))
        hold = response.headers.get("holdgate-hold")
        if verdict := verdict_in(response):
            return self._stopped(name, verdict, hold)
        match response.json():
            case {"run": True, "claim": claim, "untrusted": untrusted}:
                return Permit(name, claim, untrusted=untrusted)
            case {"result": result}:
                self._note(name, hold, done=True)
                return Instead(result)
            case {"error": str(cause)}:
                return self._stopped(name, fail(Reason.TOOL_ERROR, f"{name} ran, and failed: {cause}"), hold)
        return self._stopped(
            name, fail(Reason.MALFORMED, "A tool's name is letters, digits, '_', '.' and '-'.")
        )

    def approved(self, names: Callable[[str], bool]) -> Iterator[tuple[Permit, dict[str, Any]]]:
        """Claims approved calls, oldest first, each only when it is asked for."""
        with suppress(Unreachable):
            self._link.settle()
            for draft in self._unfinished():
                if draft["state"] == "approved" and draft["function"] and names(draft["function"]):
                    claim = self._link.post(f"/holds/{draft['id']}/claim")
                    if claim.is_success:
                        call = claim.json()
                        permit = Permit(draft["function"], draft["id"], False, call["untrusted"])
                        yield permit, call["arguments"]

    def finish(self, permit: Permit, result: object) -> Notice | None:
        """A notice if the result must be kept from the agent."""
        self._note(permit.name, permit.claim, done=True)
        plain = _plain(result)
        notice = self._withheld(permit, as_text(plain))
        self._report(permit, result=notice or _keepable(plain, "It ran. Its result could not be kept."))
        return notice

    def fail(self, permit: Permit, error: str) -> str | None:
        """What else to tell the agent, once this tool has failed repeatedly."""
        self._note(permit.name, permit.claim, done=False)
        error = self._withheld(permit, error) or _keepable(error, ascii(error[:1000]))
        self._report(permit, error=error)
        return STOP_AND_ASK if self.count_against(permit.name, fail(Reason.TOOL_ERROR, error)) else None

    def abandon(self, permit: Permit, why: str) -> None:
        """It has certainly not run."""
        self._note(permit.name, permit.claim, done=False)
        self._report(permit, ran=False, error=why)

    def count_against(self, step: str, verdict: Verdict) -> bool:
        """Show a failure in the console. True if it has now been escalated."""
        with suppress(Unreachable):
            failure = {"step": step, "reason": verdict.reason, "message": verdict.message}
            return bool(self._link.post("/failures", failure).json().get("escalated"))
        return False

    def facts(self) -> list[Fact]:
        """This task's calls, and the agent's other drafts that are still open."""
        facts = list(self._facts.values())
        with suppress(Unreachable):
            actions = (d["function"] or d["summary"].partition("(")[0] for d in self._unfinished())
            facts += [Fact(action, False) for action in actions if Fact(action, True) not in facts]
        return facts

    def forget_facts(self) -> None:
        self._facts.clear()

    def _only_reads(self, call: Call) -> bool:
        entry = self._entries.get(call.name)
        risk = (entry and entry.risk) or call.rating
        return bool(risk and not risk.write and not (entry and entry.action in ("hold", "refuse")))

    def _unfinished(self) -> list[dict[str, Any]]:
        response = self._link.get("/holds")
        return list(response.json()) if response.is_success else []

    def _withheld(self, permit: Permit, text: str) -> Notice | None:
        verdict = self._screen(text, f"the result of {permit.name}", untrusted=permit.untrusted)
        if verdict.outcome in (Outcome.ALLOWED, Outcome.FLAGGED):
            return None
        return Notice(
            fail(Reason.RESPONSE_WITHHELD, f"{permit.name} ran, so do not repeat it. {verdict.message}")
        )

    def _stopped(self, name: str, verdict: Verdict, hold: str | None = None) -> Instead:
        self._note(name, hold, done=False)
        return Instead(Notice(verdict, hold))

    def _note(self, name: str, hold: str | None, *, done: bool) -> None:
        self._facts[hold or name] = Fact(name, done)

    def _report(self, permit: Permit, **outcome: object) -> None:
        if permit.claim:
            self._link.owe(f"/holds/{permit.claim}/outcome", outcome | {"collected": permit.collects})


def as_text(result: object) -> str:
    return str(result) if isinstance(result, str) else json.dumps(_plain(result), ensure_ascii=False)


def _keepable(value: Any, otherwise: str) -> Any:
    """A report that the gateway can't read would leave the claim open."""
    with suppress(ValueError):
        if len(written := json.dumps([value])) <= LARGEST_KEPT:
            from_json(written)
            return value
    return otherwise


def _plain(result: object) -> Any:
    try:
        return to_jsonable_python(result, fallback=repr)
    except ValueError:
        return repr(result)
