"""The variables and files that send an agent's programs through the gateway."""

import re
import ssl
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import certifi
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, pkcs12

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
_CA_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "npm_config_cafile",  # a cafile in an npmrc would hide NODE_EXTRA_CA_CERTS
    "PIP_CERT",
    "AWS_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
    "DENO_CERT",
    "HTTPLIB2_CA_CERTS",
    "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def trusted_roots(outside: Mapping[str, str]) -> bytes:
    """The roots that the user's programs trust without the gateway. They still need them for direct hosts."""
    named = (outside.get(name) for name in _CA_VARIABLES)
    bundles = []
    for file in filter(None, (ssl.get_default_verify_paths().openssl_cafile, certifi.where(), *named)):
        with suppress(OSError):
            bundles.append(Path(file).read_bytes())
    return b"".join(bundles)


def _client_files(roots: bytes, folder: Path) -> Mapping[str, bytes]:
    """By name, for `folder`. None holds a secret."""
    found = {}
    for text in _CERTIFICATE.findall(roots):
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):  # old roots bend today's rules
            certificate = x509.load_pem_x509_certificate(text)
            found[certificate.public_bytes(Encoding.PEM)] = certificate
    named = [pkcs12.PKCS12Certificate(each, b"root-%d" % n) for n, each in enumerate(found.values())]
    return {
        "ca.pem": b"".join(found),
        "wgetrc": f"ca_certificate = {folder / 'ca.pem'}\n".encode(),
        "apt.conf": f'Acquire::https::CaInfo "{folder / "ca.pem"}";\n'.encode(),
        "truststore.p12": pkcs12.serialize_java_truststore(named, NoEncryption()),
    }


def client_variables(proxy_url: str, folder: Path) -> dict[str, str]:
    """The agent's own loopback stays direct: the gateway could only refuse it."""
    proxy = urlsplit(proxy_url)
    java = {"javax.net.ssl.trustStore": str(folder / "truststore.p12")}
    for scheme in ("http", "https"):
        java |= {f"{scheme}.proxyHost": proxy.hostname or "", f"{scheme}.proxyPort": str(proxy.port)}
    return {
        **dict.fromkeys(_PROXY_VARIABLES, proxy_url),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), ",".join(_LOOPBACK)),
        **dict.fromkeys(_CA_VARIABLES, str(folder / "ca.pem")),
        # Or git first connects without its password, and may be taken for the agent listed by this address.
        "GIT_HTTP_PROXY_AUTHMETHOD": "basic",
        "NODE_USE_ENV_PROXY": "1",
        "MAVEN_ARGS": "-Daether.connector.http.useSystemProperties=true",
        "WGETRC": str(folder / "wgetrc"),
        "APT_CONFIG": str(folder / "apt.conf"),
        "JAVA_TOOL_OPTIONS": " ".join(f"-D{key}={_for_java(value)}" for key, value in java.items()),
    }


def _for_java(value: str) -> str:
    return f'"{value}"' if re.search(r"[\s']", value) else value


def write_client_files(roots: bytes, folder: Path, seen_at: Path | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in _client_files(roots, seen_at or folder).items():
        (folder / name).write_bytes(content)
