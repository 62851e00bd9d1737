"""One client of a proxy's relay, and the way to the real proxy."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..channel import Channel, connect
from ..http.messages import Passage, WireRequest
from .address import Proxy

if TYPE_CHECKING:
    import ssl


class Conversation(NamedTuple):
    client: Channel
    proxy: Proxy
    dial: Callable[[], Channel]
    refusal: Callable[[str, int], str | None]  # It blocks until a host and port are judged. None allows them.
    # For an allowed host and port: what serves a tunnel, given a way to make another, and what admits a plain request.
    serve_tunnel: Callable[[str, int, Channel, Callable[[], Channel]], None]
    admit: Callable[[str, int, WireRequest], Passage]


def dial(proxy: Proxy) -> Channel:
    upstream = connect(proxy.host, proxy.port)
    if not proxy.uses_tls:
        return upstream
    from ..tls import TlsChannel

    return TlsChannel(upstream, functools.partial(_context().wrap_bio, server_hostname=proxy.host))


@functools.cache
def _context() -> "ssl.SSLContext":
    import ssl

    return ssl.create_default_context()
