"""HTTP/2. Each request has a thread of its own, so that one that waits for a card holds up no other."""

import contextlib
import threading
from queue import SimpleQueue
from urllib.parse import quote

from h2.errors import ErrorCodes

from ...base.threads import in_thread
from ..channel import Channel
from .http2_peer import Http2Peer, Stream, StreamBroken
from .messages import (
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
    without,
)

_GRPC_PERMISSION_DENIED, _GRPC_UNAVAILABLE = b"7", b"14"


def serve(client: Channel, dial: Dial, gate: Gate) -> None:
    """Like `http1.serve`."""
    conversation = _Http2Connection(dial, gate)
    try:
        Http2Peer(client, is_client=False).read(conversation.begin)
    finally:
        conversation.hang_up()


class _Http2Connection:
    def __init__(self, dial: Dial, gate: Gate) -> None:
        self._dial, self._gate = dial, gate
        self._servers: list[Http2Peer] = []  # Only the last takes new requests.
        self._dialling = threading.Lock()
        self._is_over = False
        # A thread that is done stays for the next request, since to start one takes a sixth of a request's time.
        self._spare = threading.Semaphore(0)
        self._for_spare: SimpleQueue[tuple[Stream, Headers] | None] = SimpleQueue()

    def begin(self, stream: Stream, headers: Headers) -> None:
        if self._spare.acquire(blocking=False):
            self._for_spare.put((stream, headers))
        else:
            in_thread(self._serve_from, (stream, headers))

    def hang_up(self) -> None:
        self._for_spare.put(None)
        with self._dialling:
            self._is_over = True
            for server in self._servers:
                server.channel.abort()

    def _serve_from(self, request: tuple[Stream, Headers] | None) -> None:
        while request:
            self._serve(*request)
            self._spare.release()
            request = self._for_spare.get()
        self._for_spare.put(None)

    def _serve(self, stream: Stream, headers: Headers) -> None:
        code: int = ErrorCodes.INTERNAL_ERROR
        try:
            try:
                self._exchange(stream, headers)
            except Refusal as refusal:
                _refuse(stream, refusal, header(headers, b"content-type"))
            code = ErrorCodes.NO_ERROR
        except StreamBroken as broken:
            code = broken.code
        except (OSError, EOFError, ValueError):
            pass
        finally:
            stream.close(code)

    def _exchange(self, stream: Stream, headers: Headers) -> None:
        pseudo, own = _split(headers)
        own = [(b"host", pseudo.get(b":authority") or header(own, b"host")), *without(own, b"host")]
        method = pseudo[b":method"]
        passage = self._gate(WireRequest(method, pseudo.get(b":path", b""), own, _body(stream, own), b"2"))
        request, status = passage.request, None
        pseudo[b":authority"] = header(request.headers, b"host")
        if request.target:
            pseudo[b":path"] = request.target
        head = [*pseudo.items(), *_framed(without(request.headers, b"host"), request.body)]
        has_body = not stream.has_only_a_head
        onward = self._server().open(head, has_body)
        try:
            stream.on_break(onward.close)
            if has_body:
                in_thread(_upload, request.body, onward)
            try:
                response = _read_response(onward, stream, passage)
                status = response.status
            finally:
                passage.on_end(status)
            response = passage.on_response(response)
            if has_no_body(method, response.status) or onward.has_only_a_head:
                stream.send_head([(b":status", b"%d" % response.status), *response.headers], has_body=False)
            else:
                _respond(stream, response, onward.has_all_come)
        finally:
            onward.close(ErrorCodes.CANCEL)

    def _server(self) -> Http2Peer:
        with self._dialling:
            if self._is_over:
                raise EOFError
            if not self._servers or not self._servers[-1].takes_requests:
                peer = Http2Peer(self._dial(), is_client=True)
                self._servers = [*(server for server in self._servers if not server.has_ended), peer]
                in_thread(_read_from, peer)
            return self._servers[-1]


def _read_from(server: Http2Peer) -> None:
    with contextlib.closing(server.channel), contextlib.suppress(OSError):
        server.read(lambda *_: None)


def _split(headers: Headers) -> tuple[dict[bytes, bytes], Headers]:
    pseudo = {name: value for name, value in headers if name.startswith(b":")}
    return pseudo, [entry for entry in headers if entry[0] not in pseudo]


def _body(stream: Stream, headers: Headers) -> Body:
    """h2 checks a body against its stated length."""
    length, trailers = header(headers, b"content-length"), Headers()
    return Body(stream.pieces(trailers), 0 if stream.has_only_a_head else int(length) if length else None, trailers)


def _framed(headers: Headers, body: Body) -> Headers:
    if body.length == 0:
        return headers
    kept = without(headers, b"content-length")
    return kept if body.length is None else [*kept, (b"content-length", b"%d" % body.length)]


def _upload(body: Body, onward: Stream) -> None:
    try:
        onward.send_body(body)
    except StreamBroken:
        pass  # The server may have answered already.
    except (OSError, EOFError, ValueError, Refusal):
        onward.close(ErrorCodes.CANCEL)


def _read_response(onward: Stream, stream: Stream, passage: Passage) -> WireResponse:
    while True:
        pseudo, headers = _split(onward.head())
        if (status := int(pseudo[b":status"])) >= 200:
            return WireResponse(status, headers, _body(onward, headers))
        early = passage.on_response(WireResponse(status, headers, Body((), 0)))
        stream.send_head([*pseudo.items(), *early.headers], has_body=True)


def _respond(stream: Stream, response: WireResponse, has_all_come: bool = True) -> None:
    head = [(b":status", b"%d" % response.status), *_framed(response.headers, response.body)]
    if not (has_all_come and stream.send_if_small(head, response.body)):
        stream.send_head(head, has_body=True)
        stream.send_body(response.body)


def _refuse(stream: Stream, refusal: Refusal, content_type: bytes) -> None:
    if not content_type.startswith(b"application/grpc"):
        return _respond(stream, refusal.response())
    code = _GRPC_PERMISSION_DENIED if refusal.status < 500 else _GRPC_UNAVAILABLE
    details = [(b"grpc-status", code), (b"grpc-message", quote(refusal.text, " :/,()'", errors="replace").encode())]
    return stream.send_head([(b":status", b"200"), (b"content-type", content_type), *details], has_body=False)
