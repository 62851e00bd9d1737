"""Writing a session's log: JSON Lines, in which each record's hash covers the record and the hash before it."""

import functools
import json
import os
import threading
import time
from _blake2 import blake2b  # What hashlib offers under this name, without the time it takes to load OpenSSL.
from collections.abc import Iterable
from typing import Any

from ..base.secrets import mask, mask_arguments
from ..base.text import with_texts
from ..kernel.files import closing
from .sessions import SessionInfo

FORMAT = 1
LOG_FILE = "log.jsonl"
HEAD_FILE = "log.head"  # The last record's number and hash, without which a dropped tail would go unseen.
_SHORT_TEXT = 256
MAX_TEXT = 65_536

HASH_FIELD = b',"hash":"'
# Stopline chooses their values, and filters rely on them.
_OWN_WORDS = frozenset(("event", "id", "session", "kind", "verdict", "answer", "choices"))
_encode = json.JSONEncoder(separators=(",", ":")).encode


def first_hash(session: SessionInfo) -> bytes:
    """The chain starts from the session's description, so that no other session's log can stand in for this one."""
    return next_hash(b"", _encode(session._replace(command=[])).encode())


def next_hash(previous: bytes, body: bytes) -> bytes:
    return blake2b(previous + body, digest_size=32).hexdigest().encode()


class Log:
    """For the threads of one process."""

    def __init__(self, session: SessionInfo, known_secrets: Iterable[str] = ()) -> None:
        self._session = session
        self._known = known = tuple(known_secrets)
        self._mask_short = functools.lru_cache(256)(lambda text: mask(text, known))  # Most fields repeat.
        self._lock = threading.Lock()
        self._count = self._size = 0
        self._hash = first_hash(session)
        self._is_closed = self._has_durable_name = False
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        self._head = os.open(os.path.join(session.folder, HEAD_FILE), flags, 0o600)
        self._write_head()
        self._file = os.open(os.path.join(session.folder, LOG_FILE), flags | os.O_APPEND, 0o600)

    def write(self, record: dict[str, Any], durable: bool = False) -> None:
        """Add a record. It outlasts a kill, and if `durable` a power cut. On OSError the log is still valid."""
        self.write_all([record], durable)

    def write_all(self, records: Iterable[dict[str, Any]], durable: bool = False) -> None:
        """Add all of them or none, which is quicker than one by one."""
        masked = [self._masked_record(record) for record in records]
        with self._lock:
            if self._is_closed:
                raise OSError("the session's log is closed")
            own = {"seq": 0, "time": _timestamp(), "format": FORMAT, "session": self._session.id}
            lines, digest = [], self._hash
            for own["seq"], fields in enumerate(masked, self._count + 1):
                body = _encode({**own, **fields, **own}).encode()[:-1]
                digest = next_hash(digest, body)
                lines.append(body + HASH_FIELD + digest + b'"}\n')
            self._append(b"".join(lines))
            self._count, self._hash = self._count + len(lines), digest
            self._write_head()
            if durable:
                self._sync()

    def close(self) -> None:
        with self._lock:
            if not self._is_closed:
                self._is_closed = True
                try:
                    self._write_head()
                finally:
                    os.close(self._file)
                    os.close(self._head)

    def _masked_record(self, record: dict[str, Any]) -> dict[str, Any]:
        if isinstance(record.get("command"), list | tuple):
            record = {**record, "command": mask_arguments(record["command"])}
        return {
            name: value if name in _OWN_WORDS else with_texts(value, self._masked) for name, value in record.items()
        }

    def _masked(self, value: str) -> str:
        text = self._mask_short(value) if len(value) < _SHORT_TEXT else mask(value, self._known)
        return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}... ({len(text) - MAX_TEXT} more characters)"

    def _append(self, line: bytes) -> None:
        try:
            written = 0
            while written < len(line):
                written += os.write(self._file, line[written:])
        except OSError:
            os.ftruncate(self._file, self._size)
            raise
        self._size += len(line)

    def _write_head(self) -> None:
        # Always of one length, so that it is rewritten in place and needs no room on a full disk.
        head = {"format": FORMAT, "count": self._count, "hash": self._hash.decode(), "closed": self._is_closed}
        os.pwrite(self._head, _encode(head).encode().ljust(159) + b"\n", 0)

    def _sync(self) -> None:
        os.fdatasync(self._file)
        if not self._has_durable_name:
            folder = self._session.folder
            for path in (f"{folder}/session.json", f"{folder}/{HEAD_FILE}", folder, os.path.dirname(folder)):
                with closing(os.open(path, os.O_RDONLY)) as descriptor:
                    os.fsync(descriptor)
            self._has_durable_name = True


def _timestamp() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03d}Z"
