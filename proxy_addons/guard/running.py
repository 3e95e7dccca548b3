"""Runs guarded functions: when they are called, and when their drafts have been approved."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from typing import Any

from proxy_addons.guard.calls import Calls, Instead, Notice, Permit
from proxy_addons.guard.functions import Function
from proxy_addons.model.verdict import Reason, fail

type _Approved = tuple[Permit, Function, Callable[[], Any]]


def guarding(calls: Calls, name: str, function: Function) -> Callable[..., Any]:
    def instead(answer: Instead) -> Any:
        return answer.result if isinstance(answer.result, Notice) else function.typed_result(answer.result)

    def guarded(*args: Any, **kwargs: Any) -> Any:
        answer = calls.begin(name, function.arguments(args, kwargs))
        if isinstance(answer, Instead):
            return instead(answer)
        return _run(calls, answer, lambda: function.function(*args, **kwargs))

    async def aguarded(*args: Any, **kwargs: Any) -> Any:
        answer = await asyncio.to_thread(calls.begin, name, function.arguments(args, kwargs))
        if isinstance(answer, Instead):
            return instead(answer)
        return await _arun(calls, answer, lambda: function.function(*args, **kwargs))

    return aguarded if function.is_async else guarded


def run_approved(calls: Calls, functions: Mapping[str, Function]) -> dict[str, Any]:
    results = {}
    for permit, _, call in _claims(calls, {name: it for name, it in functions.items() if not it.is_async}):
        try:
            results[str(permit.claim)] = _run(calls, permit, call)
        except Exception as error:
            results[str(permit.claim)] = _failed(permit, error)
    return results


async def arun_approved(calls: Calls, functions: Mapping[str, Function]) -> dict[str, Any]:
    results, claims = {}, _claims(calls, functions)
    while claim := await asyncio.to_thread(next, claims, None):
        permit, function, call = claim
        try:
            running = (
                _arun(calls, permit, call)
                if function.is_async
                else asyncio.to_thread(_run, calls, permit, call)
            )
            results[str(permit.claim)] = await running
        except Exception as error:
            results[str(permit.claim)] = _failed(permit, error)
    return results


def _claims(calls: Calls, functions: Mapping[str, Function]) -> Iterator[_Approved]:
    for permit, arguments in calls.approved(functions.__contains__):
        function = functions[permit.name]
        try:
            call = function.restore(arguments)
        except ValueError as error:
            calls.abandon(permit, f"The approved arguments do not fit {permit.name}: {error}")
        else:
            yield permit, function, call


def _run(calls: Calls, permit: Permit, call: Callable[[], Any]) -> Any:
    try:
        result = _whole(call())
        if isinstance(result, Coroutine):
            result.close()
            raise TypeError(f"{permit.name} gave a coroutine, which has not run. Guard an `async def`.")
    except Exception as error:
        _report(calls, permit, error)
        raise
    return calls.finish(permit, result) or result


async def _arun(calls: Calls, permit: Permit, call: Callable[[], Any]) -> Any:
    try:
        begun = call()
        result = [item async for item in begun] if isinstance(begun, AsyncIterator) else _whole(await begun)
    except Exception as error:
        await asyncio.to_thread(_report, calls, permit, error)
        raise
    return await asyncio.to_thread(calls.finish, permit, result) or result


def _whole(result: Any) -> Any:
    """A generator has done nothing yet, and can't be screened without using it up."""
    return list(result) if isinstance(result, Iterator) else result


def _report(calls: Calls, permit: Permit, error: Exception) -> None:
    if advice := calls.fail(permit, f"{type(error).__name__}: {error}"):
        error.add_note(advice)


def _failed(permit: Permit, error: Exception) -> Notice:
    return Notice(fail(Reason.TOOL_ERROR, f"{permit.name} ran, and failed: {error!r}"), permit.claim)
