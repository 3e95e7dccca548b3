"""Encryption and keyed digests, each with a key of its own derived from the store's key."""

import hmac
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from proxy_addons.store.database import StoreUnavailable

_NONCE = 12


class RetiredKey(NamedTuple):
    key: str
    last_entry: int
    """Of the audit record."""


class Cipher:
    def __init__(self, key: str, retired: Sequence[RetiredKey] = ()) -> None:
        self.key, self.retired = key, list(retired)
        self.proof = _digest(key, "proof", "")
        self._keys = [*(each.key for each in retired), key]

    def digest(self, purpose: str, text: str) -> str:
        """Rows are looked up by these, so they stay under the first key."""
        return _digest(self._keys[0], purpose, text)

    def sign_entry(self, seq: int, text: str) -> str:
        """Under the key that was in force for that entry of the audit record."""
        return _digest(next((key for key, last in self.retired if seq <= last), self.key), "audit", text)

    def seal(self, place: str, data: bytes) -> bytes:
        """What is sealed for one place does not open in another."""
        nonce = os.urandom(_NONCE)
        return nonce + AESGCM(_derive(self.key, f"seal {place}")).encrypt(nonce, data, None)

    def open(self, place: str, sealed: bytes) -> bytes:
        for key in reversed(self._keys):
            with suppress(InvalidTag, ValueError):
                return AESGCM(_derive(key, f"seal {place}")).decrypt(sealed[:_NONCE], sealed[_NONCE:], None)
        raise StoreUnavailable("Stored data has been altered, or the store's key has changed.")


def _digest(key: str, purpose: str, text: str) -> str:
    return hmac.digest(_derive(key, f"digest {purpose}"), text.encode(errors="surrogatepass"), "sha256").hex()


def _derive(key: str, label: str) -> bytes:
    return hmac.digest(key.encode(), label.encode(), "sha256")
