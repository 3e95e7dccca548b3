"""Masks secrets in a stream. A mask is as long as what it hides, so lengths and framing hold."""

import base64
import html
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, quote_plus


@lru_cache(256)
def spellings(secret: str) -> frozenset[bytes]:
    """The ways in which an origin is likely to echo a secret."""
    escaped = json.dumps(secret)[1:-1]
    texts = {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), html.escape(secret)}
    texts |= {escaped, escaped.replace("/", r"\/"), secret.encode().hex()}
    texts |= {re.sub(r"%..", lambda escape: escape[0].lower(), quote(secret, safe=""))}
    texts |= {re.sub(r"[+<>&']", lambda mark: f"\\u{ord(mark[0]):04X}", escaped)}  # .NET's JSON
    texts |= {re.sub(r"[<>&]", lambda mark: f"\\u{ord(mark[0]):04x}", escaped)}  # Go's
    return frozenset({text.encode() for text in texts} | set(_inside_base64(secret.encode())))


def _inside_base64(secret: bytes) -> Iterable[bytes]:
    """The characters that depend on the secret alone, at each offset that it may have in a longer text."""
    for offset, skip in enumerate((0, 2, 3)):
        whole = (offset + len(secret)) * 4 // 3
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(bytes(offset) + secret)[skip:whole]


class Scrubber:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms = sorted(
            {form for secret in secrets for form in spellings(secret)}, key=len, reverse=True
        )
        self._kept = b""

    def whole(self, data: bytes) -> bytes:
        for form in self._forms:
            data = data.replace(form, b"*" * len(form))
        return data

    def feed(self, data: bytes) -> bytes:
        """Keeps back only an ending that could be the start of a secret, so events are not delayed."""
        data = self.whole(self._kept + data)
        cut = min(_start_of_unfinished(form, data) for form in self._forms)
        self._kept = data[cut:]
        return data[:cut]

    def finish(self) -> bytes:
        rest, self._kept = self._kept, b""
        return rest


def _start_of_unfinished(form: bytes, data: bytes) -> int:
    start = max(len(data) - len(form), -1)
    while (start := data.find(form[:1], start + 1)) != -1:
        if form.startswith(data[start:]):
            return start
    return len(data)
