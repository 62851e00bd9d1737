"""What a protocol needs from the session, and what the protocols share."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from ...commands.model import Finding
from ...commands.sql.ownership import Ownership
from ..channel import Channel

MAX_QUERY_BYTES = 64 << 20  # of one message. A longer one is not held, so it asks
MAX_LOGIN_BYTES = 1 << 17


class LoginRefused(Exception):
    """The message is for the client."""


class Secured(NamedTuple):
    client: Channel
    server: Channel
    own_identity: str  # the certificate that the client was shown, as PEM


class Gate(Protocol):
    """For one connection."""

    @property
    def ownership(self) -> Ownership: ...

    def secured(
        self, client: Channel, server: Channel, ask_for_tls: Callable[[Channel], None], alpn: str = ""
    ) -> Secured:
        """Both ends are about to shake hands. `ask_for_tls` brings another connection to the server to that point."""

    def placeholders(self) -> list[bytes]: ...

    def password(self, given: bytes, is_sent_as_is: bool) -> bytes:
        """The value, if `given` is a placeholder, and otherwise `given`. It raises LoginRefused."""

    def insisted_on_scram(self) -> bytes | None:
        """The placeholder in this server's URL, if that URL forbids the client to send it as it is."""

    def refusal(self, findings: Iterable[tuple[Finding, str]]) -> str | None:
        """None once they are allowed. Each comes with its database."""


def new_token() -> bytes:
    """Sent in place of what is refused. The server then fails it in its turn, as it would any error in a pipeline or
    a transaction, and names the token. That reply is all that has to be rewritten."""
    return b"refused_by_stopline_" + os.urandom(6).hex().encode()


def pass_on(source: Channel, sink: Channel | None, size: int) -> None:
    """The rest of a long message. With no sink, it is thrown away."""
    while size > 0:
        piece = source.recv()
        if not piece:
            raise EOFError
        source.unread(piece[size:])
        if sink:
            sink.sendall(piece[:size])
        size -= len(piece)
