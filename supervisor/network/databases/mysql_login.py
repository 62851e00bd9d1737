"""MySQL's handshake. It is passed on, unless the client's proof turns out to be that of a placeholder.

Then we finish the login with the server, and the client gets only the outcome.
"""

import hashlib
import itertools
from collections.abc import Callable
from typing import NamedTuple

from ..channel import Channel, first_ready
from .gate import DatabaseGate, LoginRefused
from .mysql_packets import CompressingClient, error, packet, read_packet

_ZLIB, _PROTOCOL_41, _TLS = 1 << 5, 1 << 9, 1 << 11
# Optional metadata, zstd and query attributes change how commands and results are framed. Neither side gets them.
_WITHHELD = 1 << 25 | 1 << 26 | 1 << 27
_VERSION_10, _OK, _MORE, _SWITCH, _ERROR = b"\x0a", b"\0", b"\x01", b"\xfe", b"\xff"
_CACHED, _NOT_CACHED = b"\x01\x03", b"\x01\x04"
_USER_AT, _NONCE_BYTES, _ACCESS_DENIED = 32, 20, 1045
_NATIVE, _SHA2 = b"mysql_native_password", b"caching_sha2_password"


def _xor(text: bytes, key: bytes) -> bytes:
    return bytes(one ^ other for one, other in zip(text, itertools.cycle(key)))


def _native_proof(password: bytes, nonce: bytes) -> bytes:
    once = hashlib.sha1(password).digest()
    return _xor(once, hashlib.sha1(nonce + hashlib.sha1(once).digest()).digest())


def _sha2_proof(password: bytes, nonce: bytes) -> bytes:
    once = hashlib.sha256(password).digest()
    return _xor(once, hashlib.sha256(hashlib.sha256(once).digest() + nonce).digest())


def _clear_proof(password: bytes, nonce: bytes) -> bytes:
    return password + b"\0"


_Prover = Callable[[bytes, bytes], bytes]
_PROVERS: dict[bytes, _Prover] = {_NATIVE: _native_proof, _SHA2: _sha2_proof, b"mysql_clear_password": _clear_proof}


class _Proof(NamedTuple):
    """A client's packet, cut around the proof in it."""

    sequence: int
    before: bytes
    proof: bytes
    after: bytes = b""
    is_counted: bool = False  # `before` is followed by the proof's length

    def packet(self, proof: bytes) -> bytes:
        return packet(self.sequence, self.before + bytes([len(proof)] if self.is_counted else []) + proof + self.after)


def _cut(sequence: int, payload: bytes, user_at: int) -> _Proof:
    at = payload.index(b"\0", user_at) + 1
    if at == len(payload) or payload[at] > 250:  # No proof of ours is so long.
        return _Proof(sequence, payload, b"")
    end = at + 1 + payload[at]
    return _Proof(sequence, payload[:at], payload[at + 1 : end], payload[end:], True)


class Handshake:
    def __init__(self, client: Channel, server: Channel, gate: DatabaseGate, is_unix: bool) -> None:
        self.client, self.server, self._gate = client, server, gate
        self._is_private, self._nonce = is_unix, b""

    def start(self) -> bool:
        """Up to the server's verdict. False if this is not MySQL, with nothing taken from either side."""
        if first_ready([self.server, self.client]) is self.client:
            return False
        self.server.unread(head := self.server.read_exactly(5))
        if head[2:] != b"\0\0" + _VERSION_10:
            return False
        greeting = bytearray(read_packet(self.server)[1])
        at = greeting.index(0) + 5  # past the version and the thread's id
        self._nonce = bytes(greeting[at : at + 8] + greeting[at + 27 : at + 39])
        greeting[at + 15] &= ~(_WITHHELD >> 24)  # the highest byte of its capabilities
        self.client.sendall(packet(0, bytes(greeting)))
        sequence, response, flags = self._response()
        if flags & _TLS:
            request = packet(sequence, response)

            def ask_for_tls(other: Channel) -> None:
                read_packet(other)
                other.sendall(request)

            self.server.sendall(request)
            self.client, self.server, _ = self._gate.secured(self.client, self.server, ask_for_tls)
            self._is_private = True
            sequence, response, _ = self._response()
        self._exchange(_cut(sequence, response, _USER_AT), self.server.sendall)
        if flags & _ZLIB:
            self.client = CompressingClient(self.client)
        return True

    def change_user(self, command: bytes, send_first: Callable[[bytes], None]) -> None:
        self._exchange(_cut(0, command, 1), send_first)

    def _response(self) -> tuple[int, bytes, int]:
        sequence, payload = read_packet(self.client)
        flags = int.from_bytes(payload[:4], "little")
        if not flags & _PROTOCOL_41:
            raise ValueError("a client from before MySQL 4.1")
        return sequence, (flags & ~_WITHHELD & ~_ZLIB).to_bytes(4, "little") + payload[4:], flags

    def _exchange(self, given: _Proof, send: Callable[[bytes], None]) -> None:
        while not (found := self._placeholder_behind(given.proof)):
            send(given.packet(given.proof))
            send = self.server.sendall
            while first_ready([self.server, self.client]) is self.server:
                sequence, reply = read_packet(self.server)
                self.client.sendall(packet(sequence, reply))
                if reply[:1] in (_OK, _ERROR):
                    return
                self._note_switch(reply)
            sequence, proof = read_packet(self.client)
            given = _Proof(sequence, b"", proof)
        try:
            replies = [self._finish(given, send, *found)]
        except LoginRefused as refused:
            self.client.sendall(packet(given.sequence + 1, error(_ACCESS_DENIED, b"28000", str(refused))))
            raise EOFError from None
        replies[:0] = [_CACHED] * (found[1] is _sha2_proof and replies[0][:1] == _OK)
        self.client.sendall(b"".join(map(packet, itertools.count(given.sequence + 1), replies)))

    def _placeholder_behind(self, proof: bytes) -> tuple[bytes, _Prover] | None:
        tries = itertools.product(self._gate.placeholders() if proof else (), _PROVERS.values())
        return next(((shown, prove) for shown, prove in tries if prove(shown, self._nonce) == proof), None)

    def _note_switch(self, reply: bytes) -> bytes:
        """The way of logging in that the server turns to, if it does."""
        if reply[:1] != _SWITCH:
            return b""
        plugin, _, nonce = reply[1:].partition(b"\0")
        self._nonce = nonce[:_NONCE_BYTES]
        return plugin

    def _finish(self, given: _Proof, send: Callable[[bytes], None], placeholder: bytes, prove: _Prover) -> bytes:
        def proof_by(prove: _Prover) -> bytes:
            return prove(self._gate.password(placeholder, is_sent_as_is=prove is _clear_proof), self._nonce)

        send(given.packet(proof_by(prove)))
        while True:
            sequence, reply = read_packet(self.server)
            if reply[:1] in (_OK, _ERROR):
                return reply
            if plugin := self._note_switch(reply):
                if plugin not in _PROVERS:
                    why = f"can't log in by {plugin!r} with a placeholder; set the secret to `real`"
                    raise LoginRefused(f"stopline: {why}")
                answer = proof_by(_PROVERS[plugin])
            elif reply == _CACHED:
                continue
            elif reply == _NOT_CACHED:
                answer = proof_by(_clear_proof) if self._is_private else b"\x02"  # which asks for the server's key
            else:
                answer = _encrypted(_xor(proof_by(_clear_proof), self._nonce), reply.removeprefix(_MORE))
            self.server.sendall(packet(sequence + 1, answer))


def _encrypted(text: bytes, public_key: bytes) -> bytes:
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import padding, rsa

    key = serialization.load_pem_public_key(public_key)
    if not isinstance(key, rsa.RSAPublicKey):
        raise ValueError("not an RSA key")
    return key.encrypt(text, padding.OAEP(padding.MGF1(hashes.SHA1()), hashes.SHA1(), None))
