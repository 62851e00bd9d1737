"""Reading a session's log: from the start, from the end, as it grows, and to check its chain."""

import bisect
import io
import itertools
import json
import os
import time
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

from ..base.errors import StoplineError
from .log import HASH_FIELD, HEAD_FILE, LOG_FILE, first_hash, next_hash
from .sessions import SessionInfo

Record = dict[str, Any]

_BLOCK = 1 << 18
_POLL_SECONDS = 0.1
_NOT_SEARCHED = ("hash", "session", "time", "choices")


class _RecordFilter:
    """`text` is looked for in every field, in any case. Each other filter names a field and its exact value."""

    def __init__(self, filters: dict[str, str | None]) -> None:
        self._fields = {name: value for name, value in filters.items() if value}
        self._text = self._fields.pop("text", "").lower()
        self._signs = [f"{json.dumps(name)}:{json.dumps(value)}".encode() for name, value in self._fields.items()]
        # Only ASCII changes case in the encoded form as it does in the text.
        self._text_sign = json.dumps("".join(c if c.isascii() else "\0" for c in self._text))[1:-1].encode()
        self._text_sign = max(self._text_sign.split(rb"\u0000"), key=len)

    def select(
        self, block: bytes, backwards: bool = False, on_damage: Callable[[], None] | None = None
    ) -> Iterator[Record]:
        """The matching records among whole lines. Most are ruled out without being parsed."""
        if not self._may_match(block):
            return
        lines = block.split(b"\n")[:-1]
        for line in filter(self._may_match, reversed(lines) if backwards else lines):
            try:
                record = _parse(line)
            except StoplineError:
                if on_damage is None:
                    raise
                on_damage()
                continue
            if all(record.get(name) == value for name, value in self._fields.items()) and self._has_text(record):
                yield record

    def _may_match(self, data: bytes) -> bool:
        for sign in self._signs:
            if sign not in data:
                return False
        return not self._text or self._text_sign in data.lower()

    def _has_text(self, record: Record) -> bool:
        return not self._text or any(
            self._text in str(item).lower()
            for name, value in record.items()
            if name not in _NOT_SEARCHED
            for item in (value if isinstance(value, list) else [value])
        )


def _parse(line: bytes) -> Record:
    try:
        record = json.loads(line.decode())
        if isinstance(record, dict) and isinstance(record.get("seq"), int):
            return record
    except (ValueError, RecursionError):
        pass
    raise StoplineError("the log has a damaged record; `stopline log --verify` says where")


def _open(session: SessionInfo) -> BinaryIO:
    try:
        return open(os.path.join(session.folder, LOG_FILE), "rb")
    except FileNotFoundError:
        return io.BytesIO()


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Whole lines, up to the end of the file. A line that is still being written is left for the next call."""
    while block := file.read(_BLOCK) + file.readline():
        whole = block.rfind(b"\n") + 1
        yield block[:whole]
        if whole < len(block):
            file.seek(whole - len(block), os.SEEK_CUR)
            return


def _offset_of(file: BinaryIO, seq: int) -> int:
    """Where the first record with at least this number starts."""

    def is_reached(offset: int) -> bool:
        line = line_after(offset)
        return not line.endswith(b"\n") or _parse(line)["seq"] >= seq

    def line_after(offset: int) -> bytes:
        file.seek(max(offset - 1, 0))
        if offset:
            file.readline()
        return file.readline()

    line = line_after(bisect.bisect_left(range(file.seek(0, os.SEEK_END)), True, key=is_reached))
    return file.tell() - len(line)


def read_records(session: SessionInfo, after: int = 0, follow: bool = False, **filters: str | None) -> Iterator[Record]:
    """Oldest first, from the one after number `after`. With `follow`, it goes on until the session ends."""
    wanted = _RecordFilter(filters)
    while follow and session.is_running() and not os.path.exists(os.path.join(session.folder, LOG_FILE)):
        time.sleep(_POLL_SECONDS)
    with _open(session) as file:
        file.seek(_offset_of(file, after + 1) if after else 0)
        while True:
            more_may_come = follow and session.is_running()
            for block in _blocks(file):
                yield from wanted.select(block)
            if not more_may_come:
                return
            time.sleep(_POLL_SECONDS)


def records_backwards(
    session: SessionInfo, on_damage: Callable[[], None] | None = None, **filters: str | None
) -> Iterator[Record]:
    """Newest first. With `on_damage`, a damaged line calls that and is passed over."""
    wanted = _RecordFilter(filters)
    with _open(session) as file:
        for block in _blocks_backwards(file, file.seek(0, os.SEEK_END)):
            yield from wanted.select(block, True, on_damage)


def latest_records(session: SessionInfo, limit: int, **filters: str | None) -> list[Record]:
    return list(itertools.islice(records_backwards(session, None, **filters), limit))


def _blocks_backwards(file: BinaryIO, end: int) -> Iterator[bytes]:
    reach = _BLOCK
    while end:
        start = file.seek(max(end - reach, 0))
        if start:
            start += len(file.readline())
        if start >= end:
            reach *= 2  # One line is longer than the block.
            continue
        yield file.read(end - start)
        end, reach = start, _BLOCK


class Verification(NamedTuple):
    records: int  # how many are sound, from the first
    last_hash: str
    closed: bool  # the session closed its log
    fault: str = ""


def verify(session: SessionInfo) -> Verification:
    """Check the chain, and that it ends where the head says."""
    count, digest = 0, first_hash(session)
    try:
        # The head is written after its record, so it must be read first.
        with open(os.path.join(session.folder, HEAD_FILE), "rb") as stored:
            head = json.load(stored)
        expected, expected_hash, closed = int(head["count"]), str(head["hash"]).encode(), bool(head["closed"])
    except (OSError, ValueError, KeyError, TypeError):
        return Verification(0, "", False, f"{HEAD_FILE}, which says where the log ends, is missing or damaged")

    def result(fault: str = "") -> Verification:
        return Verification(count, digest.decode(), closed, fault)

    with _open(session) as file:
        for line in file:
            if closed and count == expected:
                return result(f"something was added after the last record, number {count}")
            if not line.endswith(b"\n"):
                break  # It is being written, or a kill cut it short. The head tells if it was once whole.
            body, _, ending = line.rpartition(HASH_FIELD)
            following = next_hash(digest, body)
            if ending != following + b'"}\n':
                has_its_number = line.startswith(b'{"seq":%d,' % (count + 1))
                return result(f"record {count + 1} was {'edited' if has_its_number else 'dropped, moved or replaced'}")
            count, digest = count + 1, following
            if count == expected and digest != expected_hash:
                return result(f"the records up to number {count} were rewritten")
    if count < expected:
        return result(f"the log ends after record {count}, but {expected} were written")
    return result("the log was emptied" if expected == 0 and expected_hash != first_hash(session) else "")
