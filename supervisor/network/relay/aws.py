"""Signing a request anew (AWS Signature Version 4) that the client signed with a placeholder.

Which secret it was signed with is found by repeating the client's signature with each placeholder. That also proves
that we read the request as the client did.
"""

import hashlib
import hmac
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from ...state.known_secrets import Secret
from ..channel import PIECE_BYTES
from ..http.messages import Body, WireRequest, header

MAX_HASHED_BYTES = 32 << 20  # a body whose hash the client does not state, or one signed chunk
_ALGORITHM = b"AWS4-HMAC-SHA256"
_IN_HEADER = re.compile(_ALGORITHM + rb" Credential=[^/]*/([^, ]+),\s*SignedHeaders=([^, ]+),\s*Signature=(\w{64})")
_CHUNK_HEAD = re.compile(rb"(?:\r\n)?([0-9a-fA-F]{1,8});chunk-signature=(\w{64})\r\n")
_LONGEST_CHUNK_HEAD = 100


class Signature(NamedTuple):
    scope: bytes  # date/region/service/aws4_request
    time: bytes
    signed_headers: bytes
    value: bytes
    is_presigned: bool

    @property
    def service(self) -> str:
        return self.scope.split(b"/")[-2].decode("latin-1")


def signature_of(request: WireRequest) -> Signature | None:
    if found := _IN_HEADER.fullmatch(header(request.headers, b"authorization")):
        signature = Signature(found[1], header(request.headers, b"x-amz-date"), found[2], found[3], False)
    elif b"X-Amz-Signature=" in request.target:
        query = dict(_fields(request.target))
        parts = (query.get(b"X-Amz-" + name, b"") for name in (b"Credential", b"Date", b"SignedHeaders", b"Signature"))
        credential, time, names, value = parts
        signature = Signature(credential.partition(b"/")[2], time, names, value, True)
    else:
        return None
    return signature if signature.scope.count(b"/") == 3 else None


def signed_anew(
    sent: WireRequest, revealed: WireRequest, signature: Signature, secrets: Iterable[Secret]
) -> tuple[WireRequest, Secret] | None:
    """`revealed` is `sent` with its values. None if no placeholder gives the client's signature."""
    payload = header(sent.headers, b"x-amz-content-sha256")
    if not payload and signature.is_presigned and signature.service == "s3":
        payload = b"UNSIGNED-PAYLOAD"
    payload = payload or _hash(sent.body.peek(MAX_HASHED_BYTES))
    # S3 encodes a path once and the other services twice. Some clients sign the query as they send it.
    styles = list(itertools.product((False, True), repeat=2))
    texts = {_text_to_sign(sent, signature, payload, *style): style for style in styles}
    for secret in secrets:
        clients_key = _signing_key(secret.placeholder, signature)
        for text, style in texts.items():
            if _sign(clients_key, text) == signature.value:
                key = _signing_key(secret.plain, signature)
                value = _sign(key, _text_to_sign(revealed, signature, payload, *style))
                headers = [(name, text.replace(signature.value, value)) for name, text in revealed.headers]
                body = revealed.body
                if payload.startswith(b"STREAMING-%s-PAYLOAD" % _ALGORITHM):
                    body = Body(_chunks_signed_anew(body, key, signature._replace(value=value)), body.length)
                target = revealed.target.replace(signature.value, value)
                return revealed._replace(target=target, headers=headers, body=body), secret
    return None


def _fields(target: bytes) -> list[tuple[bytes, bytes]]:
    pairs = (field.replace(b"+", b" ").partition(b"=") for field in target.partition(b"?")[2].split(b"&") if field)
    return [(unquote_to_bytes(name), unquote_to_bytes(value)) for name, _, value in pairs]


def _text_to_sign(
    request: WireRequest, signature: Signature, payload: bytes, encodes_twice: bool, keeps_query: bool
) -> bytes:
    path, _, query = request.target.partition(b"?")
    if encodes_twice:
        path = quote_from_bytes(re.sub(rb"/+", b"/", path)).encode()
    if not keeps_query:
        fields = [field for field in _fields(request.target) if field[0] != b"X-Amz-Signature"]
        spelled = sorted((quote_from_bytes(name, ""), quote_from_bytes(value, "")) for name, value in fields)
        query = "&".join(map("=".join, spelled)).encode()
    headers = [
        b"%s:%s" % (name, b",".join(b" ".join(value.split()) for own, value in request.headers if own.lower() == name))
        for name in signature.signed_headers.split(b";")
    ]
    canonical = b"\n".join([request.method, path, query, *headers, b"", signature.signed_headers, payload])
    return b"\n".join([_ALGORITHM, signature.time, signature.scope, _hash(canonical)])


def _chunks_signed_anew(body: Body, key: bytes, first: Signature) -> Iterator[bytes]:
    """Each chunk's signature covers the one before, and a trailer's covers the last."""
    previous, pieces, held = first.value, iter(body), bytearray()

    def chained(kind: bytes, *hashes: bytes) -> bytes:
        return _sign(key, b"\n".join([_ALGORITHM + kind, first.time, first.scope, previous, *hashes]))

    def fill(size: int) -> None:
        while len(held) < size and (piece := next(pieces, None)):
            held.extend(piece)

    size = -1
    while size:
        fill(_LONGEST_CHUNK_HEAD)
        head = _CHUNK_HEAD.match(bytes(held[:_LONGEST_CHUNK_HEAD]))
        if not head or (size := int(head[1], 16)) > MAX_HASHED_BYTES:
            raise ValueError(f"a signed chunk is malformed, or over {MAX_HASHED_BYTES >> 20} MiB")
        fill(head.end() + size)
        content = bytes(held[head.end() : head.end() + size])
        del held[: head.end() + size]
        previous = chained(b"-PAYLOAD", _hash(b""), _hash(content))
        yield head[0].replace(head[2], previous) + content
    fill(PIECE_BYTES)
    trailers, label, rest = bytes(held).partition(b"x-amz-trailer-signature:")
    lines = b"".join(line + b"\n" for line in trailers.split())
    yield trailers + label + (chained(b"-TRAILER", _hash(lines)) + rest[64:] if label else b"")


def _signing_key(secret: str, signature: Signature) -> bytes:
    key = b"AWS4" + os.fsencode(secret)
    for part in signature.scope.split(b"/"):
        key = hmac.digest(key, part, "sha256")
    return key


def _sign(key: bytes, text: bytes) -> bytes:
    return hmac.digest(key, text, "sha256").hex().encode()


def _hash(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
