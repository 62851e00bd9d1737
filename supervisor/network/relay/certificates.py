"""Both TLS ends of an opened connection: our certificate for the client, and the check of the server's."""

import contextlib
import functools
import os
import ssl
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...base.threads import Lazy
from ...kernel import files
from ...state.trust import system_bundle, trust_bundles
from ..channel import Channel
from ..tls import TlsChannel
from .authority import Authority

_REMEMBERED_NAMES = 256
_HANDSHAKE, _CERTIFICATE_REQUEST = 22, 13


class CheckedServer(TlsChannel):
    @property
    def wants_certificate(self) -> bool:
        return hasattr(self.session, "has_asked_for_a_certificate")


class Certificates:
    def __init__(self, authority: Authority, bundles: Sequence[str]) -> None:
        """`bundles` are the files of the authorities that the user trusts."""
        self._bundles, self._identity_for = bundles, functools.lru_cache(_REMEMBERED_NAMES)(authority.identity_for)
        self._own_context = functools.lru_cache(_REMEMBERED_NAMES)(self._make_own_context)
        self._offering = threading.Lock()
        self._unwatched = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._checking = Lazy(self._make_checking_context)

    def facing_client(self, client: Channel, name: str, protocol: str | None = None, asks: bool = False) -> TlsChannel:
        """`protocol` is the server's choice. With `asks`, it fails if the client has a certificate to show."""
        context = self._own_context(name, protocol, asks)
        return TlsChannel(client, functools.partial(context.wrap_bio, server_side=True))

    def facing_server(self, server: Channel, name: str, protocols: Sequence[str] = ()) -> CheckedServer:
        """It raises ssl.SSLError unless the server proves that it is `name`."""

        def wrap(incoming: ssl.MemoryBIO, outgoing: ssl.MemoryBIO) -> ssl.SSLObject:
            with self._offering:  # A context for each offer would load the authorities each time.
                self._checking().set_alpn_protocols(protocols)
                return self._checking().wrap_bio(incoming, outgoing, server_hostname=name)

        return self._secured(server, wrap)

    def facing_any_server(self, server: Channel, name: str, protocols: Sequence[str] = ()) -> "CheckedServer":
        """Whatever its certificate."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.set_alpn_protocols(protocols)
        context._msg_callback = _watch  # type: ignore[attr-defined]
        return self._secured(server, functools.partial(context.wrap_bio, server_hostname=name))

    def _secured(self, server: Channel, wrap: Callable[[ssl.MemoryBIO, ssl.MemoryBIO], ssl.SSLObject]) -> CheckedServer:
        secured = CheckedServer(server, wrap)
        secured.session.context = self._unwatched  # or `_watch` would be called for every record
        return secured

    def certificate_for(self, name: str) -> str:
        """The one that clients are shown, as PEM."""
        return "".join(self._identity_for(name).decode().partition("-----BEGIN CERTIFICATE")[1:])

    def _make_own_context(self, name: str, protocol: str | None, asks: bool) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with files.closing(files.memory_file(self._identity_for(name))) as identity:
            context.load_cert_chain(files.own_link(identity))
        context.set_alpn_protocols([protocol] if protocol else [])
        context.verify_mode = ssl.CERT_OPTIONAL if asks else ssl.CERT_NONE
        context.num_tickets = 0
        return context

    def _make_checking_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # A trusted certificate need not be a root.
        context._msg_callback = _watch  # type: ignore[attr-defined]  # Nothing public tells of a CertificateRequest.
        for path in self._bundles:
            with contextlib.suppress(OSError):
                context.load_verify_locations(path)
        return context


def trusted_by_the_user(environment: Mapping[str, str], launched: float) -> list[str]:
    """The session could have rewritten a file that a variable names, so one that has changed since does not count."""
    system = os.path.realpath(system_bundle() or os.devnull)
    named = [path for path in trust_bundles(environment) if os.path.exists(path)]
    return [path for path in named if path == system or os.stat(path).st_ctime < launched]


def _watch(session: Any, direction: str, version: int, content_type: int, message_type: int, content: bytes) -> None:
    if (content_type, message_type) == (_HANDSHAKE, _CERTIFICATE_REQUEST):
        session.has_asked_for_a_certificate = True
