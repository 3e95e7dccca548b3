"""The gateway's own certificate authority. It signs with no other key."""

from datetime import UTC, datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from proxy_addons.policy.hosts import as_address

CA_LIFE = timedelta(days=3650)
LEAF_LIFE = timedelta(days=30)

type Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


class Authority:
    def __init__(self, key: Key, certificate: x509.Certificate) -> None:
        self._key, self.certificate = key, certificate
        self.leaf_key = _new_key()

    @classmethod
    def load(cls, pem: bytes) -> Self:
        """From a private key and its certificate in one file. Raises ValueError."""
        key = serialization.load_pem_private_key(pem, None)
        certificate = x509.load_pem_x509_certificate(pem)
        if not isinstance(key, ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey):
            raise ValueError("the key is neither ECDSA nor RSA")
        if key.public_key() != certificate.public_key():
            raise ValueError("the key does not belong to the certificate")
        return cls(key, certificate)

    @property
    def pem(self) -> bytes:
        """The certificate alone, for clients to trust."""
        return self.certificate.public_bytes(serialization.Encoding.PEM)

    def renewed(self) -> bytes:
        """The same key and name with a new life, so that either certificate verifies what it signs."""
        if self.certificate.issuer != self.certificate.subject:
            raise ValueError("another authority signed this one, so only that authority can renew it")
        name = self.certificate.subject
        return _self_signed(self._key, name, [(it.value, it.critical) for it in self.certificate.extensions])

    def issue(self, host: str) -> x509.Certificate:
        address = as_address(host)
        name = x509.IPAddress(address) if address else x509.DNSName(host)
        return (
            _builder(_name(host[:64]), self.certificate.subject, self.leaf_key, LEAF_LIFE)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(self.leaf_key.public_key()), False)
            .add_extension(x509.SubjectAlternativeName([name]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
            .sign(self._key, hashes.SHA256())
        )


def generate() -> bytes:
    """A new authority, in the form that `Authority.load` reads."""
    key = _new_key()
    identifier = x509.SubjectKeyIdentifier.from_public_key(key.public_key())
    name = _name(f"Holdgate CA {identifier.digest.hex()[:8]}")
    usage = x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=True,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    constraints = x509.BasicConstraints(ca=True, path_length=0)
    return _self_signed(key, name, [(identifier, False), (constraints, True), (usage, True)])


def _self_signed(key: Key, name: x509.Name, extensions: list[tuple[x509.ExtensionType, bool]]) -> bytes:
    builder = _builder(name, name, key, CA_LIFE)
    for extension, critical in extensions:
        builder = builder.add_extension(extension, critical)
    certificate = builder.sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _builder(subject: x509.Name, issuer: x509.Name, key: Key, life: timedelta) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=2))
        .not_valid_after(now + life)
    )
