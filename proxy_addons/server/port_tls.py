"""The certificate that the proxy's port and the admin port serve."""

import ssl
from contextlib import suppress
from pathlib import Path

from proxy_addons.store.files import StateError


class PortCertificate:
    """It is read again when its files change, so a renewal needs no restart."""

    def __init__(self, certificate: Path, key: Path) -> None:
        self._files = certificate, key
        try:
            self._version, self._context = self._stamp(), self._load()
        except ssl.SSLError:
            raise StateError(
                f"{certificate} and {key} must hold a certificate and its unencrypted key, as PEM."
            ) from None
        except OSError as error:
            raise StateError(f"{error.filename or key}: {error.strerror}.") from None

    def current(self) -> ssl.SSLContext:
        with suppress(OSError):  # halfway through a renewal the old pair still serves
            if (version := self._stamp()) != self._version:
                self._context, self._version = self._load(), version
        return self._context

    def _stamp(self) -> list[int]:
        return [file.stat().st_mtime_ns for file in self._files]

    def _load(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(*self._files, password="")
        return context
