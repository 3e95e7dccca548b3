"""A protobuf message read without its schema, as `protoc --decode_raw` reads it: fields by their numbers."""

from collections.abc import Iterator
from contextlib import suppress

DEEPEST = 12
MOST_FIELDS = 100_000

_FIXED_SIZES = {1: 8, 5: 4}

type Value = int | bytes | str | dict[str, list[Value]]
"""Bytes are a field of fixed size, which may be an integer or a float."""


def read_message(data: bytes) -> Value:
    """What is not a message, or is past the limits, is given as text."""
    return _Reading("backslashreplace").value(memoryview(data), 0)


def strings_in(data: bytes) -> list[str]:
    values = [_Reading("ignore").value(memoryview(data), 0)]  # escapes take ten times as long
    for value in values:  # grows as it is walked
        if isinstance(value, dict):
            values += (each for repeated in value.values() for each in repeated)
    return [value for value in values if isinstance(value, str)]


class _Reading:
    def __init__(self, errors: str) -> None:
        self._errors, self._fields_left = errors, MOST_FIELDS

    def value(self, data: memoryview, depth: int) -> Value:
        """The wire format does not tell a string from a message. What prints is taken for a string."""
        with suppress(UnicodeError):
            if depth and _prints(text := str(data, "utf-8")):
                return text
        with suppress(ValueError, IndexError):
            if depth < DEEPEST:
                message: dict[str, list[Value]] = {}
                for number, field in list(self._fields(data)):
                    value = self.value(field, depth + 1) if isinstance(field, memoryview) else field
                    message.setdefault(str(number), []).append(value)
                return message
        return str(data, "utf-8", self._errors)

    def _fields(self, data: memoryview) -> Iterator[tuple[int, int | bytes | memoryview]]:
        at = 0
        while at < len(data):
            self._fields_left -= 1
            tag, at = _varint(data, at)
            number, kind = divmod(tag, 8)
            if not number or self._fields_left < 0 or kind not in (0, 1, 2, 5):
                raise ValueError
            if kind == 0:
                whole, at = _varint(data, at)
                yield number, whole - (whole >> 63 << 64)  # a negative number takes all 64 bits
                continue
            size, start = (_FIXED_SIZES[kind], at) if kind in _FIXED_SIZES else _varint(data, at)
            if (at := start + size) > len(data):
                raise ValueError
            yield number, data[start:at] if kind == 2 else bytes(data[start:at])


def _prints(text: str) -> bool:
    """A line break at the very start is rather the tag of field 1."""
    return text[:1].isprintable() and text.replace("\n", "").replace("\r", "").replace("\t", "").isprintable()


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    number = 0
    for place in range(10):
        number |= (data[at + place] & 0x7F) << 7 * place
        if data[at + place] < 0x80:
            return number, at + place + 1
    raise ValueError
