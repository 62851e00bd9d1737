"""The relay's side of a SOCKS proxy: version 5 (RFC 1928 and 1929), and 4 with 4a. Only CONNECT is passed on."""

import contextlib
import socket
from collections.abc import Callable

from ...policy import hosts
from ..channel import Channel
from .connection import Conversation

_CONNECT = 1
_NO_LOGIN, _PASSWORD, _NO_METHOD = 0, 2, 0xFF
_IPV4, _NAME, _IPV6 = 1, 3, 4
_SUCCEEDED, _FAILED, _NOT_ALLOWED, _NO_SUCH_COMMAND = 0, 1, 2, 7
_GRANTED_4, _REJECTED_4 = 90, 91
_MAX_FIELD_BYTES = 256

_UserAndPassword = tuple[bytes, bytes]


def serve_5(talk: Conversation) -> None:
    client = talk.client
    login = _greet_client(client, wants_login=talk.proxy.login is None) or talk.proxy.login
    _, command, _, kind = client.read_exactly(4)
    host, port = hosts.canonical(_read_host(client, kind)), int.from_bytes(client.read_exactly(2))
    if command != _CONNECT:
        return client.sendall(_failure_5(_NO_SUCH_COMMAND))
    if not host or not port or talk.refusal(host, port):
        return client.sendall(_failure_5(_NOT_ALLOWED))

    def ask(upstream: Channel) -> tuple[bytes, bool]:
        _greet_proxy(upstream, talk.proxy.login or login)
        upstream.sendall(bytes([5, _CONNECT, 0]) + _packed_host(host) + port.to_bytes(2))
        if (code := upstream.read_exactly(2)[1]) != _SUCCEEDED:
            return _failure_5(code), False
        bound = _read_host(upstream, upstream.read_exactly(2)[1])
        return bytes([5, _SUCCEEDED, 0]) + _packed_host(bound) + upstream.read_exactly(2), True

    return _serve_tunnel(talk, host, port, ask, _failure_5(_FAILED))


def _serve_tunnel(
    talk: Conversation, host: str, port: int, ask: Callable[[Channel], tuple[bytes, bool]], failure: bytes
) -> None:
    """`ask` gives the proxy's reply, and whether there is a tunnel."""

    def again() -> Channel:
        if not ask(upstream := talk.dial())[1]:
            upstream.close()
            raise ConnectionRefusedError("the proxy refused the tunnel")
        return upstream

    with contextlib.ExitStack() as ending:
        try:
            reply, is_through = ask(upstream := ending.enter_context(contextlib.closing(talk.dial())))
        except (OSError, EOFError, ValueError):
            reply, is_through = failure, False
        talk.client.sendall(reply)
        if is_through:
            talk.serve_tunnel(host, port, upstream, again)


def _greet_client(client: Channel, wants_login: bool) -> _UserAndPassword | None:
    """The client's own login, if it gives one."""
    client.read_exactly(1)
    offered = _read_counted(client)
    preferred = (_PASSWORD, _NO_LOGIN) if wants_login else (_NO_LOGIN, _PASSWORD)
    method = next((method for method in preferred if method in offered), _NO_METHOD)
    client.sendall(bytes([5, method]))
    if method == _NO_METHOD:
        raise ValueError("no way to log in")
    if method == _NO_LOGIN:
        return None
    client.read_exactly(1)
    login = _read_counted(client), _read_counted(client)
    client.sendall(bytes([1, _SUCCEEDED]))
    return login


def _greet_proxy(upstream: Channel, login: _UserAndPassword | None) -> None:
    upstream.sendall(b"\5" + _counted(bytes([_NO_LOGIN, _PASSWORD] if login else [_NO_LOGIN])))
    method = upstream.read_exactly(2)[1]
    if login and method == _PASSWORD:
        upstream.sendall(b"\1" + b"".join(map(_counted, login)))
        if upstream.read_exactly(2)[1] != _SUCCEEDED:
            raise ValueError("the proxy refused the login")
    elif method != _NO_LOGIN:
        raise ValueError("the proxy wants a login")


def _read_host(client: Channel, kind: int) -> str:
    if kind == _NAME:
        return _read_counted(client).decode("latin-1")
    if kind == _IPV4:
        return socket.inet_ntop(socket.AF_INET, client.read_exactly(4))
    if kind == _IPV6:
        return socket.inet_ntop(socket.AF_INET6, client.read_exactly(16))
    raise ValueError("no such type of address")


def _packed_host(host: str) -> bytes:
    if address := hosts.parse_address(host):
        return bytes([_IPV4 if address.version == 4 else _IPV6]) + address.packed
    return bytes([_NAME]) + _counted(host.encode())


def _read_counted(source: Channel) -> bytes:
    return source.read_exactly(source.read_exactly(1)[0])


def _counted(field: bytes) -> bytes:
    return bytes([len(field)]) + field


def _failure_5(code: int) -> bytes:
    return bytes([5, code, 0, _IPV4]) + bytes(6)


def serve_4(talk: Conversation) -> None:
    client, rejection = talk.client, bytes([0, _REJECTED_4]) + bytes(6)
    head, user = client.read_exactly(8), _read_field(client)
    has_name = _says_a_name_follows(head[4:])
    host = hosts.canonical(_read_field(client).decode("latin-1") if has_name else socket.inet_ntoa(head[4:]))
    port = int.from_bytes(head[2:4])
    if head[1] != _CONNECT or not host or not port or talk.refusal(host, port):
        return client.sendall(rejection)
    address, user = hosts.parse_address(host), talk.proxy.login[0].replace(b"\0", b"") if talk.proxy.login else user
    if address and address.version == 4 and not _says_a_name_follows(address.packed):
        request = head[:4] + address.packed + user + b"\0"
    else:
        request = head[:4] + b"\0\0\0\1" + user + b"\0" + host.encode() + b"\0"

    def ask(upstream: Channel) -> tuple[bytes, bool]:
        upstream.sendall(request)
        return (reply := upstream.read_exactly(8)), reply[1] == _GRANTED_4

    return _serve_tunnel(talk, host, port, ask, rejection)


def _says_a_name_follows(address: bytes) -> bool:
    return address[:3] == bytes(3)


def _read_field(client: Channel) -> bytes:
    return client.read_through(b"\0", _MAX_FIELD_BYTES)[:-1]
