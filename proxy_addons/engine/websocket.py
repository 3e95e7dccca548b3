"""Carries a WebSocket both ways, one whole message at a time, so that each can be checked first."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from wsproto import events
from wsproto.connection import Connection, ConnectionState, ConnectionType
from wsproto.frame_protocol import CloseReason

from proxy_addons.engine.budgets import MESSAGE_COPIES, Lease
from proxy_addons.engine.client_side import ClientSide
from proxy_addons.engine.flow import Flow
from proxy_addons.engine.origin_side import OriginSide
from proxy_addons.model.request import LARGEST_MESSAGE, Message
from proxy_addons.model.verdict import Outcome, Reason, Stop, refuse
from proxy_addons.telemetry.log import error_verdict

type Check = Callable[[Message], Awaitable[None]]

CLOSING_SECONDS = 2


def _too_large(outward: bool) -> Stop:
    reason = Reason.REQUEST_TOO_LARGE if outward else Reason.RESPONSE_TOO_LARGE
    return Stop(refuse(reason, f"A WebSocket message is over {LARGEST_MESSAGE >> 20} MiB."))


@dataclass
class _End:
    protocol: Connection
    read: Callable[[], Awaitable[bytes]]
    write: Callable[[bytes], Awaitable[None]]
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """A pong or a close must not land in the middle of a long message."""

    async def send(self, event: events.Event) -> None:
        async with self.turn:
            if self.protocol.state in (ConnectionState.OPEN, ConnectionState.REMOTE_CLOSING):
                await self.write(self.protocol.send(event))

    async def hear_out(self) -> None:
        """Until it answers a close. Hanging up on unread data is a reset, which may lose the reason."""
        async with asyncio.timeout(CLOSING_SECONDS):
            while not any(isinstance(event, events.CloseConnection) for event in self.protocol.events()):
                if not (data := await self.read()):
                    return
                self.protocol.receive_data(data)


class WebSocket:
    def __init__(self, flow: Flow, client: ClientSide, origin: OriginSide, check: Check) -> None:
        client.patience = flow.config.policy.timeouts.origin  # a socket may be as quiet as an origin
        self._flow, self._check, self._streams = flow, check, (client.stream, origin.stream)
        self._memory = client.client.share.memory
        self._client = _End(Connection(ConnectionType.SERVER), client.read, client.write)
        self._origin = _End(Connection(ConnectionType.CLIENT), origin.read, origin.write)

    async def run(self) -> None:
        """Until either side closes it, or a message fails. Both are then told why."""
        ways = (self._client, self._origin), (self._origin, self._client)
        tasks = [asyncio.create_task(self._carry(*way)) for way in ways]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            await self._client.turn.acquire()  # the client is written to in pieces
            self._client.turn.release()
        finally:
            for task in tasks:
                task.cancel()
        client_closed = tasks[0] in done and not tasks[0].exception()
        code, reason = self._ending(done.pop())
        if not code:
            return
        with suppress(OSError, Stop), self._streams[0].uninterrupted():
            await self._origin.send(events.CloseConnection(code))  # the agent's words were not checked
            await self._client.send(
                events.CloseConnection(code, self._flow.config.judge.leaks.redact(reason))
            )
            if not client_closed:
                await self._client.hear_out()

    def _ending(self, task: asyncio.Task[events.CloseConnection | None]) -> tuple[int | None, str]:
        try:
            close = task.result()
        except OSError:
            close = None
        except Exception as error:
            self._flow.overrule(verdict := error_verdict(error))
            failed = verdict.outcome is Outcome.FAILED
            return CloseReason.INTERNAL_ERROR if failed else CloseReason.POLICY_VIOLATION, verdict.message
        return (close.code, close.reason or "") if close else (None, "")

    async def _carry(self, source: _End, destination: _End) -> events.CloseConnection | None:
        content, outward = bytearray(), source is self._client
        with Lease(self._memory) as kept:
            while data := await source.read():
                for stream in self._streams:
                    stream.wake()  # neither side is silent while the other speaks
                source.protocol.receive_data(data)
                for event in source.protocol.events():
                    await asyncio.sleep(0)  # one read can hold thousands, and others must get their turn
                    if isinstance(event, events.CloseConnection):
                        return event
                    if isinstance(event, events.Ping):  # its payload would pass unchecked
                        await source.send(event.response())
                        await destination.send(events.Ping())
                    elif isinstance(event, events.Message):
                        content += event.data.encode() if isinstance(event.data, str) else event.data
                        if len(content) > LARGEST_MESSAGE:
                            raise _too_large(outward)
                        kept.resize(len(content) * (MESSAGE_COPIES if event.message_finished else 1))
                        if event.message_finished:
                            await self._pass(content, isinstance(event.data, str), destination)
                            kept.close()
        return None

    async def _pass(self, content: bytearray, is_text: bool, destination: _End) -> None:
        message = Message(bytes(content), destination is self._origin, is_text)
        content.clear()
        await self._check(message)
        if not message.dropped:
            self._flow.received += 0 if message.outward else len(message.content)
            text = message.is_text and events.TextMessage(message.content.decode(errors="replace"))
            await destination.send(text or events.BytesMessage(message.content))
