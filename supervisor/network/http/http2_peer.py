"""One HTTP/2 connection, whose streams threads can use like blocking files. Flow control bounds what it holds."""

import contextlib
import functools
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from h2 import events
from h2.config import H2Configuration
from h2.connection import ConnectionInputs, H2Connection, H2ConnectionStateMachine
from h2.errors import ErrorCodes
from h2.exceptions import H2Error
from h2.settings import SettingCodes, Settings
from hpack.hpack import INDEX_NEVER, Encoder, encode_integer

from ...base.threads import in_thread
from ..channel import PIECE_BYTES, Channel
from .messages import MAX_HEAD_BYTES, Body, Headers

MAX_STREAMS = 100
_STREAM_WINDOW_BYTES = 2 << 20
_CONNECTION_WINDOW_BYTES = 16 << 20
_FIRST_WINDOW_BYTES = 65_535
_SMALLEST_FRAME_LIMIT = 16_384
_TINY_BYTES = 1024


class StreamBroken(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


class _FinishingStreams(H2ConnectionStateMachine):
    """h2 takes GOAWAY for the end, but a server goes on to finish the streams that it has accepted."""

    def process_input(self, input_: ConnectionInputs) -> list[events.Event]:
        return [] if input_ is ConnectionInputs.RECV_GOAWAY else super().process_input(input_)


@functools.lru_cache(1024)
def _length(size: int) -> bytes:
    return bytes(encode_integer(size, 7))


class _UncompressedHeaders(Encoder):
    """A shared table would let the size of a guess tell of a secret, and hpack's Huffman code takes quadratic time."""

    def encode(self, headers: Any, huffman: bool = False) -> bytes:
        parts = [super().encode([])] if self.header_table.resized else []  # It announces the table's new size.
        for name, spaced in headers:
            value = spaced.strip()
            parts += INDEX_NEVER, _length(len(name)), name.lower(), _length(len(value)), value
        return b"".join(parts)


class _Speaking:
    """What `h2` is told within is sent afterwards, in order, and without keeping the reader from its work."""

    def __init__(self, h2: H2Connection, lock: threading.Condition, channel: Channel) -> None:
        self._h2, self._lock, self._channel = h2, lock, channel
        self._outbox: deque[bytes] = deque()
        self._sending = threading.Lock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if frames := self._h2.data_to_send():
            self._outbox.append(frames)
        self._lock.release()
        if frames:
            with self._sending:
                while self._outbox:
                    self._channel.sendall(self._outbox.popleft())
        if isinstance(error, H2Error):
            raise StreamBroken(getattr(error, "error_code", ErrorCodes.PROTOCOL_ERROR)) from error


class Http2Peer:
    def __init__(self, channel: Channel, is_client: bool) -> None:
        """`is_client` is our own role."""
        self.channel, self.takes_requests, self.has_ended = channel, True, False
        self.streams: dict[int, Stream] = {}
        self.changed = threading.Condition()  # guards `h2` and `streams`
        # Outbound headers were checked as they came.
        checks = H2Configuration(is_client, validate_outbound_headers=False, normalize_outbound_headers=False)
        self.h2 = H2Connection(checks)
        self.h2.state_machine, self.h2.encoder = _FinishingStreams(), _UncompressedHeaders()
        self.speaking = _Speaking(self.h2, self.changed, channel)
        limits = {
            SettingCodes.MAX_CONCURRENT_STREAMS: MAX_STREAMS,
            SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEAD_BYTES,
            SettingCodes.INITIAL_WINDOW_SIZE: _STREAM_WINDOW_BYTES,
            SettingCodes.ENABLE_PUSH: 0,
        }
        self.h2.local_settings = Settings(is_client, limits)
        with self.speaking:
            self.h2.initiate_connection()
            self.h2.increment_flow_control_window(_CONNECTION_WINDOW_BYTES - _FIRST_WINDOW_BYTES)

    def open(self, head: Headers, has_body: bool) -> "Stream":
        with self.speaking:
            while (
                self.takes_requests and self.h2.open_outbound_streams >= self.h2.remote_settings.max_concurrent_streams
            ):
                self.changed.wait()
            if not self.takes_requests:
                raise StreamBroken(ErrorCodes.REFUSED_STREAM)
            number = self.h2.get_next_available_stream_id()
            self.h2.send_headers(number, head, end_stream=not has_body)
            return self.streams.setdefault(number, Stream(self, number))

    def read(self, on_request: Callable[["Stream", Headers], None]) -> None:
        """Until the connection ends. h2 answers a breach of the protocol with a GOAWAY that names it."""
        try:
            while piece := self.channel.recv():
                with self.speaking:
                    for event in self.h2.receive_data(piece):
                        self._take(event, on_request)
                    self.changed.notify_all()
        except StreamBroken:
            self.channel.linger()
        finally:
            with self.changed:
                self.takes_requests, self.has_ended = False, True
                for stream in self.streams.values():
                    stream.note_break(ErrorCodes.INTERNAL_ERROR)
                self.changed.notify_all()

    def _take(self, event: events.Event, on_request: Callable[["Stream", Headers], None]) -> None:
        stream = self.streams.get(getattr(event, "stream_id", 0))
        match event:
            case events.RequestReceived() if len(self.streams) >= 2 * MAX_STREAMS:
                # Streams that were reset while their threads wait count too.
                with contextlib.suppress(H2Error):
                    self.h2.reset_stream(event.stream_id, ErrorCodes.REFUSED_STREAM)
            case events.RequestReceived():
                stream = self.streams[event.stream_id] = Stream(self, event.stream_id)
                stream.has_only_a_head = event.stream_ended is not None
                on_request(stream, [(name, value) for name, value in event.headers])
            case events.ConnectionTerminated():
                self.takes_requests = False
                for number, each in self.streams.items():
                    if self.h2.config.client_side and number > (event.last_stream_id or 0):
                        each.note_break(ErrorCodes.REFUSED_STREAM)
            case events.StreamReset() if stream:
                stream.note_break(event.error_code)
            case events.DataReceived() if stream:
                stream.note_data(event)
            case events.DataReceived():
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            case events.WindowUpdated() | events.PriorityUpdated():
                pass
            case _ if stream:
                stream.has_all_come |= isinstance(event, events.StreamEnded)
                stream.inbox.put(event)


class Stream:
    def __init__(self, peer: Http2Peer, number: int) -> None:
        self._peer, self._number = peer, number
        self.inbox: queue.SimpleQueue[events.Event | StreamBroken] = queue.SimpleQueue()
        self.has_only_a_head = self.has_all_come = False
        self._data: deque[bytes] = deque()
        self._owed = 0
        self._broken: StreamBroken | None = None
        self._on_break: Callable[[int], None] | None = None

    def note_data(self, event: events.DataReceived) -> None:
        """With the peer's lock held. One event in the inbox stands for all the frames that wait."""
        is_tiny = self._data and len(self._data[-1]) < _TINY_BYTES  # A frame may hold a single byte.
        self._data.append(self._data.pop() + event.data if is_tiny else event.data)
        self._owed += event.flow_controlled_length
        if 0 < event.flow_controlled_length == self._owed:  # Last, since `pieces` looks at what is owed with no lock.
            self.inbox.put(event)

    def note_break(self, code: int) -> None:
        """With the peer's lock held. What has come so far can still be read."""
        self._broken = StreamBroken(code)
        self.inbox.put(self._broken)
        if told := self._on_break:
            self._on_break = None
            in_thread(told, code)  # It takes another peer's lock.

    def on_break(self, told: Callable[[int], None]) -> None:
        with self._peer.changed:
            self._on_break = told
            if self._broken:
                self.note_break(self._broken.code)

    def head(self) -> Headers:
        event = self._next()
        if not isinstance(event, events.ResponseReceived | events.InformationalResponseReceived):
            raise StreamBroken(ErrorCodes.PROTOCOL_ERROR)
        self.has_only_a_head = getattr(event, "stream_ended", None) is not None
        return [(name, value) for name, value in event.headers]

    def pieces(self, trailers: Headers) -> Iterator[bytes]:
        while not isinstance(event := self._next(), events.StreamEnded):
            if isinstance(event, events.TrailersReceived):
                trailers += [(name, value) for name, value in event.headers]
            while isinstance(event, events.DataReceived) and self._owed:
                with contextlib.suppress(OSError), self._peer.speaking:
                    piece = self._take_data(PIECE_BYTES)  # Each later step copies what it is given.
                yield piece

    def send_head(self, head: Headers, has_body: bool) -> None:
        with self._peer.speaking:
            self._peer.h2.send_headers(self._number, head, end_stream=not has_body)

    def send_if_small(self, head: Headers, body: Body) -> bool:
        """In one write, which wakes the peer once. The body must be at hand."""
        content, h2 = body.peek(_SMALLEST_FRAME_LIMIT), self._peer.h2
        with self._peer.speaking:
            if body.trailers or len(content) > min(_SMALLEST_FRAME_LIMIT, h2.local_flow_control_window(self._number)):
                return False
            h2.send_headers(self._number, head)
            h2.send_data(self._number, content, end_stream=True)
        return True

    def send_body(self, body: Body) -> None:
        peer = self._peer
        for piece in body:
            sent = 0
            while sent < len(piece):
                with peer.speaking:
                    while not self._broken and (room := peer.h2.local_flow_control_window(self._number)) <= 0:
                        peer.changed.wait()
                    if self._broken:
                        raise self._broken
                    end, step = min(len(piece), sent + room), peer.h2.max_outbound_frame_size
                    for start in range(sent, end, step):
                        peer.h2.send_data(self._number, piece[start : min(end, start + step)])
                sent = end
        with peer.speaking:
            if body.trailers:
                peer.h2.send_headers(self._number, body.trailers, end_stream=True)
            else:
                peer.h2.end_stream(self._number)

    def close(self, code: int) -> None:
        """From any thread. If the stream is still open, the peer is told with this code."""
        peer = self._peer
        with contextlib.suppress(OSError, StreamBroken), peer.speaking:
            if peer.streams.pop(self._number, None):
                self._take_data(_STREAM_WINDOW_BYTES)
                self._on_break = None
                self.note_break(code)
                peer.changed.notify_all()
                if (own := peer.h2.streams.get(self._number)) and not own.closed:
                    peer.h2.reset_stream(self._number, code)

    def _next(self) -> events.Event:
        if isinstance(event := self.inbox.get(), StreamBroken):
            self.inbox.put(event)
            raise event
        return event

    def _take_data(self, enough: int) -> bytes:
        taken, size = [], 0
        while self._data and size < enough:
            taken.append(self._data.popleft())
            size += len(taken[-1])
        paid = size if self._data else self._owed  # Padding is owed too.
        self._owed -= paid
        self._peer.h2.acknowledge_received_data(paid, self._number)
        return b"".join(taken)
