"""Running an event loop, and the tasks that must outlive their own bugs."""

import asyncio
import logging
import os
import resource
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import redirect_stdout, suppress
from typing import Any

import uvloop

from proxy_addons.engine.scripts import is_script
from proxy_addons.telemetry.log import flush_log, log, log_bug

SWITCH_SECONDS = 0.0001
"""How long a busy thread keeps the event loop waiting, which happens dozens of times in each request."""


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    sys.setswitchinterval(SWITCH_SECONDS)
    logging.basicConfig(level=logging.INFO, handlers=[_JsonLog()], force=True)
    try:
        with redirect_stdout(sys.stderr):  # the log has standard output to itself, whatever an addon prints
            uvloop.run(main)
    finally:
        flush_log(2)


def keep_running(job: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
    async def persist() -> None:
        while True:
            try:
                return await job()
            except Exception:
                log_bug(job.__qualname__)
                await asyncio.sleep(1)

    return asyncio.create_task(persist())


async def readable(descriptor: int) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)
        os.set_blocking(descriptor, True)  # uvloop leaves it non-blocking


class _JsonLog(logging.Handler):
    """An addon's messages are logged. A library's may quote traffic, so only its errors' places are."""

    def emit(self, record: logging.LogRecord) -> None:
        if is_script(record.pathname):
            log("addon", addon=record.module, level=record.levelname.lower(), message=record.getMessage())
        elif record.levelno < logging.ERROR:
            return
        elif record.exc_info:
            log_bug(record.name, record.exc_info[1])
        else:
            log("bug", where=record.name, trace=[f"{record.pathname}:{record.lineno}"])
