"""What each agent may hold of one process: connections, memory, disk and time.

An agent has a stated budget of each. Of descriptors and disk, which can run out before a budget does, it
also never holds more than it leaves free, so there is always some for the next agent.
"""

import resource
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, Self
from weakref import WeakValueDictionary

from proxy_addons.engine.turns import Rounds, Turns
from proxy_addons.model.verdict import Reason, Stop, refuse
from proxy_addons.policy.network import Budgets
from proxy_addons.telemetry import metrics

RESERVE = 256
"""Descriptors kept for the admin port, the database and lookups."""
OVERDRAFT = 32
"""Connections accepted past a budget, only to be told why they are refused."""
GRACE = 1
"""For how many seconds a connection that has yet to speak is not taken for idle."""

NARROW, WIDE = 16 * 1024, 128 * 1024
"""A window: how much of a body is read at a time."""
COPIES = 12
"""How many windows a body in transit can fill, between one socket and the other."""
MESSAGE_COPIES = 3
"""How many times its size a whole message takes, while it is checked and passed on."""


class Meter:
    """How much of one thing an agent holds. `name` is its key under `budgets`."""

    def __init__(self, name: str, ceiling: Callable[[], int], show: Callable[[int], str]) -> None:
        self.name, self.used = name, 0
        self._ceiling, self._show = ceiling, show

    @property
    def left(self) -> int:
        return self._ceiling() - self.used

    def can_spare(self, amount: int) -> bool:
        """What only makes a transfer faster comes out of the first eighth."""
        return self.used + amount <= self._ceiling() // 8

    def refusal(self) -> Stop:
        metrics.OVER_BUDGET.labels(self.name).inc()
        message = (
            f"The request is refused: this agent already has {self._show(self.used)} in use, and the gateway"
            f" has no more for it. Let other requests end, or ask the user about budgets.{self.name}."
        )
        return Stop(refuse(Reason.BUDGET, message))


class Lease:
    """Some of a budget, given back on `close` or when the lease is dropped."""

    def __init__(self, meter: Meter, amount: int = 0) -> None:
        self._meter, self.amount = meter, 0
        self.resize(amount)

    def resize(self, amount: int, *, force: bool = False) -> None:
        """Raises `Stop` past the budget, unless forced."""
        more = amount - self.amount
        if more > 0 and not force and more > self._meter.left:
            raise self._meter.refusal()
        self._meter.used += more
        self.amount = amount

    def close(self) -> None:
        self.resize(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    __del__ = close


class Windowed(Protocol):
    window: int


class Socket(Protocol):
    def evict(self) -> None:
        """Close at once, and give the descriptor back."""


class Share:
    """One agent's part of the process. It lasts as long as something refers to it."""

    def __init__(self, shares: "Shares", agent: str) -> None:
        self.shares = shares
        self.connections = Meter("connections", shares.most_connections, "{:,} connections".format)
        self.memory = Meter("memory", shares.most_memory, lambda size: f"{size >> 20:,} MiB of buffers")
        self.spool = Meter("spool", shares.most_spooled, lambda size: f"{size >> 20:,} MiB of uploads")
        self.turns = Turns(shares.rounds, agent)
        self.idle: dict[Socket, float] = {}
        """Connections with no request under way, and since when, oldest first."""

    @contextmanager
    def window(self, *streams: Windowed) -> Iterator[None]:
        """Room for one body in transit: a wide window for the first few, and then narrow ones."""
        size = WIDE if self.memory.can_spare(WIDE * COPIES) else NARROW
        with Lease(self.memory, size * COPIES):
            for stream in streams:
                stream.window = size
            try:
                yield
            finally:
                for stream in streams:
                    stream.window = NARROW

    def make_room(self, count: int, grace: float = GRACE) -> bool:
        """Close idle connections until `count` more would fit. False if they would not."""
        while self.connections.left < count:
            crowded = self.connections.used + count <= self.shares.budgets().connections
            idle = (self.shares.idlest() if crowded else self).idle
            long_ago = time.monotonic() - grace
            if not (oldest := next((each for each, since in idle.items() if since <= long_ago), None)):
                return False
            del idle[oldest]
            oldest.evict()
        return True


class Shares:
    def __init__(self, budgets: Callable[[], Budgets], spool_folder: Path) -> None:
        self.budgets, self.spool_folder = budgets, spool_folder
        self.rounds = Rounds()
        self.descriptors = 0
        """How many are open for agents."""
        most, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._most_descriptors = most - min(RESERVE, most // 4)
        self._shares: WeakValueDictionary[str, Share] = WeakValueDictionary()

    def of(self, agent: str) -> Share:
        """A connection that has not said who it is counts under its address."""
        return self._shares.get(agent) or self._shares.setdefault(agent, Share(self, agent))

    def of_sends(self, agent: str) -> Share:
        """What the gateway sends for an agent is counted apart, so that no flood fails an approved draft."""
        return self.of(f"{agent} sends")

    def idlest(self) -> Share:
        return max(self._shares.values(), key=lambda share: len(share.idle))

    def most_connections(self) -> int:
        return min(self.budgets().connections, self._most_descriptors - self.descriptors)

    def most_memory(self) -> int:
        return self.budgets().memory

    def most_spooled(self) -> int:
        return min(self.budgets().spool, shutil.disk_usage(self.spool_folder).free)


class Descriptor:
    """An open socket or file. It counts as a connection of its holder, and against the process's limit."""

    def __init__(self, share: Share) -> None:
        self._share: Share | None = None
        self.pass_to(share)

    def pass_to(self, share: Share | None) -> None:
        for holder, change in ((self._share, -1), (share, 1)):
            if holder:
                holder.connections.used += change
                holder.shares.descriptors += change
        self._share = share

    def close(self) -> None:
        self.pass_to(None)

    __del__ = close
