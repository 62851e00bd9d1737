"""PostgreSQL after the login: each statement is judged before the server gets it."""

import os
import struct
import threading
from collections.abc import Callable, Sequence

from ...commands.model import Finding
from ...commands.sql.names import Thing, is_test_database, unquoted
from ...commands.sql.ownership import Located
from ...commands.sql.steps import TOO_LONG, Enters, Step, steps_of_query
from ..channel import Channel, splice
from . import postgres_login
from .gate import MAX_QUERY_BYTES, DatabaseGate, new_token, pass_on
from .postgres_messages import HEADER_BYTES, error, message

_QUERY, _PARSE, _BIND, _SYNC, _CALL, _COPY_DATA, _COPY_DONE, _COPY_FAIL, _FLUSH, _PASSWORD = b"QPBSFdcfHp"
_ROW, _ERROR, _READY = b"DEZ"
_NOTIFICATION, _PARAMETER = b"AS"
_HELD_BYTES = {_QUERY: MAX_QUERY_BYTES, _PARSE: MAX_QUERY_BYTES, _BIND: 1 << 12}  # A Bind starts with its names.
_NAME_BYTES = 63
_IDLE_SECONDS = 5
_NOT_ALLOWED = b"42501"
_header_at: Callable[[bytes, int], tuple[int, int]] = struct.Struct(">BI").unpack_from
_LOOKUPS = {
    "table": "select n.nspname from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace"
    " where c.oid = pg_catalog.to_regclass({})",
    "schema": "select nspname from pg_catalog.pg_namespace where nspname = {}",
    "database": "select datname from pg_catalog.pg_database where datname = {}",
}


def serve(client: Channel, server: Channel, gate: DatabaseGate) -> None:
    client, server, database = postgres_login.start(client, server, gate)
    if database is None:
        splice(client, server)
    else:
        replies = _Replies()
        splice(client, server, replies.copy, _Requests(gate, database, server, replies).copy)


def _filled(chunk: bytes, length: int, source: Channel) -> bytes:
    return chunk + source.read_exactly(length - len(chunk)) if length > len(chunk) else chunk


class _Replies:
    """The server's side. It counts what has been answered, rewrites refusals, and keeps our own lookups' results."""

    def __init__(self) -> None:
        self.refusals: dict[bytes, str] = {}  # by token
        self.asked, self._answered = 1, 0  # Each thread writes one. The login counts.
        self._changed = threading.Condition()
        self._is_awaited = self._has_ended = False
        self._rows: list[bytes] | None = None  # during a lookup

    def row_of(self, query: bytes, server: Channel) -> list[str] | None:
        """Run a query of our own, once the client's have been answered. A null is empty."""
        if not self._wait_until_idle(_IDLE_SECONDS):
            return None
        rows = self._rows = []
        self.asked += 1
        server.sendall(message(b"Q", query + b"\0"))
        self._wait_until_idle(None)
        self._rows = None
        if not rows:
            return None
        values, at = [], HEADER_BYTES + 2
        while at < len(rows[0]):
            size = max(0, int.from_bytes(rows[0][at : at + 4], signed=True))
            values.append(os.fsdecode(rows[0][at + 4 : (at := at + 4 + size)]))
        return values

    def _wait_until_idle(self, seconds: float | None) -> bool:
        with self._changed:
            self._is_awaited = True
            is_idle = self._changed.wait_for(lambda: self._answered >= self.asked or self._has_ended, seconds)
            self._is_awaited = False
        return is_idle and not self._has_ended

    def copy(self, server: Channel, client: Channel) -> None:
        try:
            while chunk := server.recv():
                self._pass_chunk(chunk, server, client)
        finally:
            with self._changed:
                self._has_ended = True
                self._changed.notify()

    def _pass_chunk(self, chunk: bytes, server: Channel, client: Channel) -> None:
        at = sent = 0
        while at < len(chunk):
            if self._rows is None:
                last = len(chunk) - HEADER_BYTES
                while at <= last:  # This loop is the cost of bulk rows.
                    kind, length = _header_at(chunk, at)
                    if kind in (_READY, _ERROR):
                        break
                    at += length + 1
                if at >= len(chunk):
                    break
            chunk = _filled(chunk, at + HEADER_BYTES, server)
            kind, length = _header_at(chunk, at)
            start, at = at, at + length + 1
            is_ours = self._rows is not None and kind not in (_NOTIFICATION, _PARAMETER)
            if is_ours or (kind == _ERROR and self.refusals):
                chunk = _filled(chunk, at, server)
                client.sendall(chunk[sent:start] + self._replacement(chunk[start:at]))
                sent = at
            if kind == _READY:
                self._answered += 1
                if self._is_awaited:
                    with self._changed:
                        self._changed.notify()
        client.sendall(chunk[sent:])
        pass_on(server, client, at - len(chunk))

    def _replacement(self, reply: bytes) -> bytes:
        if self._rows is not None:
            self._rows += [reply] * (reply[0] == _ROW)
            return b""
        token = next((token for token in list(self.refusals) if token in reply), None)
        return error(b"ERROR", _NOT_ALLOWED, self.refusals.pop(token)) if token else reply


class _Requests:
    """The client's side."""

    def __init__(self, gate: DatabaseGate, database: str, server: Channel, replies: _Replies) -> None:
        self._gate, self._database, self._server, self._replies = gate, database, server, replies
        self._prepared: dict[bytes, Sequence[Step]] = {}  # Only those that have steps.
        self._unsent: list[bytes] = []  # of the batch that has not ended
        self._is_mid_batch = False  # Part of it has been sent, so no lookup can go ahead of it.
        self._entered: Enters | None = None  # in that batch
        self._located: dict[Thing, Located] = {}  # for that batch
        self._last = _QUERY

    def copy(self, client: Channel, server: Channel) -> None:
        while chunk := client.recv():
            at = 0
            while at < len(chunk):
                chunk = _filled(chunk, at + HEADER_BYTES, client)
                kind, length = _header_at(chunk, at)
                start, at = at, at + max(length, 4) + 1
                chunk = _filled(chunk, min(at, start + _HELD_BYTES.get(kind, 0)), client)
                request, missing = chunk[start:at], at - len(chunk)
                stand_in = self._stand_in(kind, request, missing <= 0) if kind in _HELD_BYTES else None
                self._unsent.append(stand_in or request)
                self._count(kind)
                if missing > 0:
                    self._send()
                    pass_on(client, None if stand_in else server, missing)
            self._send()

    def _send(self) -> None:
        if self._unsent:
            self._server.sendall(b"".join(self._unsent))
            self._unsent.clear()
            self._is_mid_batch = self._last not in (_QUERY, _SYNC, _CALL, _PASSWORD)

    def _count(self, kind: int) -> None:
        if kind in (_COPY_DONE, _COPY_FAIL) and self._last == _SYNC:
            self._replies.asked -= 1  # The server ignores a Sync that comes while it waits for rows.
            self._last = kind
        elif kind not in (_COPY_DATA, _COPY_DONE, _COPY_FAIL, _FLUSH):
            self._last = kind
        if kind in (_QUERY, _SYNC, _CALL):
            self._replies.asked += 1
            self._entered, self._located = None, {}
            self._send()

    def _stand_in(self, kind: int, request: bytes, is_whole: bool) -> bytes | None:
        """What the server gets instead, if this is refused."""
        first, _, rest = request[HEADER_BYTES:].partition(b"\0")
        if kind == _QUERY:
            token = self._refusal(steps_of_query(first, "postgres") if is_whole else [TOO_LONG])
            return token and message(b"Q", token + b"\0")
        second = rest.partition(b"\0")[0]
        if kind == _BIND:
            token = self._refusal(self._prepared.get(second[:_NAME_BYTES], ()))
            return token and message(b"B", b"\0%s\0" % token + bytes(6))
        steps = steps_of_query(second, "postgres") if is_whole else [TOO_LONG]
        if not first:
            token = self._refusal(steps)
            return token and message(b"P", b"\0%s\0\0\0" % token)
        # A program may prepare all its statements as it starts, so a named one is judged when it is used.
        self._prepared.pop(first[:_NAME_BYTES], None)
        if steps:
            self._prepared[first[:_NAME_BYTES]] = steps
            self._findings(steps)  # Its first use may come in mid-batch, so its names are looked up now.
        return None

    def _findings(self, steps: Sequence[Step]) -> list[tuple[Finding, str]]:
        return list(self._gate.ownership.findings([*filter(None, [self._entered]), *steps], self._locate))

    def _refusal(self, steps: Sequence[Step]) -> bytes | None:
        if not steps:
            return None
        found = self._findings(steps)
        self._entered = next((step for step in steps if isinstance(step, Enters)), self._entered)
        if not found or (text := self._gate.refusal(found)) is None:
            return None
        self._replies.refusals[token := new_token()] = text
        return token

    def _locate(self, thing: Thing, entered: Enters | None) -> Located:
        """Where the server can't be asked, only the database is known."""
        names, is_table = [unquoted(part, "postgres") for part in thing.name], thing.kind == "table"
        database = Located((names[0] if names and thing.kind == "database" else self._database,), exists=True)
        is_clear = len(names) == 1 + is_table or (len(names) == 1 and not entered)
        if not is_clear or is_test_database(database.path[0]):
            return database
        if thing not in self._located and not self._is_mid_batch:
            self._located[thing] = self._look_up(thing.kind, names) or database
        return self._located.get(thing, database)

    def _look_up(self, kind: str, names: list[str]) -> Located | None:
        quote = f"${new_token().decode()}$"
        text = ".".join('"{}"'.format(name.replace('"', '""')) for name in names) if kind == "table" else names[0]
        query = f"select ({_LOOKUPS[kind].format(quote + text + quote)}), pg_catalog.current_schema()"
        if (row := self._replies.row_of(os.fsencode(query), self._server)) is None:
            return None
        if kind != "table":
            return Located((self._database, *names) if kind == "schema" else (*names,), bool(row[0]))
        schema = row[0] or "".join(names[:-1]) or row[1]
        return Located((self._database, schema, names[-1]), bool(row[0]), schema.startswith("pg_temp"))
