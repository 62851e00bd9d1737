"""The session's certificate authority. Its key is never serialised, so it ends with the control process."""

import datetime
import ipaddress
import os

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from ...policy import hosts

_CLOCK_SKEW = datetime.timedelta(days=1)
_LIFETIME = datetime.timedelta(days=365)
_NO_USAGE = dict.fromkeys(
    ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement", "encipher_only", "decipher_only"),
    False,
)


class Authority:
    def __init__(self) -> None:
        self._key, self._leaf_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        # A name of its own, since clients find an issuer by name, and a copied bundle may hold an older one.
        self._name = _name(f"Stopline session {os.urandom(4).hex()}")
        self.certificate = self._signed(self._draft(self._name, self._key, is_authority=True))

    def identity_for(self, host: str) -> bytes:
        """A server's key and certificate, as PEM."""
        address = hosts.parse_address(host)
        named = x509.IPAddress(ipaddress.ip_address(address)) if address else x509.DNSName(host)
        draft = self._draft(_name(host[-64:]), self._leaf_key, is_authority=False)
        draft = draft.add_extension(x509.SubjectAlternativeName([named]), critical=False)
        draft = draft.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        pem, unencrypted = serialization.Encoding.PEM, serialization.NoEncryption()
        return self._leaf_key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unencrypted) + self._signed(draft)

    def _draft(self, name: x509.Name, key: ec.EllipticCurvePrivateKey, is_authority: bool) -> x509.CertificateBuilder:
        """With the extensions that OpenSSL's strict mode, which Python 3.13 turns on, insists on."""
        now = datetime.datetime.now(datetime.UTC)
        usage = x509.KeyUsage(digital_signature=True, key_cert_sign=is_authority, crl_sign=is_authority, **_NO_USAGE)
        return (
            x509.CertificateBuilder()
            .issuer_name(self._name)
            .subject_name(name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _CLOCK_SKEW)
            .not_valid_after(now + _LIFETIME)
            .add_extension(x509.BasicConstraints(is_authority, 0 if is_authority else None), critical=True)
            .add_extension(usage, critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
        )

    def _signed(self, draft: x509.CertificateBuilder) -> bytes:
        return draft.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])
