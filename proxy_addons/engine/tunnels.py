"""mitmproxy's TLS layer, without its parsing of hellos and certificates, which OpenSSL has already done."""

from contextlib import suppress
from typing import Any

from mitmproxy.proxy import commands
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers.tls import TLSLayer
from OpenSSL import SSL

from proxy_addons.engine.bodies import CHUNK

openssl: Any = SSL._lib  # type: ignore[attr-defined]  # pyOpenSSL has no calls for verifying a name
_ffi: Any = SSL._ffi  # type: ignore[attr-defined]


class TlsTunnel(TLSLayer):
    def start_handshake(self) -> CommandGenerator[None]:
        yield from self.start_tls()
        if self.tls:
            yield from self.receive_handshake_data(b"")

    def receive_handshake_data(self, data: bytes) -> CommandGenerator[tuple[bool, str | None]]:
        if data:
            self.tls.bio_write(data)
        try:
            self.tls.do_handshake()
        except SSL.WantReadError:
            yield from self.tls_interact()
            return False, None
        except SSL.Error as error:
            return False, self._why(error)
        if self.conn is self.context.client and (name := self.tls.get_servername()):
            self.conn.sni = name.decode("latin-1")
        self.conn.alpn = self.tls.get_alpn_proto_negotiated()
        yield from self.receive_data(b"")
        return True, None

    def tls_interact(self) -> CommandGenerator[None]:
        with suppress(SSL.WantReadError):
            while data := self.tls.bio_read(CHUNK):
                yield commands.SendData(self.conn, data)
                if len(data) < CHUNK:
                    return

    def _why(self, error: SSL.Error) -> str:
        if code := openssl.SSL_get_verify_result(self.tls._ssl):
            cause = _ffi.string(openssl.X509_verify_cert_error_string(code)).decode()
            return f"Certificate verify failed: {cause}"
        match error.args:
            case [[*_, (_, _, str(reason))]]:
                return reason
        return "the handshake broke off"
