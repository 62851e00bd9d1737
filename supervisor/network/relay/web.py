"""Finding out what a connection speaks, and opening it if that is HTTP. All else passes as it is."""

import contextlib
import os
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import TYPE_CHECKING

from ...base.seen import Seen
from ...classify.classifier import Classifier
from ...classify.opening import OpeningReason, lacks_its_trust_variable, reason_to_open, unopened_request
from ...policy.model import Request
from ..channel import Channel, first_ready, splice
from ..clients import Clients
from ..http import http1
from ..http.messages import MAX_HEAD_BYTES, Refusal
from . import hello
from .echoes import Echoes
from .gate import Route, WebGate
from .relayed import Relayed
from .uses import Uses

if TYPE_CHECKING:
    from .certificates import Certificates, CheckedServer

_HTTP_PROTOCOLS = ("h2", "http/1.1", "http/1.0")
_HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n"
_HTTP2_SETTINGS = re.compile(rb"\0\0.\x04\0{5}", re.DOTALL)  # with which a server may start, unasked
_REQUEST_LINE = re.compile(rb"[A-Za-z-]{3,20} (?:[^\r\n]+ HTTP/\d\.\d\r?\n|/\S{%d})" % (MAX_HEAD_BYTES - 32))
_UNFINISHED_LINE = re.compile(rb"[A-Z-]{1,20}(?: \S*(?: [HTP/\d.]*\r?)?)?|\x16")
_REST_OF_LINE_SECONDS = 0.5
_OWN_CHOICE = "it does not accept the session's certificates, or needs one of its own"
_NOT_HTTP = "it speaks something other than HTTP"


class Web:
    def __init__(
        self, clients: Clients, classifier: Classifier, uses: Uses, certificates: "Callable[[], Certificates]"
    ) -> None:
        self._clients, self._certificates, self._secrets = clients, certificates, uses.secrets
        self.gate = WebGate(clients, classifier, uses, Echoes(uses.secrets))
        self._distrustful, self._trusting = Seen(), Seen()  # by program, command and host

    def serve(self, relayed: Relayed) -> None:
        opening = _first_words(relayed.client, relayed.server)
        if opening.startswith(hello.START) and (greeting := hello.peek(relayed.client)):
            self._serve_tls(relayed, greeting.name or relayed.names[0], greeting.protocols)
        else:
            self._serve_opened(relayed, opening, verified_name="")

    def _serve_tls(self, relayed: Relayed, name: str, protocols: list[str]) -> None:
        """The server comes first. If it can't be checked, the client meets its certificate and judges for itself."""
        client, asker, reason = relayed.client, relayed.asker, self._reason(relayed, name)
        offered = [protocol for protocol in protocols if protocol in _HTTP_PROTOCOLS]
        if not reason or self._has_leave(relayed, name):
            return splice(client, relayed.server)
        if protocols and not offered:
            return self._pass_on(relayed, name, _NOT_HTTP)
        subject = (asker.executable, asker.command, name)
        has_refused = subject in self._distrustful and subject not in self._trusting
        if (has_refused or lacks_its_trust_variable(self._clients.view, asker)) and (
            reason is OpeningReason.UNTIED_SECRET or self._is_let_pass(relayed, name, _OWN_CHOICE)
        ):
            return splice(client, relayed.server)
        is_needed = reason > OpeningReason.UNTIED_SECRET or self._secrets.placeholders_in(os.fsencode(asker.command))
        try:
            server = self._certificates().facing_server(relayed.server, name, offered)
        except OSError as error:
            why = f"its certificate can't be checked ({getattr(error, 'verify_message', 'the TLS handshake failed')})"
            if is_needed:
                self._clients.tell(asker, f"no secret goes to {name}, since {why}")
            return self._start_over(relayed, name, why)
        if server.wants_certificate and not is_needed:
            return self._start_over(relayed, name, "")
        return self._open(relayed, name, server)

    def _open(self, relayed: Relayed, name: str, server: "CheckedServer") -> None:
        certificates, asker = self._certificates(), relayed.asker
        chosen, subject = server.session.selected_alpn_protocol(), (asker.executable, asker.command, name)
        try:
            client = certificates.facing_client(relayed.client, name, chosen, server.wants_certificate)
            opening = _first_words(client, server)
        except OSError:
            return self._note_distrust(relayed, name)
        if opening:
            self._trusting.is_new(subject)
        elif client.has_hung_up():  # Node and curl check a certificate after the handshake, and then just leave.
            self._note_distrust(relayed, name)

        def dial() -> Channel:
            with contextlib.ExitStack() as on_failure:
                plain = on_failure.enter_context(contextlib.closing(relayed.dial()))
                again = certificates.facing_server(plain, name, [chosen] if chosen else [])
                on_failure.pop_all()
            return again

        return self._serve_opened(relayed._replace(client=client, server=server, dial=dial), opening, name)

    def _serve_opened(self, relayed: Relayed, opening: bytes, verified_name: str) -> None:
        if not opening and (relayed.client.has_hung_up() or relayed.server.has_hung_up()):
            return splice(relayed.client, relayed.server)
        if not _REQUEST_LINE.match(opening):
            return self._pass_on(relayed, verified_name, _NOT_HTTP)
        fresh = [relayed.server]

        def dial() -> Channel:
            if fresh and not (first := fresh.pop()).has_hung_up():  # It may have timed out while a card was open.
                return first
            try:
                return relayed.dial()
            except (OSError, EOFError) as error:
                raise Refusal(HTTPStatus.BAD_GATEWAY, f"stopline: can't reach the server again: {error}") from error

        route, serve = Route(relayed.names, relayed.port, relayed.is_local, verified_name), http1.serve
        if opening.startswith(_HTTP2_PREFACE):
            from ..http import http2

            serve = http2.serve
        return serve(relayed.client, dial, lambda sent: self.gate.admit(sent, route, relayed.asker, relayed.client))

    def _reason(self, relayed: Relayed, name: str) -> OpeningReason:
        """A name that was never looked up can't hide those that were."""
        names = [name] if name in relayed.names else [*relayed.names, *filter(None, [name])]
        return max(reason_to_open(self._clients.view, each, relayed.port) for each in names)

    def _leave_to_pass(self, relayed: Relayed, name: str, why: str) -> Request:
        return unopened_request(self._reason(relayed, name), name or relayed.names[0], relayed.port, relayed.asker, why)

    def _has_leave(self, relayed: Relayed, name: str) -> bool:
        return self._clients.view.peek(self._leave_to_pass(relayed, name, ""), relayed.asker).grant is not None

    def _is_let_pass(self, relayed: Relayed, name: str, why: str) -> bool:
        return self._clients.refusal([self._leave_to_pass(relayed, name, why)], relayed.asker) is None

    def _pass_on(self, relayed: Relayed, name: str, why: str) -> None:
        """Unopened, a connection carries no secret. Only the stop line has something to lose."""
        if self._reason(relayed, name) < OpeningReason.STOP_LINE or self._is_let_pass(relayed, name, why):
            splice(relayed.client, relayed.server)

    def _start_over(self, relayed: Relayed, name: str, why: str) -> None:
        relayed.server.abort()
        with contextlib.closing(relayed.dial()) as server:
            self._pass_on(relayed._replace(server=server), name, why)

    def _note_distrust(self, relayed: Relayed, name: str) -> None:
        asker = relayed.asker
        if (subject := (asker.executable, asker.command, name)) not in self._trusting:
            self._distrustful.is_new(subject)
            asks = self._reason(relayed, name) > OpeningReason.UNTIED_SECRET
            self._clients.tell(
                asker,
                f"{asker.program} broke off the connection to {name} that Stopline had opened. It may pin "
                "certificates, or need one of its own. Run the same command again, and Stopline will "
                f"{'offer to pass' if asks else 'pass'} it unopened, with no secret put in",
            )


def _first_words(client: Channel, server: Channel) -> bytes:
    """Enough of what the client says to tell its protocol, left in the channel. Empty if the server speaks first."""
    seen = b""
    while not seen or (_UNFINISHED_LINE.fullmatch(seen) and len(seen) <= MAX_HEAD_BYTES):
        speaker = first_ready([client, server], _REST_OF_LINE_SECONDS if seen else None)
        if speaker is server:
            server.unread(greeting := server.recv())
            speaker = client if _HTTP2_SETTINGS.match(greeting) else None
        if not speaker or not (more := client.recv()):
            break
        seen += more
    client.unread(seen)
    return seen
