"""The store, as the event loop uses it: called on threads, shared fairly, and watched for changes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from proxy_addons.approvals import Draft, State
from proxy_addons.engine.budgets import Shares
from proxy_addons.engine.spool import Spool
from proxy_addons.model.principal import agent_in
from proxy_addons.model.request import Request, Response
from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.runtime.store import Store
from proxy_addons.store.database import StoreUnavailable

THREADS = 8
THREADS_PER_AGENT = 3
POLL_SECONDS = 0.25
"""How soon a decision made in another process is noticed."""

STORE_DOWN = fail(Reason.STORE, "The gateway's store is unavailable. Try again later, or tell the user.")
_STOPPING = fail(
    Reason.STORE,
    "The gateway is stopping. The draft stays approved: repeat the request later for the answer.",
)


class AsyncStore:
    def __init__(self, blocking: Store, shares: Shares) -> None:
        self.blocking = blocking
        self.shares = shares
        self._threads = ThreadPoolExecutor(THREADS, "store")
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._waiting: dict[str, dict[asyncio.Future[State], Collection[State]]] = defaultdict(dict)
        self._changed = asyncio.Event()
        self.stopping = False
        self._owed: set[asyncio.Task[None]] = set()

    async def call[T](self, agent: str, function: Callable[..., T], *args: object) -> T:
        """One agent can't take every thread. Raises `Stop` when the store is down."""
        async with self._turns.setdefault(agent_in(agent), asyncio.Semaphore(THREADS_PER_AGENT)):
            try:
                return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)
            except StoreUnavailable:
                raise Stop(STORE_DOWN) from None

    async def call_to_completion[T](self, agent: str, function: Callable[..., T], *args: object) -> T:
        """For a call that claims something. The caller gets the result even if its client hangs up."""
        call, task = asyncio.ensure_future(self.call(agent, function, *args)), asyncio.current_task()
        try:
            return await asyncio.shield(call)
        except asyncio.CancelledError:
            result = await call
            assert task
            task.cancel()
            return result

    def keep_trying(self, function: Callable[..., object], *args: object) -> asyncio.Task[None]:
        """Record what is known only here, in the background, and again for as long as the store is down."""

        async def until_done() -> None:
            while True:
                with suppress(Stop):
                    await self.call("", function, *args)
                    return self.poke()
                await asyncio.sleep(1)

        task = asyncio.create_task(until_done())
        self._owed.add(task)
        task.add_done_callback(self._owed.discard)
        return task

    async def claim_for_agent(self, draft: Draft, seconds: float) -> bool:
        """Claim an approved call for the agent's own process. True for only one caller."""
        claimed: Draft | None = await self.call(
            draft.agent, self.blocking.sending.claim_for_agent, draft.id, seconds
        )
        return claimed is not None

    async def settle(self) -> None:
        await asyncio.gather(*self._owed)

    def local_copy[T: (Request, Response)](self, message: T, agent: str) -> T:
        """On a thread: copy a stored body, so that the store can't fail halfway through sending it."""
        spool = Spool(self.shares.of_sends(agent))
        for chunk in message.body.chunks():
            spool.write(chunk)
        return replace(message, body=spool)

    def poke(self) -> None:
        """Say that a draft has changed, so that nobody waits for the next poll."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def tick(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._changed.wait()

    async def wait_while(self, draft: str, states: Collection[State]) -> State:
        future = asyncio.get_running_loop().create_future()
        self._waiting[draft][future] = states
        try:
            state: State = await future
            return state
        finally:
            del self._waiting[draft][future]
            if not self._waiting[draft]:
                del self._waiting[draft]

    async def watch(self) -> None:
        """One query serves every waiting client."""
        while True:
            await self.tick()
            if self._waiting:
                with suppress(Stop):
                    self._tell(await self.call("", self.blocking.drafts.states, list(self._waiting)))

    def _tell(self, found: dict[str, State]) -> None:
        for draft, state in found.items():
            for future, states in self._waiting.get(draft, {}).items():
                if future.done():
                    continue
                if state not in states:
                    future.set_result(state)
                elif state is State.APPROVED and self.stopping:
                    future.set_exception(Stop(_STOPPING))
