"""Keeps long work off the event loop."""

import asyncio
from collections.abc import Callable

from proxy_addons.model.request import Request

LIGHT_BODY = 8 * 1024


async def off_loop_if_large[T](function: Callable[[Request], T], request: Request) -> T:
    """Call a function that reads the body, off the event loop unless that is sure to be quick."""
    if request.body.size <= LIGHT_BODY and "content-encoding" not in request.headers:
        return function(request)
    return await asyncio.to_thread(function, request)
