"""Carries the sandbox's connections to the gateway, and the host's to the ports that are published."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field

_CHUNK = 1 << 18

type Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
type Dial = Callable[[], Awaitable[Streams]]


@dataclass(frozen=True)
class WayOut:
    gateway: tuple[str, int]
    tls: bool
    introduction: bytes = field(repr=False)
    """A request that ties its connection to the run, so the command can neither see nor omit the login."""

    async def dial(self) -> Streams:
        reader, writer = await asyncio.open_connection(*self.gateway, ssl=self.tls or None, limit=_CHUNK)
        writer.write(self.introduction)
        with suppress(asyncio.IncompleteReadError):
            if (await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 204 "):
                return reader, writer
        writer.close()
        raise ConnectionRefusedError


class WayIn:
    def __init__(self, dialler: socket.socket) -> None:
        self._dialler, self._turn = dialler, threading.Lock()

    async def dial(self, port: int) -> Streams:
        return await asyncio.open_connection(sock=await asyncio.to_thread(self._ask, port), limit=_CHUNK)

    def _ask(self, port: int) -> socket.socket:
        with self._turn:
            self._dialler.send(b"%d" % port)
            for descriptor in socket.recv_fds(self._dialler, 16, 1)[1]:
                return socket.socket(fileno=descriptor)
        raise ConnectionRefusedError


def start_relay(routes: Mapping[socket.socket, Dial]) -> None:
    """In a thread that ends with the process."""

    async def serve_all() -> None:
        await asyncio.gather(*(_serve(*route) for route in routes.items()))

    threading.Thread(target=asyncio.run, args=[serve_all()], daemon=True).start()


async def _serve(listener: socket.socket, dial: Dial) -> None:
    # asyncio holds its tasks weakly, and would lose one whose client has finished sending.
    joined: set[asyncio.Task[None]] = set()

    def accept(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        joined.add(task := asyncio.create_task(_join(from_client, to_client, dial)))
        task.add_done_callback(joined.discard)

    server = await asyncio.start_server(accept, sock=listener, limit=_CHUNK, backlog=4096)
    await server.serve_forever()


async def _join(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter, dial: Dial) -> None:
    with closing(to_client), suppress(OSError):
        from_server, to_server = await dial()
        with closing(to_server):
            requests = asyncio.create_task(_copy(from_client, to_server))
            await _copy(from_server, to_client)
            requests.cancel()


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await source.read(_CHUNK):
            sink.write(chunk)
            await sink.drain()
    with suppress(OSError):
        sink.write_eof() if sink.can_write_eof() else sink.close()
