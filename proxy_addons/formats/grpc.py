"""gRPC's framing and statuses."""

import math
import re
import struct
from collections.abc import Iterable, Iterator
from enum import IntEnum
from urllib.parse import quote

from proxy_addons.formats.encoding import Undecodable, decode
from proxy_addons.formats.protobuf import strings_in
from proxy_addons.model.request import LARGEST_MESSAGE, Headers
from proxy_addons.model.verdict import Outcome, Verdict

CONTENT_TYPE = "application/grpc"

_TYPE = re.compile(r"application/grpc(\+\w+)?\s*(;|$)", re.IGNORECASE)
_PREFIX = struct.Struct(">BI")
_SECONDS = {"H": 3600, "M": 60, "S": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9}


class Status(IntEnum):
    PERMISSION_DENIED = 7
    FAILED_PRECONDITION = 9
    UNAVAILABLE = 14  # of these, the only one that clients retry


def is_grpc(content_type: str) -> bool:
    return _TYPE.match(content_type) is not None


def deadline(headers: Headers) -> float:
    """The seconds for which the caller will wait."""
    match = re.fullmatch(r"([0-9]{1,8})([HMSmun])", headers.get("grpc-timeout"))
    return int(match[1]) * _SECONDS[match[2]] if match else math.inf


def status_fields(verdict: Verdict, message: str, *, may_retry: bool = False) -> list[tuple[str, str]]:
    status = Status.PERMISSION_DENIED if verdict.outcome is Outcome.REFUSED else Status.FAILED_PRECONDITION
    code = Status.UNAVAILABLE if may_retry else status
    return [("grpc-status", str(code.value)), ("grpc-message", quote(message, " /:,;()'`=@"))]


def framed_size(start: bytes) -> int:
    """Of the message that begins so, or more than any start that is too short to say."""
    return _PREFIX.size + (_PREFIX.unpack_from(start)[1] if len(start) >= _PREFIX.size else 0)


def framed(message: bytes) -> bytes:
    return _PREFIX.pack(0, len(message)) + message


class Unframer:
    """Whole messages from bytes as they arrive, each in pieces as it is unpacked. Raises `Undecodable`."""

    def __init__(self, grpc_encoding: str) -> None:
        self._encoding = grpc_encoding
        self.unfinished = bytearray()

    def feed(self, data: bytes) -> Iterator[Iterable[bytes]]:
        self.unfinished += data
        while len(self.unfinished) >= _PREFIX.size:
            compressed, size = _PREFIX.unpack_from(self.unfinished)
            if compressed > 1 or size > LARGEST_MESSAGE:
                raise _too_large()
            if len(self.unfinished) < (end := _PREFIX.size + size):
                return
            message = bytes(self.unfinished[_PREFIX.size : end])
            del self.unfinished[:end]
            yield self._unpacked(message) if compressed else [message]

    def _unpacked(self, message: bytes) -> Iterator[bytes]:
        size = 0
        for piece in decode([message], self._encoding):
            if (size := size + len(piece)) > LARGEST_MESSAGE:
                raise _too_large()
            yield piece


def only_message(chunks: Iterable[bytes], grpc_encoding: str) -> bytes:
    """Of a call that is not a stream. Raises `Undecodable`."""
    unframer = Unframer(grpc_encoding)
    messages = (message for chunk in chunks for message in unframer.feed(chunk))
    first = next(messages, None)
    if first is None or next(messages, None) is not None or unframer.unfinished:
        raise Undecodable("it is not one whole gRPC message")
    return b"".join(first)


def searchable(chunks: Iterable[bytes], grpc_encoding: str) -> Iterator[bytes]:
    """The message, and then its strings apart, since a length or a tag may look like a part of one."""
    message = only_message(chunks, grpc_encoding)
    yield message + b"\n"
    yield "\n".join(strings_in(message)).encode()


def _too_large() -> Undecodable:
    return Undecodable(f"it is not a gRPC message of up to {LARGEST_MESSAGE >> 20} MiB")
