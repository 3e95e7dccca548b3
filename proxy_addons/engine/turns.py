"""Shares the event loop: one agent's sockets are parsed for a moment, and then every other's are."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

SLICE = 0.0003
"""Seconds of parsing that one agent gets in each round of the event loop."""
SLICE_ALONE, ALONE_AFTER = 0.005, 60
"""Short slices cost more processor time, so they are long once nobody else has worked for a minute."""


class Rounds:
    """What all agents' turns have in common: how long they are."""

    def __init__(self) -> None:
        self._latest: str | None = None
        self._shared_until = 0.0

    def slice_for(self, agent: str) -> float:
        now = time.monotonic()
        if self._latest not in (None, agent):
            self._shared_until = now + ALONE_AFTER
        self._latest = agent
        return SLICE if now < self._shared_until else SLICE_ALONE


class Turns:
    def __init__(self, rounds: Rounds, agent: str) -> None:
        self._rounds, self._agent = rounds, agent
        self._slice, self._spent = SLICE, 0.0
        self._waiting: deque[Callable[[], None]] = deque()
        self._round_open = False

    def take(self, work: Callable[[], None]) -> None:
        """Do the work now if the agent has time left in this round, or else in a later one."""
        self._waiting.append(work)
        self._work()

    async def wait(self) -> None:
        """For work that can't be timed, such as a whole request. It is taken to last a short slice."""
        turn = asyncio.get_running_loop().create_future()

        def begin() -> None:
            if not turn.cancelled():
                self._spent += SLICE
                turn.set_result(None)

        self.take(begin)
        await turn

    def _work(self) -> None:
        if not self._round_open:
            self._round_open, self._slice = True, self._rounds.slice_for(self._agent)
            asyncio.get_running_loop().call_soon(self._next_round)
        while self._waiting and self._spent < self._slice:
            start = time.perf_counter()
            self._waiting.popleft()()
            self._spent += time.perf_counter() - start

    def _next_round(self) -> None:
        # Time overdrawn is paid back in empty rounds, which are over at once if nobody else has work.
        self._round_open, self._spent = False, min(max(self._spent - self._slice, 0), 10 * SLICE)
        if self._waiting or self._spent:
            self._work()
