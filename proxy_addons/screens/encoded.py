"""What one layer of base64 or hex hides, with no loop in Python over short stretches of the text."""

import binascii
import re
from collections.abc import Iterator
from string import ascii_letters, digits, hexdigits, printable

from proxy_addons.screens.patterns import literal, over_bytes


class _Runs:
    """Finds long runs of some bytes. `re` is much quicker at a repeated letter than at a class."""

    def __init__(self, alphabet: str, shortest: int) -> None:
        self._mask = bytes(ord("x" if chr(byte) in alphabet else " ") for byte in range(256))
        self._run = re.compile(b"x" * shortest + b"x*")
        self._any = over_bytes(f"[{literal(alphabet)}]{{{shortest}}}")

    def within(self, data: bytes) -> list[bytes]:
        if not self._any.search(data):  # quicker still, and most binary data has none
            return []
        return [data[run.start() : run.end()] for run in self._run.finditer(data.translate(self._mask))]


_BASE64 = _Runs(ascii_letters + digits + "+/-_\r\n", 24)
_ESCAPED_BASE64 = _Runs(ascii_letters + digits + "+/-_\r\n\\", 24)
_HEX = _Runs(hexdigits, 48)
_TEXT = _Runs(printable, 20)
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def from_base64(data: bytes) -> Iterator[bytes]:
    """Four readings, since the encoding may start anywhere in a run. Three of them are noise."""
    if runs := _BASE64.within(data):
        joined = b"AAAA".join([*runs, b""]).translate(_URL_SAFE, b"\r\n")
        for start in range(4):
            yield binascii.a2b_base64(joined[start : len(joined) - (len(joined) - start) % 4])


def from_escaped_base64(data: bytes) -> Iterator[bytes]:
    """Also as it stands in a JSON string. Unescaping is slow, so only the runs are unescaped."""
    return from_base64(b" ".join(_ESCAPED_BASE64.within(data)).replace(b"\\n", b"\n").replace(b"\\/", b"/"))


def _from_hex(data: bytes) -> Iterator[bytes]:
    if runs := _HEX.within(data):
        joined = b"000".join([*runs, b""])
        for start in range(2):
            yield binascii.a2b_hex(joined[start : len(joined) - (len(joined) - start) % 2])


def encoded_text(data: bytes) -> list[bytes]:
    """The stretches of ASCII text among what is encoded."""
    return [text for reading in (*from_base64(data), *_from_hex(data)) for text in _TEXT.within(reading)]
