"""mitmproxy's HTTP/1 layers, with bounded buffers, strict heads, trailers and 1xx responses."""

import re
from typing import Any

import h11
from h11._readers import ChunkedReader
from mitmproxy import http
from mitmproxy.net.http import http1
from mitmproxy.net.http.http1.read import _read_headers, _read_response_line
from mitmproxy.net.http.validate import validate_headers
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.http import _http1
from mitmproxy.proxy.layers.http._base import HttpEvent, ReceiveHttp
from mitmproxy.proxy.layers.http._events import RequestHeaders, ResponseHeaders

from proxy_addons.engine.messages import WireHeaders, request_head, response_head
from proxy_addons.engine.stream import Malformed, Together, Trailers, Unprocessed

MAX_HEAD = 128 * 1024
MAX_PIPELINED = 1024 * 1024

_REQUEST_LINE = re.compile(rb"([!#$%&'*+.^_`|~0-9A-Za-z-]{1,32}) ([^\x00-\x20\x7f]+) (HTTP/1\.[01])")
_NEXT_CHUNK = re.compile(rb"\r\n([0-9A-Fa-f]{1,20})(?:;[^\r\n]*)?[ \t]*\r\n")
_HTTP2_SETTINGS = re.compile(rb"\0\0.\x04\0{5}", re.DOTALL)
_CONTROL = re.compile(rb"[\x00\r]")


class _Unreadable(Exception):
    pass


class _Chunks(ChunkedReader):
    """Takes a run of whole chunks at once: an event for each costs 20 times as much."""

    trailers: http.Headers | None = None

    def __call__(self, buffer: Any) -> h11.Data | h11.EndOfMessage | None:
        if self._bytes_to_discard == b"\r\n" and (run := _whole_chunks(buffer)):
            return h11.Data(run)
        event = super().__call__(buffer)
        if isinstance(event, h11.EndOfMessage) and event.headers:  # on which mitmproxy would raise
            self.trailers, event = http.Headers(event.headers.raw_items()), h11.EndOfMessage()
        return event


def _whole_chunks(buffer: Any) -> bytes:
    """From the end of one chunk's data to the end of a later one's."""
    data, end, pieces = buffer._data, 0, []
    while (head := _NEXT_CHUNK.match(data, end)) and 0 < (size := int(head[1], 16)) <= len(data) - head.end():
        end = head.end() + size
        pieces.append(data[end - size : end])
    buffer.maybe_extract_at_most(end)
    return b"".join(pieces)


class _Strict(_http1.Http1Connection):
    def read_body(self, event: events.Event) -> CommandGenerator[None]:
        chunks = self.body_reader
        for command in super().read_body(event):
            if isinstance(chunks, _Chunks) and chunks.trailers:
                yield ReceiveHttp(Trailers(0, chunks.trailers))
                chunks.trailers = None
            if isinstance(command, commands.CloseConnection) and not self._finished():
                yield from self._give_up("its body is cut short or wrongly framed")
                return
            yield command
        if self.state == self.read_body and len(self.buf) > MAX_HEAD:
            yield from self._give_up("a chunk header in its body has no end")

    def _handle_event(self, event: events.Event) -> CommandGenerator[None]:
        return (
            self._send_together(event.parts) if isinstance(event, Together) else super()._handle_event(event)
        )

    def _send_together(self, parts: list[HttpEvent]) -> CommandGenerator[None]:
        data: list[bytes] = []
        for part in parts:
            for command in self._end_with(part.headers) if isinstance(part, Trailers) else self.send(part):
                if isinstance(command, commands.SendData):
                    data.append(command.data)
                    continue
                yield commands.SendData(self.conn, b"".join(data))
                data.clear()
                yield command
        yield commands.SendData(self.conn, b"".join(data))

    def _end_with(self, trailers: http.Headers) -> CommandGenerator[None]:
        """Only after a body in chunks."""
        yield commands.SendData(self.conn, b"0\r\n%s\r\n" % bytes(trailers))
        answering = isinstance(self, _http1.Http1Server)
        yield from self.mark_done(request=not answering, response=answering)

    def _finished(self) -> bool:
        return self.request_done and self.response_done

    def _give_up(self, problem: str) -> CommandGenerator[None]:
        self.state = self._discard
        yield ReceiveHttp(Malformed(0, problem))

    def _discard(self, event: events.Event) -> CommandGenerator[None]:
        self.buf.maybe_extract_at_most(len(self.buf))
        if isinstance(event, events.ConnectionClosed):
            yield commands.CloseConnection(self.conn)

    def _head_lines(self) -> list[bytes] | None:
        before = len(self.buf)
        while (lines := self.buf.maybe_extract_lines()) == []:
            pass
        if (before - len(self.buf) if lines else before) > MAX_HEAD:
            raise _Unreadable(f"its headers are over {MAX_HEAD // 1024} KiB")
        if lines is None:
            return None
        if _CONTROL.search(b"".join(lines)):
            raise _Unreadable("it has a control character in a header")
        return [bytes(line) for line in lines]

    def _expect_body(self, message: http.Request | http.Response) -> bool:
        assert self.request
        try:
            validate_headers(message)
            size = http1.expected_http_body_size(self.request, self.response)
        except ValueError:
            raise _Unreadable("a header's name is invalid, or its length is given ambiguously") from None
        if size in (None, -1) and message.headers.get("transfer-encoding", "chunked").lower() != "chunked":
            raise _Unreadable("it has a Transfer-Encoding other than chunked")
        self.body_reader = _Chunks() if size is None else _http1.make_body_reader(size)
        self.state = self.read_body
        return size != 0


class FromClient(_Strict, _http1.Http1Server):
    """Leaves the request target in `path` as it was typed, for the addons to parse."""

    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        if isinstance(event, events.ConnectionClosed):
            yield commands.CloseConnection(self.conn)
            return
        try:
            if (lines := self._head_lines()) is None:
                return
            self.request = _parse_request(lines)
            has_body = self._expect_body(self.request)
        except _Unreadable as error:
            self.request = request_head(b"GET", b"", http.Headers())
            yield from self._give_up(str(error))
            return
        yield ReceiveHttp(RequestHeaders(self.stream_id, self.request, not has_body))
        yield from self.state(event)

    def wait(self, event: events.Event) -> CommandGenerator[None]:
        if len(self.buf) > MAX_PIPELINED:
            yield commands.CloseConnection(self.conn)
        else:
            yield from super().wait(event)


class FromOrigin(_Strict, _http1.Http1Client):
    def read_headers(self, event: events.ConnectionEvent) -> CommandGenerator[None]:
        if _HTTP2_SETTINGS.match(self.buf._data):
            self.state = self._discard
            yield ReceiveHttp(Unprocessed(0, needs_http2=True))
            return
        if isinstance(event, events.ConnectionClosed) or not self.request:
            yield commands.CloseConnection(self.conn)
            return
        try:
            while (
                (response := self._next_head()) and response.status_code != 101 and response.status_code < 200
            ):
                yield ReceiveHttp(ResponseHeaders(1, response, False))
            if response is None:
                return
            self.response = response
            try:
                has_body = self._expect_body(response)
            except _Unreadable:
                has_body = self._expect_body(_mended(response))
        except _Unreadable as error:
            yield from self._give_up(str(error))
            return
        # Addons edit a copy. Until the exchange ends, this layer needs the origin's own.
        copy = response_head(response.status_code, response.data.reason, WireHeaders(response.headers.fields))
        yield ReceiveHttp(ResponseHeaders(1, copy, not has_body))
        yield from self.state(event)

    def _next_head(self) -> http.Response | None:
        if not (lines := self._head_lines()):
            return None
        try:
            version, status, phrase = _read_response_line(lines[0])
            headers = WireHeaders(_read_headers(lines[1:]).fields)
        except ValueError:
            raise _Unreadable("it is not HTTP") from None
        if not 100 <= status <= 999:
            raise _Unreadable("its status is not a status")
        return response_head(status, phrase, headers, version)


def _mended(response: http.Response) -> http.Response:
    """Without the slips in framing that have only one meaning, and that clients put up with."""
    headers = response.headers
    if len(lengths := set(headers.get_all("content-length"))) == 1:
        headers["Content-Length"] = lengths.pop()
    if response.status_code == 204:
        headers.pop("transfer-encoding", None)
    headers["Connection"] = "close"
    return response


def _parse_request(lines: list[bytes]) -> http.Request:
    if not (match := _REQUEST_LINE.fullmatch(lines[0])):
        raise _Unreadable("it is not HTTP/1")
    method, target, version = match.groups()
    fields = []
    for line in lines[1:]:
        name, colon, value = line.partition(b":")
        if not colon:
            raise _Unreadable("a header line has no colon")
        fields.append((name, value.strip(b" \t")))
    return request_head(method, target, WireHeaders(fields), version)
