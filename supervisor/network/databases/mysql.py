"""MySQL and MariaDB after the login: each statement is judged before the server gets it, or prepares it."""

import contextlib
import os
import re
import socket
import threading
from collections.abc import Callable, Iterator, Sequence

from ...commands.sql.names import Thing, unquoted
from ...commands.sql.ownership import Located
from ...commands.sql.steps import TOO_LONG, Enters, Step, steps_of_query
from ..channel import Channel, splice
from .gate import MAX_QUERY_BYTES, DatabaseGate, new_token, pass_on
from .mysql_login import Handshake
from .mysql_packets import FULL, HEADER_BYTES, error, length_of, packet

_QUERY, _CHANGE_USER, _PREPARE = b"\x03", b"\x11", b"\x16"
_NOT_ALLOWED = 1227
_MAX_OWN_REPLY_BYTES = 4096
# How the replies to our own queries end the stream. Each group `last` is a packet whose length must fit.
_FAILED = rb"(?P<last>..\0\x01\xff..#.{5}[^\0]*%s[^\0]*)\Z"
_ONE_ROW = (
    rb"[\x01\x02]\0\0\x01.{1,2}.\0\0\x02\x03def\0\0\0.%s.*=(?P<database>\w*)=(?P<exists>\d)(?P<last>.\0\0.\xfe.*)\Z"
)
_TABLE = "select 1 from information_schema.tables where table_schema = {} and table_name = {}"
_DATABASE = "select 1 from information_schema.schemata where schema_name = {}"


def serve(client: Channel, server: Channel, gate: DatabaseGate) -> None:
    login = Handshake(client, server, gate, server.socket.family == socket.AF_UNIX)
    if login.start():
        replies = _BorrowedReplies(login.server)
        splice(login.client, login.server, replies.copy, _ClientCommands(gate, login, replies).copy)
    else:
        splice(client, server)


class _BorrowedReplies:
    """The server's side, which is passed on unread. The client's side borrows it for exchanges of its own."""

    def __init__(self, server: Channel) -> None:
        self._server, self._is_wanted = server, False
        self._lent, self._returned = threading.Semaphore(0), threading.Semaphore(0)

    def copy(self, server: Channel, client: Channel) -> None:
        try:
            while chunk := server.recv():
                if self._is_wanted:
                    server.unread(chunk)
                    self._lent.release()
                    self._returned.acquire()
                else:
                    client.sendall(chunk)
        finally:
            self._lent.release(1 << 10)  # Whoever borrows it now finds it ended.

    @contextlib.contextmanager
    def borrowing(self) -> Iterator[Callable[[bytes], None]]:
        """The first request goes through the given function, and the server's channel is free to read from then on."""

        def send(request: bytes) -> None:
            self._is_wanted = True
            self._server.sendall(request)
            self._lent.acquire()

        try:
            yield send
        finally:
            if self._is_wanted:
                self._is_wanted = False
                self._returned.release()


class _ClientCommands:
    """The client's side."""

    def __init__(self, gate: DatabaseGate, login: Handshake, replies: _BorrowedReplies) -> None:
        self._gate, self._login, self._replies = gate, login, replies
        self._client, self._server = login.client, login.server

    def copy(self, client: Channel, server: Channel) -> None:
        is_wrapping = False  # The packets of an uploaded file count up, and pass zero again.
        while chunk := client.recv():
            client.unread(chunk)
            header = client.read_exactly(HEADER_BYTES)
            length, sequence = length_of(header), header[3]
            if sequence or is_wrapping:
                server.sendall(header + client.read_exactly(length))
            else:
                self._command(client.read_exactly(length))
            is_wrapping = sequence == 255 and length > 0

    def _command(self, payload: bytes) -> None:
        kind, parts = payload[:1], [payload]
        if kind == _CHANGE_USER:
            with self._replies.borrowing() as send:
                return self._login.change_user(payload, send)
        if kind not in (_QUERY, _PREPARE):
            return self._server.sendall(packet(0, payload))
        while len(parts[-1]) == FULL and (len(parts) + 1) * FULL <= MAX_QUERY_BYTES:
            parts.append(self._client.read_exactly(length_of(self._client.read_exactly(HEADER_BYTES))))
        length, count = len(parts[-1]), len(parts)
        text = self._refusal([TOO_LONG] if length == FULL else steps_of_query(b"".join(parts)[1:], "mysql"))
        if text is None:
            return self._server.sendall(b"".join(map(packet, range(count), parts)))
        while length == FULL:
            pass_on(self._client, None, length := length_of(self._client.read_exactly(HEADER_BYTES)))
            count += 1
        self._exchange(kind + (token := new_token()), _FAILED % token)
        return self._client.sendall(packet(count, error(_NOT_ALLOWED, b"42000", text)))

    def _refusal(self, steps: Sequence[Step]) -> str | None:
        found = list(self._gate.ownership.findings(steps, self._locate)) if steps else []
        return self._gate.refusal(found) if found else None

    def _exchange(self, command: bytes, *endings: bytes) -> re.Match[bytes]:
        """The reply to a command of ours. Those to the client's earlier commands come first, and are passed on."""
        held = b""
        with self._replies.borrowing() as send:
            send(packet(0, command))
            while chunk := self._server.recv():
                held += chunk
                self._client.sendall(held[:-_MAX_OWN_REPLY_BYTES])
                held = held[-_MAX_OWN_REPLY_BYTES:]
                for found in filter(None, (re.search(ending, held, re.DOTALL) for ending in endings)):
                    if length_of(found["last"]) == len(found["last"]) - HEADER_BYTES:
                        self._client.sendall(held[: found.start()])
                        return found
        raise EOFError

    def _locate(self, thing: Thing, entered: Enters | None) -> Located | None:
        names = [unquoted(part) for part in thing.name]
        is_table = thing.kind == "table"
        if is_table and len(names) == 1 and entered and entered.database:
            names.insert(0, unquoted(entered.database))
        if len(names) > 1 + is_table or not "".join(names).isascii():  # Other bytes depend on the client's charset.
            return None
        texts = ["database()"] * (len(names) == is_table) + [f"_utf8 x'{name.encode().hex()}'" for name in names]
        lookup = (_TABLE if is_table else _DATABASE).format(*texts)
        query = f"select concat('=', hex(ifnull({texts[0]}, '')), '=', exists({lookup})) as lookup_by_stopline limit 1"
        found = self._exchange(_QUERY + query.encode(), _ONE_ROW % b"lookup_by_stopline", _FAILED % b"").groupdict()
        if not found.get("database"):
            return None
        database = os.fsdecode(bytes.fromhex(found["database"].decode()))
        return Located((database, names[-1]) if is_table else (database,), found["exists"] == b"1")
