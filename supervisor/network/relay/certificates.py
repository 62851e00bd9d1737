"""Both TLS ends of an opened connection: our certificate for the client, and the check of the server's."""

import contextlib
import functools
import os
import ssl
import threading
from collections.abc import Sequence
from typing import Any

from ...kernel import files
from ..channel import Channel
from ..tls import TlsChannel
from .authority import Authority

_REMEMBERED_NAMES = 256
_HANDSHAKE, _CERTIFICATE_REQUEST = 22, 13


class Certificates:
    def __init__(self, authority: Authority, bundles: Sequence[str]) -> None:
        """`bundles` are the files and folders of the authorities that the user trusts."""
        self._authority, self._bundles = authority, bundles
        self._own_context = functools.lru_cache(_REMEMBERED_NAMES)(self._make_own_context)
        self._offering = threading.Lock()
        self._unwatched = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._checking: ssl.SSLContext | None = None

    def facing_client(self, client: Channel, name: str, protocol: str | None = None) -> TlsChannel:
        """`protocol` is the one that the server chose by ALPN."""
        return TlsChannel(client, functools.partial(self._own_context(name, protocol).wrap_bio, server_side=True))

    def facing_server(self, server: Channel, name: str, protocols: Sequence[str] = ()) -> TlsChannel:
        """It raises ssl.SSLError unless the server proves that it is `name`."""

        def wrap(incoming: ssl.MemoryBIO, outgoing: ssl.MemoryBIO) -> ssl.SSLObject:
            with self._offering:  # A context for each offer would load the authorities each time.
                self._checking = self._checking or self._make_checking_context()
                self._checking.set_alpn_protocols(protocols)
                return self._checking.wrap_bio(incoming, outgoing, server_hostname=name)

        secured = TlsChannel(server, wrap)
        secured.session.context = self._unwatched  # or `_watch` would be called for every record
        return secured

    def _make_own_context(self, name: str, protocol: str | None) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        identity = files.memory_file(self._authority.identity_for(name))
        try:
            context.load_cert_chain(files.own_link(identity))
        finally:
            os.close(identity)
        context.set_alpn_protocols([protocol] if protocol else [])
        context.num_tickets = 0
        return context

    def _make_checking_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # A trusted certificate need not be a root.
        context._msg_callback = _watch  # type: ignore[attr-defined]  # Nothing public tells of a CertificateRequest.
        for path in self._bundles:
            with contextlib.suppress(OSError):
                if os.path.isdir(path):
                    context.load_verify_locations(capath=path)
                else:
                    context.load_verify_locations(path)
        return context


def wants_client_certificate(server: TlsChannel) -> bool:
    return hasattr(server.session, "wants_client_certificate")


def _watch(session: Any, direction: str, version: int, content_type: int, message_type: int, content: bytes) -> None:
    if (content_type, message_type) == (_HANDSHAKE, _CERTIFICATE_REQUEST):
        session.wants_client_certificate = True
