"""Adding the session's authority to a bundle of trusted ones, for the program that opens it."""

import os
import struct
import time

from ..classify.opening import may_open, relay_data
from ..kernel.entry import Entry
from ..syntax import globs
from .call import Call
from .subjects import SessionAuthority

MAX_BUNDLE_BYTES = 16 << 20
_JKS_MAGIC, _JKS_VERSION, _JKS_TRUSTED_ENTRY, _JKS_DIGEST_BYTES = b"\xfe\xed\xfe\xed", 2, 2, 20
_JAVAS_PASSWORD = "changeit"  # every Java's for its own bundle; it only salts a checksum
_DER_SEQUENCE = b"\x30"


def with_the_authority(call: Call, entry: Entry) -> bytes | None:
    """None if the caller is to get the file as it is."""
    asker, data = call.asker(), relay_data()
    is_in_a_package = entry.path not in call.view.policy.layout.trust_bundles
    copiers = data["copying_programs"] + (data["package_copying_programs"] if is_in_a_package else [])
    is_copying = any(globs.matches(os.path.basename(asker.executable), pattern) for pattern in copiers)
    if is_copying or not may_open(call.view, asker, None) or entry.existing().st_size > MAX_BUNDLE_BYTES:
        return None
    if not call.view.authority:
        call.consult_once(SessionAuthority())
    bundle, authority = entry.contents(MAX_BUNDLE_BYTES), call.view.authority
    if bundle.startswith(_JKS_MAGIC):
        return _java_store(bundle[12:-_JKS_DIGEST_BYTES], int.from_bytes(bundle[8:12]), [_der_of(authority)])
    if bundle.startswith(_DER_SEQUENCE):
        return _java_store(b"", 0, [*known, _der_of(authority)]) if (known := _in_pkcs12(bundle)) else None
    return bundle + b"\n" * (not bundle.endswith(b"\n") and bool(bundle)) + authority


def _der_of(pem: bytes) -> bytes:
    import base64

    return base64.b64decode(pem.split(b"-----")[2])


def _in_pkcs12(bundle: bytes) -> list[bytes]:
    """Java's own bundle has this format, with no password, from version 18. It reads JKS in its place."""
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

    for password in (None, _JAVAS_PASSWORD.encode()):
        try:
            return [each.public_bytes(Encoding.DER) for each in pkcs12.load_key_and_certificates(bundle, password)[2]]
        except ValueError:
            continue
    return []


def _java_store(entries: bytes, count: int, added: list[bytes]) -> bytes:
    import hashlib

    for number, certificate in enumerate(added):
        alias = b"stopline-%d" % number
        entries += struct.pack("!IH", _JKS_TRUSTED_ENTRY, len(alias)) + alias
        entries += struct.pack("!QH5sI", int(time.time() * 1000), 5, b"X.509", len(certificate)) + certificate
    store = _JKS_MAGIC + struct.pack("!II", _JKS_VERSION, count + len(added)) + entries
    return store + hashlib.sha1(_JAVAS_PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite" + store).digest()
