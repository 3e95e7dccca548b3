"""The life of a draft, as one table.

    held -> approved -> sending -> sent | failed | unknown
    held -> denied | expired
    sending -> approved, when a secret's value could not be had, or a budget has no room
    held | approved | sending -> unknown, in a backup that is restored

1. Only an event in `MOVES` changes a state, by a conditional update. Of events that race, one wins.
2. Only `claim` leads to `sending`, and only its sender leads it back, before anything has gone out.
   So a draft is sent at most once.
3. `failed` means that nothing went out. When that is not certain, the draft is `unknown`.
4. `unknown` ends only when a person says what happened, or its sender turns up with the outcome.
"""

from enum import StrEnum, auto


class State(StrEnum):
    HELD = auto()
    APPROVED = auto()
    SENDING = auto()
    SENT = auto()
    FAILED = auto()
    UNKNOWN = auto()
    DENIED = auto()
    EXPIRED = auto()


class Effect(StrEnum):
    """What the origin made of a draft that was sent."""

    SUCCEEDED = auto()
    REJECTED = auto()


class Kind(StrEnum):
    """Who carries out an approved draft."""

    REQUEST = auto()  # the gateway, from the stored request
    RETRY = auto()  # the agent's retry, let through by a grant
    TOOL = auto()  # the agent's own process, which claims it and reports


class Event(StrEnum):
    APPROVE = auto()
    DENY = auto()
    EXPIRE = auto()
    REPLACE = auto()
    CLAIM = auto()
    POSTPONE = auto()
    FINISH = auto()
    FAIL = auto()
    LOSE = auto()
    CONFIRM = auto()
    DISCARD = auto()
    RESTORE = auto()


MOVES: dict[Event, tuple[set[State], State]] = {
    Event.APPROVE: ({State.HELD}, State.APPROVED),
    Event.DENY: ({State.HELD}, State.DENIED),
    Event.EXPIRE: ({State.HELD, State.APPROVED}, State.EXPIRED),
    Event.REPLACE: ({State.HELD}, State.EXPIRED),
    Event.CLAIM: ({State.APPROVED}, State.SENDING),
    Event.POSTPONE: ({State.SENDING}, State.APPROVED),
    Event.FINISH: ({State.SENDING, State.UNKNOWN}, State.SENT),
    Event.FAIL: ({State.SENDING, State.UNKNOWN}, State.FAILED),
    Event.LOSE: ({State.SENDING}, State.UNKNOWN),
    Event.CONFIRM: ({State.UNKNOWN}, State.SENT),
    Event.DISCARD: ({State.UNKNOWN}, State.FAILED),
    Event.RESTORE: ({State.HELD, State.APPROVED, State.SENDING}, State.UNKNOWN),
}

UNFINISHED = (State.HELD, State.APPROVED, State.SENDING, State.UNKNOWN)


def pending_states(kind: Kind) -> tuple[State, ...]:
    """Those in which an agent can only wait."""
    return State.HELD, State.SENDING, *[State.APPROVED] * (kind is Kind.REQUEST)
