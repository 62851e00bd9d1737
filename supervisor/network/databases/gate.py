"""The session's side of a database connection that has come to the relay: cards, secrets and certificates."""

import contextlib
import functools
import importlib
import os
import ssl
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from ...base.seen import Seen
from ...classify.commands import Commands
from ...classify.opening import OpeningReason, unopened_request
from ...classify.secret_uses import Site
from ...commands.model import Finding
from ...commands.sql.clients import merged
from ...commands.sql.ownership import Ownership
from ...policy import hosts
from ...policy.grants import is_carrying_out
from ...policy.model import Kind
from ...state.known_secrets import Secret
from ...state.shared_memory import Mark
from ..channel import Channel, first_ready, splice
from ..clients import Clients
from ..relay import hello
from ..relay.relayed import Relayed
from ..relay.uses import Uses

if TYPE_CHECKING:
    from ..relay.certificates import Certificates


MAX_QUERY_BYTES = 64 << 20  # of one message. A longer one is not held, so it asks
MAX_LOGIN_BYTES = 1 << 17


class LoginRefused(Exception):
    """The message is for the client."""


_OWN_CHOICE = "it trusts only its server's own authority, or needs a certificate of its own"


class Databases:
    """What a session's database connections share."""

    def __init__(
        self, clients: Clients, commands: Commands, uses: Uses, certificates: "Callable[[], Certificates]"
    ) -> None:
        self.clients, self.commands, self.uses, self.certificates = clients, commands, uses, certificates
        self.distrustful, self.trusting = Seen(), Seen()  # by program, command and server
        self.ownerships: dict[tuple[str, int], Ownership] = {}  # by server
        self.good_certificates: dict[tuple[str, int, str], bool] = {}  # by server, and the name that was checked

    def serve(self, protocol: str, relayed: Relayed, is_tunnel: bool) -> None:
        """Each protocol's module is loaded on need."""
        gate = DatabaseGate(self, protocol, relayed, is_tunnel)
        if gate.is_let_pass():
            splice(relayed.client, relayed.server)
        else:
            importlib.import_module(f".{protocol}", __package__).serve(relayed.client, relayed.server, gate)

    @functools.cached_property
    def untrusted_certificates(self) -> "Certificates":
        """Shown for a server that could not be checked, so that a client that wants it checked still refuses."""
        from ..relay.authority import Authority
        from ..relay.certificates import Certificates

        return Certificates(Authority(), ())


class DatabaseGate:
    """What a protocol needs from the session, for one connection."""

    def __init__(self, databases: Databases, protocol: str, relayed: Relayed, is_tunnel: bool) -> None:
        """A tunnel's near end is a program of the session, so it gets no secret."""
        self._databases, self._protocol, self._relayed, self._is_tunnel = databases, protocol, relayed, is_tunnel
        self._clients, self._asker, self._server = databases.clients, relayed.asker, (relayed.names[0], relayed.port)
        on_made = functools.partial(self._clients.view.shared.marks.set, Mark.TABLE)
        self.ownership = databases.ownerships.setdefault(self._server, Ownership(on_made))
        tied = (name for name in relayed.names for secret in databases.uses.secrets if self._is_home(name, secret))
        self._name = next(tied, relayed.names[0])
        self._subject = (self._asker.executable, self._asker.command, *self._server)
        self._is_checked: bool | None = None  # None without TLS
        self._allowed: set[bytes] = set()

    def is_let_pass(self) -> bool:
        """Unopened, for a client that would not take our certificate."""
        request = unopened_request(OpeningReason.STOP_LINE, self._name, self._relayed.port, self._asker, _OWN_CHOICE)
        if self._subject in self._databases.distrustful and self._subject not in self._databases.trusting:
            return self._clients.refusal([request], self._asker) is None
        return self._clients.view.peek(request, self._asker).grant is not None

    def secured(
        self, client: Channel, server: Channel, ask_for_tls: Callable[[Channel], None], alpn: str = ""
    ) -> tuple[Channel, Channel, str]:
        """Both ends are about to shake hands. `ask_for_tls` brings another connection to the server to that point.

        Returns both ends, and the certificate that the client was shown, as PEM.
        """
        wanted = (hello.peek(client) or hello.Hello(None, [])).name
        name, protocols = wanted or self._name, [alpn] if alpn else []
        can_dial = bool(self._relayed.port) and not self._is_tunnel
        self._is_checked = can_dial and self._has_good_certificate(name, ask_for_tls, protocols)
        if self._is_checked:
            self._name, certificates = name, self._databases.certificates()
            upstream = certificates.facing_server(server, name, protocols)
        else:
            name, certificates = name if self._relayed.port else "localhost", self._databases.untrusted_certificates
            upstream = certificates.facing_any_server(server, name, protocols)
        try:
            own = certificates.facing_client(client, name, alpn or None, upstream.wants_certificate)
            first_ready([own])
            own.unread(opening := own.recv())
        except OSError:
            opening = b""
        if not opening:  # Some clients check a certificate after the handshake, and then just leave.
            self._note_distrust()
            raise EOFError
        self._databases.trusting.is_new(self._subject)
        return own, upstream, certificates.certificate_for(name)

    def _has_good_certificate(self, name: str, ask_for_tls: Callable[[Channel], None], protocols: list[str]) -> bool:
        """Found out on a connection of its own, since a failed handshake can't be tried again."""
        known, subject = self._databases.good_certificates, (*self._server, name)
        if subject not in known:
            with contextlib.closing(self._relayed.dial()) as other:
                ask_for_tls(other)
                try:
                    self._databases.certificates().facing_server(other, name, protocols)
                    known[subject] = True
                except ssl.SSLCertVerificationError:
                    known[subject] = False
        return known[subject]

    def _note_distrust(self) -> None:
        if self._subject not in self._databases.trusting:
            self._databases.distrustful.is_new(self._subject)
            self._clients.tell(
                self._asker,
                f"{self._asker.program} broke off the connection to {self._address} that Stopline had opened. Name the "
                "server's authority in SSL_CERT_FILE or PGSSLROOTCERT, or run the same command again, and Stopline "
                "will offer to pass it unopened, with no secret put in",
            )

    @property
    def _address(self) -> str:
        return hosts.endpoint(self._name, self._relayed.port or None)

    def _is_home(self, name: str, secret: Secret) -> bool:
        return bool(secret.url) and Site(self._protocol, name, self._relayed.port).is_among(secret.hosts)

    def _secrets(self) -> dict[bytes, Secret]:
        """A client decodes the password in a URL."""
        return {
            os.fsencode(spelling): secret
            for secret in self._databases.uses.secrets
            for spelling in (secret.placeholder, unquote(secret.placeholder))
        }

    def placeholders(self) -> list[bytes]:
        return list(self._secrets())

    def insisted_on_scram(self) -> bytes | None:
        """The placeholder in this server's URL, if that URL forbids the client to send it as it is."""
        for shown, secret in self._secrets().items():
            options = dict(parse_qsl(secret.url.partition("?")[2])) if self._is_home(self._name, secret) else {}
            if options.get("channel_binding") == "require" or "scram" in options.get("require_auth", ""):
                return os.fsencode(unquote(os.fsdecode(shown)))
        return None

    def password(self, given: bytes, is_sent_as_is: bool) -> bytes:
        """The value, if `given` is a placeholder, and otherwise `given`. It raises LoginRefused."""
        if not (secret := self._secrets().get(given)):
            return given
        refused = f"stopline: {secret.name} does not go to {self._address}"
        if self._is_tunnel:
            raise LoginRefused(f"{refused}, where the session itself listens")
        is_doubtful = not self._relayed.is_local and self._is_checked is False
        if is_doubtful and is_sent_as_is:
            raise LoginRefused(
                f"{refused}, since its certificate can't be checked. Name the server's authority in SSL_CERT_FILE"
            )
        if given not in self._allowed:
            self._ask_to_use(secret, is_doubtful)
            self._allowed.add(given)
        return os.fsencode(secret.plain)

    def _ask_to_use(self, secret: Secret, is_doubtful: bool) -> None:
        """With no certificate to say which of its names the server has, the settings may allow any of them."""
        scheme, names = (f"{self._protocol}+tls", ()) if self._is_checked else (self._protocol, self._relayed.names)
        is_exposed = not self._relayed.is_local and self._is_checked is None
        sites = [Site(scheme, name, self._relayed.port, is_exposed) for name in (self._name, *names)]
        asked = [(self._databases.uses.requests([secret], site, "a login")[0], site) for site in sites]
        request, site = min(asked, key=lambda each: each[0].kind.gravity)
        if is_doubtful:
            warning = "WARNING: the server's certificate can't be checked, so it gets only a proof of the password"
            request = request._replace(kind=Kind.KEY, reason=f"{request.reason}. {warning}")
        if refusal := self._clients.refusal([request], self._asker):
            raise LoginRefused(refusal)
        self._databases.uses.record([secret], site, self._asker, method="login")

    def refusal(self, findings: Iterable[tuple[Finding, str]]) -> str | None:
        """None once they are allowed. Each comes with its database."""
        view = self._clients.view
        with view.lock:
            if is_carrying_out("delete", view.grants, view.policy.autonomy, self._asker):
                return None
        by_place: dict[str, list[Finding]] = {}
        for finding, database in findings:
            place = f"{database} at {self._address}" if database else self._address
            target = f"{finding.target} {'in' if database else 'at'} {place}"
            reason = finding.reason.replace(finding.target, target)
            by_place.setdefault(place, []).append(finding._replace(target=target, reason=reason, place=place))
        requests = [
            request
            for found in by_place.values()
            for finding in merged(found)
            for request in self._databases.commands.requests(finding, self._asker.command)
        ]
        return self._clients.refusal(requests, self._asker)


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
