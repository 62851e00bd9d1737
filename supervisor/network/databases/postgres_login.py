"""PostgreSQL's start-up. The client gives its password to us, and we log in to the server.

A SCRAM exchange can't be passed on: its proof depends on the password, and under TLS on the certificate too.
"""

import hashlib
import os
import ssl

from ..channel import Channel, first_ready
from ..tls import TlsChannel
from .gate import MAX_LOGIN_BYTES, DatabaseGate, LoginRefused
from .postgres_messages import error, message, read_message

_ASK_FOR_TLS, _ASK_FOR_GSS = (b"\0\0\0\x08" + code.to_bytes(4) for code in (80877103, 80877104))
_TLS_HANDSHAKE, _VERSION_3 = b"\x16", b"\0\x03"
_CLEAR_TEXT, _MD5, _SASL, _SASL_CONTINUE, _SASL_FINAL = (code.to_bytes(4) for code in (3, 5, 10, 11, 12))
_SCRAM, _BINDING = "SCRAM-SHA-256", "tls-server-end-point"


def start(client: Channel, server: Channel, gate: DatabaseGate) -> tuple[Channel, Channel, str | None]:
    """Up to where the server accepts the login or fails it. Returns both ends, and the database.

    That is None where no statement can follow: a cancel request, or not this protocol at all.
    """
    identity = ""
    while first_ready([client, server]) is client:
        client.unread(head := client.read_exactly(8))
        if head.startswith(_TLS_HANDSHAKE) and not identity:
            client, server, identity = gate.secured(client, server, lambda other: None, "postgresql")
        elif head == _ASK_FOR_GSS:
            client.read_exactly(8)
            client.sendall(b"N")  # The client goes on to TLS, which can be opened.
        elif head == _ASK_FOR_TLS:
            server.sendall(client.read_exactly(8))
            client.sendall(answer := server.read_exactly(1))
            if answer == b"S":
                client, server, identity = gate.secured(client, server, _ask_for_tls)
        elif head[4:6] == _VERSION_3 and int.from_bytes(head[:4]) <= MAX_LOGIN_BYTES:
            server.sendall(startup := client.read_exactly(int.from_bytes(head[:4])))
            fields = startup[8:].split(b"\0")
            settings = dict(zip(fields[::2], fields[1::2], strict=False))
            user = settings.get(b"user", b"")
            try:
                _log_in(client, server, gate, user, identity)
            except LoginRefused as refused:
                client.sendall(error(b"FATAL", b"28P01", str(refused)))
                raise EOFError from None
            return client, server, os.fsdecode(settings.get(b"database") or user)
        else:
            break
    return client, server, None


def _ask_for_tls(server: Channel) -> None:
    server.sendall(_ASK_FOR_TLS)
    server.read_exactly(1)


def _log_in(client: Channel, server: Channel, gate: DatabaseGate, user: bytes, identity: str) -> None:
    kind, body = read_message(server)
    if kind == b"v":  # It speaks an older minor version.
        client.sendall(message(kind, body))
        kind, body = read_message(server)
    method, details = body[:4], body[4:]
    is_scram = method == _SASL and _SCRAM.encode() in details
    is_known = kind == b"R" and (is_scram or method in (_CLEAR_TEXT, _MD5))
    if not is_known or not (identity or gate.placeholders()):
        server.unread(message(kind, body))
        return
    if given := gate.insisted_on_scram():
        _check_by_scram(client, given, identity)
    else:
        client.sendall(message(b"R", _CLEAR_TEXT))
        given = _reply_of(client).removesuffix(b"\0")
    password = gate.password(given, is_sent_as_is=method == _CLEAR_TEXT)
    if is_scram:
        _prove_by_scram(server, password, details)
    elif method == _MD5:
        stored = hashlib.md5(password + user).hexdigest().encode()
        server.sendall(message(b"p", b"md5%s\0" % hashlib.md5(stored + details).hexdigest().encode()))
    else:
        server.sendall(message(b"p", password + b"\0"))


def _reply_of(client: Channel) -> bytes:
    kind, body = read_message(client)
    if kind != b"p":
        raise EOFError  # It has no password, and leaves to ask for one.
    return body


def _prove_by_scram(server: Channel, password: bytes, offered: bytes) -> None:
    from scramp import ScramClient, ScramException

    mechanisms = [name for name in (_SCRAM, f"{_SCRAM}-PLUS") if name.encode() in offered.split(b"\0")]
    session: ssl.SSLObject | None = server.session if isinstance(server, TlsChannel) else None
    try:
        scram = ScramClient(mechanisms, "*", os.fsdecode(password), (_BINDING, session) if session else None)
        first = scram.get_client_first().encode()
        server.sendall(message(b"p", b"%s\0%s%s" % (scram.mechanism_name.encode(), len(first).to_bytes(4), first)))
        if (challenge := _step_of(server, _SASL_CONTINUE)) is not None:
            scram.set_server_first(challenge)
            server.sendall(message(b"p", scram.get_client_final().encode()))
            if (signature := _step_of(server, _SASL_FINAL)) is not None:
                scram.set_server_final(signature)
    except ScramException as fault:
        raise LoginRefused(f"stopline: the SCRAM login to the server failed: {fault}") from None


def _step_of(server: Channel, expected: bytes) -> str | None:
    """None where the server has an error for the client instead."""
    kind, body = read_message(server)
    if kind == b"E":
        server.unread(message(kind, body))
        return None
    if (kind, body[:4]) != (b"R", expected):
        raise LoginRefused("stopline: the server broke off the SCRAM login, and did not prove who it is")
    return body[4:].decode()


def _check_by_scram(client: Channel, placeholder: bytes, identity: str) -> None:
    from scramp import ScramException, ScramMechanism

    offered = [f"{_SCRAM}-PLUS", _SCRAM] if identity else [_SCRAM]
    client.sendall(message(b"R", _SASL + "".join(f"{name}\0" for name in offered).encode() + b"\0"))
    chosen, _, first = _reply_of(client).partition(b"\0")
    try:
        mechanism = ScramMechanism(chosen.decode())
        binding = (_BINDING, identity) if mechanism.use_binding else None
        scram = mechanism.make_server(lambda user: mechanism.make_auth_info(os.fsdecode(placeholder)), binding)
        # libpq leaves the user's name empty, which scramp refuses. The proof is over the message as it was sent.
        scram.set_client_first(first[4:].decode().replace(",n=,", ",n=*,", 1))
        scram.client_first_bare = first[4:].decode().split(",", 2)[2]
        client.sendall(message(b"R", _SASL_CONTINUE + scram.get_server_first().encode()))
        scram.set_client_final(_reply_of(client).decode())
        client.sendall(message(b"R", _SASL_FINAL + scram.get_server_final().encode()))
    except ScramException as fault:
        raise LoginRefused(f"stopline: the password is not the one in this server's URL: {fault}") from None
