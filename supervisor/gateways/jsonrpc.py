"""JSON-RPC 2.0, one message a line.

Whatever is passed on is written afresh from what was parsed, so the other side can't read into it more than was judged.
"""

import contextlib
import json
import math
import os
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Any, NoReturn

from ..base.threads import in_thread

MAX_FRAME_BYTES = 16 << 20
MAX_PENDING_REQUESTS = 4096
OWN_PREFIX = "stopline-"

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603

Message = dict[str, Any]
Id = int | str
MessageHandler = Callable[[Message], None]

_MAX_BACKLOG_BYTES = 2 * MAX_FRAME_BYTES
_MAX_COMPLAINTS = 100  # A program that logs each line that it gets to stdout would otherwise talk with us for ever.
_CHUNK_BYTES = 1 << 16
_EDGE_BYTES = 512
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w .:/-]{0,200}")\s*'
_PLAIN_MEMBERS = rb'(?:\s*"(?:jsonrpc|method)"\s*:\s*"[\w./$]*"\s*,)*'
_ID_AT_START = re.compile(rb"\s*\{" + _PLAIN_MEMBERS + rb"\s*" + _ID + rb",")
_ID_AT_END = re.compile(rb",\s*" + _ID + rb'(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}\s*\Z')
_FIRST_TELLING_MEMBER = re.compile(rb'"(method|params|result|error)"\s*:')


class ProtocolError(Exception):
    def __init__(self, code: int, text: str) -> None:
        super().__init__(text)
        self.code = code


def own_id() -> str:
    """The guarded program never sees one, and can't guess one."""
    return OWN_PREFIX + os.urandom(12).hex()


def result(id: Id, value: Any) -> Message:
    return {"jsonrpc": "2.0", "id": id, "result": value}


def error(id: Id | None, code: int, text: str) -> Message:
    text = text if text.startswith("stopline: ") else f"stopline: {text}"
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}}


def notification(method: str, params: Any) -> Message:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def is_id(value: Any) -> bool:
    return type(value) in (int, str)


def member(value: Any, *path: str) -> Any:
    """What lies at this path, or None, whatever the shape of the value."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def objects(value: Any) -> list[Message]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_at(value: Any, *path: str) -> str:
    found = member(value, *path)
    return found if isinstance(found, str) else ""


def required_text(params: Any, name: str) -> str:
    if not isinstance(found := member(params, name), str):
        raise ProtocolError(INVALID_PARAMS, f"`{name}` must be a string")
    return found


def check_spelling(value: Any, *names: str) -> None:
    """Some parsers ignore case in keys, and would take `Name` for the `name` that was judged."""
    if isinstance(value, dict):
        folded = {key.casefold(): key for key in value}
        if len(folded) < len(value) or any(folded.get(name, name) != name for name in names):
            raise ProtocolError(INVALID_PARAMS, "a key differs from another only in its case")


def parse(frame: bytes) -> Message:
    try:
        found = json.loads(frame.decode(), object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
    except ValueError as problem:
        raise ProtocolError(PARSE_ERROR, f"the message is not valid JSON: {problem}") from None
    except RecursionError:
        raise ProtocolError(PARSE_ERROR, "the message is nested too deeply") from None
    if not isinstance(found, dict):
        _invalid("batches are not supported" if isinstance(found, list) else "a message must be an object")
    if found.get("jsonrpc") != "2.0":
        _invalid('`jsonrpc` must be "2.0"')
    if "method" in found:
        kept = ("jsonrpc", "id", "method", "params")
        if not isinstance(found["method"], str) or not isinstance(found.get("params"), dict | list | None):
            _invalid("`method` must be a string, and `params` an object or a list")
        if not is_id(found.get("id", 0)):
            _invalid("`id` must be a string or a whole number")
    else:
        kept = ("jsonrpc", "id", "result", "error")
        if ("result" in found) == ("error" in found):
            _invalid("a message needs one of `method`, `result` and `error`")
    return {name: found[name] for name in kept if name in found}


def _invalid(text: str) -> NoReturn:
    raise ProtocolError(INVALID_REQUEST, text)


def _object(pairs: list[tuple[str, Any]]) -> Message:
    made = dict(pairs)
    if len(made) < len(pairs):
        _invalid("the message has the same key twice")
    return made


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


class Peer:
    """One side of a conversation. Sending never blocks; reading pauses while too much waits to be written."""

    def __init__(self, name: str, source: int, sink: int, on_noise: Callable[[str], None] | None = None) -> None:
        """With `on_noise`, this is the guarded program, and that is told of whatever else it prints."""
        self.name, self._source, self._sink, self._on_noise = name, source, sink, on_noise
        self._changed = threading.Condition()
        self._backlog: deque[bytes] = deque()
        self._backlog_bytes = self._complaints = 0
        self._pending: dict[Id, MessageHandler] = {}
        self._is_closing = False
        self._why_gone = ""
        self._writer = in_thread(self._write)

    def send(self, message: Message) -> None:
        frame = json.dumps(message, separators=(",", ":")).encode() + b"\n"
        with self._changed:
            if not self._is_closing:
                self._backlog.append(frame)
                self._backlog_bytes += len(frame)
                self._changed.notify_all()

    def request(self, message: Message, on_response: MessageHandler) -> None:
        """`on_response` is called once, with an error if this side goes away first."""
        with self._changed:
            if message["id"] in self._pending:
                _invalid("that id is in use by a request that has no answer yet")
            if len(self._pending) >= MAX_PENDING_REQUESTS:
                raise ProtocolError(INTERNAL_ERROR, f"{MAX_PENDING_REQUESTS:,} requests have no answer yet")
            if not self._why_gone:
                self.send(message)
                self._pending[message["id"]] = on_response
                return
        on_response(error(message["id"], INTERNAL_ERROR, self._why_gone))

    def ask(self, method: str, params: Any, on_response: MessageHandler) -> str:
        """A request of Stopline's own."""
        self.request({**notification(method, params), "id": (id := own_id())}, on_response)
        return id

    def call(self, method: str, params: Any, seconds: float | None = None) -> Message | None:
        responses = SimpleQueue[Message]()
        id = self.ask(method, params, responses.put)
        try:
            return responses.get(timeout=seconds)
        except Empty:
            self.forget(id)
            return None

    def pass_on(self, message: Message, on_response: MessageHandler) -> None:
        self.request(message, on_response) if "id" in message else self.send(message)

    def forget(self, id: Any) -> MessageHandler | None:
        with self._changed:
            self._changed.notify_all()
            return self._pending.pop(id, None) if is_id(id) else None

    def give_up(self, why: str) -> None:
        """It will answer nothing more."""
        with self._changed:
            self._why_gone, pending, self._pending = why, self._pending, {}
            self._changed.notify_all()
        for id, on_response in pending.items():
            on_response(error(id, INTERNAL_ERROR, why))

    def wait_until_idle(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._pending, seconds)

    def wait_for_room(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._backlog_bytes < _MAX_BACKLOG_BYTES)

    def close(self, seconds: float = 0) -> None:
        """Write what is left, and then end its input."""
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        self._writer.join(seconds)

    def listen(self, handle: MessageHandler) -> None:
        """Until its output ends. `handle` gets each request and notification, and may raise ProtocolError."""
        for frame, is_whole in self._frames():
            try:
                if not is_whole:
                    _invalid(f"a message may have at most {MAX_FRAME_BYTES >> 20} MiB")
                message = parse(frame)
            except ProtocolError as problem:
                self._refuse(frame, problem)
            else:
                self.guarded(handle if "method" in message else self._take_response, message)
            self.wait_for_room()

    def guarded(self, handle: MessageHandler, message: Message) -> None:
        """No message of this side's, however odd, ends the conversation or goes on unjudged."""
        try:
            handle(message)
        except Exception as problem:
            known = problem if isinstance(problem, ProtocolError) else None
            text = str(known or f"refused, because Stopline could not judge it: {problem!r}")
            if "method" in message and "id" in message:
                self.send(error(message["id"], known.code if known else INTERNAL_ERROR, text))

    def _take_response(self, response: Message) -> None:
        if on_response := self.forget(response.get("id")):
            try:
                on_response(response)
            except RecursionError:
                on_response(error(response["id"], INTERNAL_ERROR, "the answer is nested too deeply"))

    def _refuse(self, frame: bytes, problem: ProtocolError) -> None:
        """Where its id can still be made out, the one who waits for it hears of the failure."""
        start = frame[:_EDGE_BYTES]
        found = _ID_AT_START.match(start) or _ID_AT_END.search(frame[-_EDGE_BYTES:])
        id = None
        with contextlib.suppress(ValueError):
            id = json.loads(found[1]) if found and start.lstrip().startswith(b"{") else None
        telling = _FIRST_TELLING_MEMBER.search(start)
        if telling and telling[1] in (b"result", b"error") and id is not None:
            self.guarded(self._take_response, error(id, INTERNAL_ERROR, f"the {self.name}'s answer: {problem}"))
            id = None
        elif problem.code == PARSE_ERROR and not (telling and frame.rstrip().endswith(b"}")):
            id = None
        if self._on_noise:
            self._on_noise(f"the {self.name} printed {start[:200].decode(errors='replace').strip()!r}: {problem}")
            self._complaints += id is None
        if id is not None or self._complaints <= _MAX_COMPLAINTS:
            self.send(error(id, problem.code, str(problem)))

    def _frames(self) -> Iterator[tuple[bytes, bool]]:
        """Of one that is too long, only its two ends are kept."""
        with contextlib.suppress(OSError), open(self._source, "rb", _CHUNK_BYTES) as stream:
            while frame := stream.readline(MAX_FRAME_BYTES + 1):
                if len(frame) <= MAX_FRAME_BYTES or frame.endswith(b"\n"):
                    if not frame.isspace():
                        yield frame, True
                    continue
                start, end = frame[:_EDGE_BYTES], frame[-_EDGE_BYTES:]
                while not end.endswith(b"\n") and (frame := stream.readline(_CHUNK_BYTES)):
                    end = (end + frame)[-_EDGE_BYTES:]
                yield start + end, False

    def _write(self) -> None:
        with contextlib.suppress(OSError), open(self._sink, "wb") as stream:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._backlog or self._is_closing)
                    if not self._backlog:
                        return
                    frames, self._backlog = self._backlog, deque()
                stream.writelines(frames)
                stream.flush()
                with self._changed:
                    self._backlog_bytes -= sum(map(len, frames))
                    self._changed.notify_all()
        with self._changed:
            self._is_closing = True
            self._backlog, self._backlog_bytes = deque(), 0
            self._changed.notify_all()
