"""Shares the event loop: one agent's sockets are parsed for a moment, and then every other's are."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

SLICE = 0.0003
"""Seconds of parsing that one agent gets in each round of the event loop."""


class Turns:
    def __init__(self) -> None:
        self._spent = 0.0
        self._waiting: deque[Callable[[], None]] = deque()
        self._round_open = False

    def take(self, work: Callable[[], None]) -> None:
        """Do the work now if the agent has time left in this round, or else in a later one."""
        self._waiting.append(work)
        self._work()

    async def wait(self) -> None:
        """For work that can't be timed, such as a whole request. It is taken to fill the round."""
        turn = asyncio.get_running_loop().create_future()

        def begin() -> None:
            if not turn.cancelled():
                self._spent += SLICE
                turn.set_result(None)

        self.take(begin)
        await turn

    def _work(self) -> None:
        if not self._round_open:
            self._round_open = True
            asyncio.get_running_loop().call_soon(self._next_round)
        while self._waiting and self._spent < SLICE:
            start = time.perf_counter()
            self._waiting.popleft()()
            self._spent += time.perf_counter() - start

    def _next_round(self) -> None:
        # Time overdrawn is paid back in empty rounds, which are over at once if nobody else has work.
        self._round_open, self._spent = False, min(max(self._spent - SLICE, 0), 10 * SLICE)
        if self._waiting or self._spent:
            self._work()
