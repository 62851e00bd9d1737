"""TLS over a channel. OpenSSL works on buffers here, so that a reader and a writer never wait for each other."""

import contextlib
import ssl
import threading
from collections.abc import Callable

from .channel import Channel, first_ready

_HANDSHAKE_SECONDS = 30
_RECORD_BYTES = 16 << 10


class TlsChannel(Channel):
    def __init__(self, under: Channel, wrap: Callable[[ssl.MemoryBIO, ssl.MemoryBIO], ssl.SSLObject]) -> None:
        """It shakes hands. `wrap` is a context's `wrap_bio`, with the role and the name filled in."""
        super().__init__(under.socket)
        self._under, self._incoming, self._outgoing = under, ssl.MemoryBIO(), ssl.MemoryBIO()
        self.session = wrap(self._incoming, self._outgoing)
        self._state, self._sending = threading.Lock(), threading.Lock()
        self._has_ended = False
        self._shake_hands()

    def sendall(self, content: bytes) -> None:
        with self._sending:
            with self._state:
                if content:
                    self.session.write(content)
                records = self._outgoing.read()
            self._under.sendall(records)

    def end_writing(self) -> None:
        """Without the closing alert, a client takes a reply that ends with the connection for a cut one."""
        with self._sending, contextlib.suppress(OSError):
            with self._state:
                if not self._incoming.pending:  # OpenSSL would take those records for an error.
                    with contextlib.suppress(ssl.SSLWantReadError):
                        self.session.unwrap()
                records = self._outgoing.read()
            self._under.sendall(records)
        self._under.end_writing()

    def _shake_hands(self) -> None:
        while True:
            try:
                return self.session.do_handshake()
            except ssl.SSLWantReadError:
                pass
            finally:
                if records := self._outgoing.read():
                    self._under.sendall(records)
            if not first_ready([self._under], _HANDSHAKE_SECONDS):
                raise TimeoutError("the TLS handshake timed out")
            if not (piece := self._under.recv()):
                raise ConnectionResetError("the connection ended in the TLS handshake")
            self._incoming.write(piece)

    def _receive(self, flags: int) -> bytes:
        piece = b""
        while True:
            with self._state:
                self._incoming.write(piece)
                plain, has_reply = self._decrypted(), self._outgoing.pending
            if has_reply:  # to a renegotiation, for one
                self.sendall(b"")
            if plain or self._has_ended:
                self._under.is_drained = self.is_drained = not plain and not flags
                return plain
            if flags and not self._under.is_ready():
                raise BlockingIOError
            piece = self._under.recv()
            self._has_ended = not piece

    def _decrypted(self) -> bytes:
        """All the whole records that have come."""
        pieces = []
        try:
            while self._incoming.pending:
                pieces.append(self.session.read(_RECORD_BYTES))
                if not pieces[-1]:
                    raise ssl.SSLZeroReturnError
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLZeroReturnError:
            self._has_ended = True
        return b"".join(pieces)
