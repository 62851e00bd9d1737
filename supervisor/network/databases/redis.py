"""Redis and its kin. Each command is read by hiredis, and the server gets it as it was read."""

import os
import re
import shlex
from collections.abc import Iterator

import hiredis

from ...commands.sql.redis_commands import findings_of_command, watched_commands
from ..channel import Channel, first_ready, splice
from .gate import DatabaseGate, LoginRefused, new_token

_MAX_COMMAND_BYTES = 1 << 30  # the server's own limit
_MAX_LINE_BYTES = 1 << 16  # and its limit on a command that is not an array
_MAX_ERROR_BYTES = 512
_TLS_HANDSHAKE, _HTTP2, _ARRAY = b"\x16", b"PRI * HTTP/2", ord("*")
_LOGINS = (b"auth", b"hello")
_PASSWORD_SETTINGS = (b"requirepass", b"masterauth", b"primaryauth")
# A server that lacks the command quotes its arguments.
_UNKNOWN_LOGIN = re.compile(rb"(-ERR unknown command .(?i:hello|auth).), with args[^\r\n]*")
_CUT_ERROR = re.compile(rb"-[^\n]*\Z")
_UNKNOWN_COMMAND = re.compile(rb"-ERR [^\r\n]{0,100}?(refused_by_stopline_\w{12})[^\r\n]*\r\n")


def serve(client: Channel, server: Channel, gate: DatabaseGate) -> None:
    if first_ready([client, server]) is client:
        client.unread(first := client.recv())
        if first.startswith(_TLS_HANDSHAKE):
            client, server, _ = gate.secured(client, server, lambda other: None)
        elif first.startswith(_HTTP2):  # Ray has its gRPC on Redis's port.
            return splice(client, server)
    conversation = _RedisConnection(gate)
    return splice(client, server, conversation.copy_replies, conversation.copy_commands)


class _RedisConnection:
    def __init__(self, gate: DatabaseGate) -> None:
        self._gate, self._database = gate, b"0"
        self._watched = {b"select", b"config", *_LOGINS, *watched_commands()}
        self._refusals: dict[bytes, str] = {}  # by token
        self._password, self._given = b"", b""
        self._has_read_settings = False

    def copy_commands(self, client: Channel, server: Channel) -> None:
        for commands in _batches(client):
            sent = [self._checked(words, raw) if words[0].lower() in self._watched else raw for words, raw in commands]
            server.sendall(b"".join(sent))

    def _checked(self, words: list[bytes], raw: bytes) -> bytes:
        name, text = words[0].lower(), None
        if name in _LOGINS:
            try:
                return _packed(self._with_password(words))
            except LoginRefused as refused:
                text = str(refused)
        elif name == b"select":
            self._database = b"".join(words[1:2])
        elif name == b"config":
            self._has_read_settings = True
        elif found := findings_of_command(words[:4]):
            database = "" if name == b"flushall" else f"database {os.fsdecode(self._database)}"
            text = self._gate.refusal([(finding, database) for finding in found])
        if text is None:
            return raw
        self._refusals[token := new_token()] = text
        return _packed([token])

    def _with_password(self, words: list[bytes]) -> list[bytes]:
        """AUTH [user] password, or HELLO version [SETNAME name] AUTH user password."""
        at = len(words) - 1
        if words[0].lower() == b"hello":
            option = 4 if b"".join(words[2:3]).lower() == b"setname" else 2
            at = option + 2 if b"".join(words[option : option + 1]).lower() == b"auth" else 0
        if not 0 < at < len(words):
            return words
        self._given, self._password = words[at], self._gate.password(words[at], is_sent_as_is=True)
        return [*words[:at], self._password, *words[at + 1 :]]

    def copy_replies(self, server: Channel, client: Channel) -> None:
        while chunk := server.recv():
            if self._refusals:
                while _CUT_ERROR.search(chunk[-_MAX_ERROR_BYTES:]) and (more := server.recv()):
                    chunk += more
                chunk = _UNKNOWN_COMMAND.sub(self._refusal_for, chunk)
            if self._password != self._given and self._password[:8] in chunk:
                chunk = _UNKNOWN_LOGIN.sub(rb"\1", chunk)
            for name in _PASSWORD_SETTINGS if self._has_read_settings else ():
                chunk = chunk.replace(_setting(name, self._password), _setting(name, self._given))
            client.sendall(chunk)

    def _refusal_for(self, found: re.Match[bytes]) -> bytes:
        text = self._refusals.pop(found[1], None)
        return found[0] if text is None else b"-NOPERM %s\r\n" % " ".join(text.split()).encode(errors="replace")


def _setting(name: bytes, password: bytes) -> bytes:
    """As CONFIG GET gives it."""
    return b"%s\r\n$%d\r\n%s\r\n" % (name, len(password), password)


def _packed(words: list[bytes]) -> bytes:
    return hiredis.pack_command(tuple(words))  # type: ignore[arg-type,no-any-return]


def _batches(client: Channel) -> Iterator[list[tuple[list[bytes], bytes]]]:
    """The whole commands in each piece that arrives, as words and as they are to be sent."""
    reader, unread = hiredis.Reader(), bytearray()
    fed = 0  # how much of `unread` the reader has
    while chunk := client.recv():
        unread += chunk
        commands, at = [], 0
        while at < len(unread):
            if unread[at] == _ARRAY:
                fed = max(fed, at)
                reader.feed(bytes(unread[fed:]))
                fed = len(unread)
                if (words := _next_array(reader)) is None:
                    break
                commands.append((words, packed := _packed(words)))
                at += len(packed)
            elif end := unread.find(b"\n", at, at + _MAX_LINE_BYTES) + 1:
                if fed > at:
                    reader, fed = hiredis.Reader(), 0
                words = [os.fsencode(word) for word in shlex.split(os.fsdecode(bytes(unread[at:end])))]
                commands += [(words, bytes(unread[at:end]))] if words else []
                at = end
            elif len(unread) - at > _MAX_LINE_BYTES:
                raise ValueError("too long a line")
            else:
                break
        del unread[:at]
        fed = max(0, fed - at)
        if len(unread) > _MAX_COMMAND_BYTES:
            raise ValueError("too long a command")
        yield commands


def _next_array(reader: hiredis.Reader) -> list[bytes] | None:
    try:
        words = reader.gets()
    except hiredis.ProtocolError as fault:
        raise ValueError(fault) from None
    if words is False:
        return None
    if not words or set(map(type, words)) != {bytes}:
        raise ValueError("not a command")
    return words  # type: ignore[no-any-return]
