"""Encryption and keyed digests, each with a key of its own derived from the store's key."""

import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from proxy_addons.store.database import StoreUnavailable

_NONCE = 12


class Cipher:
    def __init__(self, key: str) -> None:
        self._key = key.encode()

    def digest(self, purpose: str, text: str) -> str:
        return hmac.digest(
            self._derive(f"digest {purpose}"), text.encode(errors="surrogatepass"), "sha256"
        ).hex()

    def seal(self, place: str, data: bytes) -> bytes:
        """What is sealed for one place does not open in another."""
        nonce = os.urandom(_NONCE)
        return nonce + AESGCM(self._derive(f"seal {place}")).encrypt(nonce, data, None)

    def open(self, place: str, sealed: bytes) -> bytes:
        try:
            return AESGCM(self._derive(f"seal {place}")).decrypt(sealed[:_NONCE], sealed[_NONCE:], None)
        except (InvalidTag, ValueError):
            raise StoreUnavailable("Stored data has been altered, or the store's key has changed.") from None

    def _derive(self, label: str) -> bytes:
        return hmac.digest(self._key, label.encode(), "sha256")
