"""HTTP/1. Each message is parsed and then written afresh, one exchange at a time, so that none can hide another."""

import contextlib
import select
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any

import h11

from ...base.threads import in_thread
from ...kernel.files import polling
from ..channel import Channel
from .messages import (
    MAX_HEAD_BYTES,
    Body,
    Dial,
    Gate,
    Headers,
    Passage,
    Refusal,
    WireRequest,
    WireResponse,
    has_no_body,
    header,
    unreadable_response,
    without,
)

_INLINE_BYTES = 64 << 10  # A request's body up to this size fits the socket's buffer, and needs no thread.
_MAX_SKIPPED_BYTES = 1 << 20  # After refusing a request with a longer body, the connection is closed.
_UPLOAD_END_SECONDS = 1.0
_HOST = [(b"host", b"-")]
# All that a parser of responses must know of the request.
_ASKED = {
    method: h11.Request(method=method, target=b"/", headers=[*_HOST, (b"upgrade", b"-")])
    for method in (b"GET", b"HEAD", b"CONNECT")
}


def serve(client: Channel, dial: Dial, gate: Gate) -> None:
    """Until either side is done. `dial` is called on need, and again if the server has closed an idle connection."""
    conversation = _Http1Connection(client, dial, gate)
    try:
        while conversation.exchange():
            pass
    except Refusal as refusal:
        conversation.hang_up()
        conversation.send_response(refusal.response(), is_last=True)
    finally:
        conversation.report()
        conversation.hang_up()
    client.linger()


def head_of(request: WireRequest) -> bytes:
    return _head(b"%s %s HTTP/%s" % (request.method, request.target, request.version), request.headers)


class _MessageReader:
    """Reads one message, and leaves what follows it in the channel."""

    def __init__(self, role: Any, source: Channel, recv: Callable[[], bytes]) -> None:
        self.parser, self._source, self.recv = h11.Connection(role, MAX_HEAD_BYTES), source, recv
        self.is_done = False

    def event(self) -> object:
        while (event := self.parser.next_event()) is h11.NEED_DATA:
            self.parser.receive_data(self.recv())
        return event

    def body(self, headers: Headers, length: int | None) -> Body:
        """`length` holds if no header says otherwise. h11 admits one length, and no encoding but chunks."""
        if header(headers, b"transfer-encoding"):
            trailers: Headers = []
            return Body(self._chunks(trailers), None, trailers)
        given = header(headers, b"content-length")
        return self.plain_body(int(given) if given else length)

    def plain_body(self, length: int | None) -> Body:
        self._source.unread(self.parser.trailing_data[0])
        self.is_done = length == 0
        return Body(iter(self.recv, b"") if length is None else self._counted(length), length)

    def _counted(self, missing: int) -> Iterator[bytes]:
        while missing:
            if not (piece := self.recv()):
                raise EOFError
            if len(piece) > missing:
                self._source.unread(piece[missing:])
                piece = piece[:missing]
            missing -= len(piece)
            self.is_done = not missing
            yield piece

    def _chunks(self, trailers: Headers) -> Iterator[bytes]:
        try:
            while isinstance(event := self.event(), h11.Data):
                yield bytes(event.data)
        except h11.RemoteProtocolError as error:
            raise ValueError("the body's chunks are malformed or cut short") from error
        assert isinstance(event, h11.EndOfMessage)
        trailers += event.headers.raw_items()
        self._source.unread(self.parser.trailing_data[0])
        self.is_done = True


class _Http1Connection:
    def __init__(self, client: Channel, dial: Dial, gate: Gate) -> None:
        self._client, self._dial, self._gate = client, dial, gate
        self._server: Channel | None = None
        self._upload: threading.Thread | None = None
        self._upload_fault: Refusal | None = None
        self._on_end: Callable[[int | None], None] | None = None
        self._status: int | None = None
        self._method, self._version = b"GET", b"1.1"
        self._awaits_continue = False

    def exchange(self) -> bool:
        """Whether another may follow."""
        self._method, self._awaits_continue = b"GET", False
        reader = _MessageReader(h11.SERVER, self._client, self._recv_from_client)
        if not (request := self._read_request(reader)):
            return False
        try:
            passage = self._gate(request)
            server = self._live_server()
            self._on_end, self._status = passage.on_end, None
            self._send_request(passage.request, server)
        except Refusal as refusal:
            if not self._awaits_continue:
                with contextlib.suppress(ValueError):
                    request.body.peek(_MAX_SKIPPED_BYTES)
            return self.send_response(refusal.response(), is_last=not (reader.is_done and _keeps_alive(request)))
        except ValueError as error:
            raise _malformed(error) from error
        response, replies = self._read_response(server, passage)
        self._status = status = response.status
        if not self._is_at_hand(response.body):  # Only a short response need not wait for the log.
            self.report()
        if status == HTTPStatus.SWITCHING_PROTOCOLS or (request.method == b"CONNECT" and status < 300):
            self._client.sendall(_response_head(passage.on_response(response)))
            self._finish_upload()
            passage.on_switch(self._client, server)
            return False
        # A server that ends its response by closing is dialled again, but a client may rely on that end.
        is_last = not _keeps_alive(request) or _closes(response.headers, replies.parser.their_http_version or b"")
        lives_on = self.send_response(passage.on_response(response), is_last)
        self.report()
        return self._finish_upload() and reader.is_done and replies.is_done and lives_on

    def report(self) -> None:
        """Tell the gate, once, how the request that has left has ended."""
        on_end, self._on_end = self._on_end, None
        if on_end:
            on_end(self._status)

    def hang_up(self) -> None:
        """On the server."""
        if server := self._server:
            server.abort()
            if not self._finish_upload() and self._upload:
                self._client.abort()
                self._upload.join()
            server.close()
        self._server = None

    def send_response(self, response: WireResponse, is_last: bool = False) -> bool:
        """Whether the connection lives on."""
        headers, body = response.headers, response.body
        is_empty = has_no_body(self._method, response.status)
        is_chunked = not is_empty and body.length is None and self._version == b"1.1"
        if not is_empty:
            headers = _framed(headers, body.length, is_chunked)
            is_last |= body.length is None and not is_chunked
        if is_last:
            headers = [*without(headers, b"connection", b"keep-alive"), (b"Connection", b"close")]
        head = _response_head(response._replace(headers=headers))
        # One write for a short response. The head of a long or slow one must not wait for its body.
        _send(self._client, head, None if is_empty else body, is_chunked, self._is_at_hand(body))
        return not is_last

    def _is_at_hand(self, body: Body) -> bool:
        return 0 < (body.length or 0) <= _INLINE_BYTES and (not self._server or self._server.is_ready())

    def _read_request(self, reader: _MessageReader) -> WireRequest | None:
        try:
            event = reader.event()
        except h11.RemoteProtocolError as error:
            raise _malformed(error, error.error_status_hint) from error
        if not isinstance(event, h11.Request):
            return None
        headers = event.headers.raw_items()
        if len(event.target) + sum([len(name) + len(value) for name, value in headers]) > MAX_HEAD_BYTES:
            raise _malformed("", HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        body = reader.body(headers, 0)
        if event.http_version not in (b"1.0", b"1.1") or (body.length is None and event.http_version == b"1.0"):
            raise _malformed("only HTTP/1.0 and 1.1 are spoken here, and only 1.1 has chunks")
        self._method, self._version = event.method, event.http_version
        self._awaits_continue = reader.parser.they_are_waiting_for_100_continue and body.length != 0
        return WireRequest(event.method, event.target, headers, body, event.http_version)

    def _recv_from_client(self) -> bytes:
        if self._awaits_continue:  # The gate wants to see the body, so the server can't be asked first.
            self._awaits_continue = False
            self._client.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        return self._client.recv()

    def _live_server(self) -> Channel:
        if self._server and self._server.is_ready():  # It has closed, or speaks unasked.
            self.hang_up()
        self._server = self._server or self._dial()
        return self._server

    def _send_request(self, request: WireRequest, server: Channel) -> None:
        body, is_chunked = request.body, request.body.length is None
        is_bare = body.length == 0 and not header(request.headers, b"content-length")
        headers = _framed(request.headers, None if is_bare else body.length, is_chunked)
        head = head_of(request._replace(headers=headers))
        awaits_continue, self._awaits_continue = self._awaits_continue, False
        if body.length is not None and body.length <= _INLINE_BYTES and not awaits_continue:
            _send(server, head, body, is_chunked=False, is_here=True)
        else:
            self._upload = in_thread(self._send_long_request, server, head, body)

    def _send_long_request(self, server: Channel, head: bytes, body: Body) -> None:
        try:
            _send(server, head, body, is_chunked=body.length is None, is_here=False)
        except (EOFError, ValueError, Refusal) as error:
            self._upload_fault = error if isinstance(error, Refusal) else _malformed(error)
            server.abort()
        except OSError:
            server.end_writing()  # It may have stopped reading because it has answered.

    def _finish_upload(self) -> bool:
        if self._upload:
            self._upload.join(_UPLOAD_END_SECONDS)
            self._upload = self._upload if self._upload.is_alive() else None
        return not self._upload

    def _read_response(self, server: Channel, passage: Passage) -> tuple[WireResponse, _MessageReader]:
        reader = _MessageReader(h11.CLIENT, server, self._receiver(server))
        reader.parser.send(_ASKED.get(self._method) or _ASKED[b"GET"])
        while True:
            try:
                event = reader.event()
            except (h11.RemoteProtocolError, ConnectionError) as error:
                unparsed, has_ended = reader.parser.trailing_data
                if self._upload_fault or unparsed or not (has_ended or isinstance(error, ConnectionError)):
                    raise self._upload_fault or unreadable_response() from error
                raise EOFError from error  # The client sees the same silent end, and knows whether to try again.
            assert isinstance(event, h11.Response | h11.InformationalResponse)
            headers, status = event.headers.raw_items(), event.status_code
            if status >= 200 or status == HTTPStatus.SWITCHING_PROTOCOLS:
                break
            self.send_response(passage.on_response(WireResponse(status, headers, Body((), 0), event.reason)))
        if status == HTTPStatus.SWITCHING_PROTOCOLS and not header(passage.request.headers, b"upgrade"):
            raise unreadable_response()
        body = reader.plain_body(0) if has_no_body(self._method, status) else reader.body(headers, None)
        return WireResponse(status, headers, body, event.reason), reader

    def _receiver(self, server: Channel) -> Callable[[], bytes]:
        """While it waits for the server, it passes on a client's hanging up, which is how a request is cancelled."""
        poller = polling({server.socket: select.POLLIN, self._client.socket: select.POLLRDHUP})

        def recv() -> bytes:
            while not server.is_ready():
                if self._client.socket.fileno() in dict(poller.poll()) and self._finish_upload():
                    poller.unregister(self._client.socket)
                    self.report()  # The session may end before the server answers.
                    self._client.unread(rest := self._client.recv())
                    if not rest:
                        server.end_writing()
            return server.recv()

        return recv


def _malformed(why: object, status: int = HTTPStatus.BAD_REQUEST) -> Refusal:
    if status == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
        why = f"its head is over the limit of {MAX_HEAD_BYTES >> 10} KiB"
    return Refusal(HTTPStatus(status), f"stopline: can't pass this request on: {why or 'it is cut short'}")


def _keeps_alive(request: WireRequest) -> bool:
    return request.method == b"CONNECT" or not _closes(request.headers, request.version)


def _closes(headers: Headers, version: bytes) -> bool:
    wish = header(headers, b"connection").lower()
    return b"close" in wish or (version != b"1.1" and b"keep-alive" not in wish)


def _framed(headers: Headers, length: int | None, is_chunked: bool) -> Headers:
    kept = without(headers, b"content-length", b"transfer-encoding")
    if is_chunked:
        return [*kept, (b"Transfer-Encoding", b"chunked")]
    return kept if length is None else [*kept, (b"Content-Length", b"%d" % length)]


def _response_head(response: WireResponse) -> bytes:
    return _head(b"HTTP/1.1 %d %s" % (response.status, response.phrase), response.headers)


def _head(first_line: bytes, headers: Headers) -> bytes:
    return b"\r\n".join([first_line, *[b"%s: %s" % entry for entry in headers], b"", b""])


def _send(sink: Channel, head: bytes, body: Body | None, is_chunked: bool, is_here: bool) -> None:
    """`is_here` lets the head wait for the body's first piece."""
    if not is_here:
        sink.sendall(head)
        head = b""
    for piece in body or ():
        sink.sendall(head + (b"%x\r\n%s\r\n" % (len(piece), piece) if is_chunked else piece))
        head = b""
    if body and is_chunked:
        head += _head(b"0", body.trailers)
    if head:
        sink.sendall(head)
