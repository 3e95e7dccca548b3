"""Gives back to the system what a flood has left behind."""

import asyncio
import ctypes
import gc

from proxy_addons.engine import spool

SECONDS = 5

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc keeps freed memory so


async def reclaim() -> None:
    earlier = spool.FILES.copy()
    while True:
        await asyncio.sleep(SECONDS)
        # A traceback can leave a spool in a cycle, and the collector can't see the size of its file.
        if any(not file.closed for file in earlier):
            gc.collect()
        earlier = spool.FILES.copy()
        if _trim:
            await asyncio.to_thread(_trim, 0)
