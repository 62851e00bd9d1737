"""The relay's side of an HTTP proxy. Each request is judged, and then written afresh, so that none can hide another."""

import base64
import re
import socket
from http import HTTPStatus

import h11

from ...policy import hosts
from ...syntax.endpoint import USUAL_PORTS
from .address import Proxy, parse_authority
from .connection import CHUNK_BYTES, Conversation, read_through

MAX_HEAD_BYTES = 64 << 10


def serve(talk: Conversation) -> None:
    unread: bytes | None = b""
    try:
        while unread is not None:
            unread = _serve_request(talk, unread)
    except (h11.RemoteProtocolError, ValueError) as error:
        _answer(talk, HTTPStatus.BAD_REQUEST, f"stopline: this is no request for a proxy: {error}")


def _serve_request(talk: Conversation, unread: bytes) -> bytes | None:
    """What the client has sent beyond this request, or None if the conversation is over."""
    reader = h11.Connection(h11.SERVER, MAX_HEAD_BYTES)
    if unread:
        reader.receive_data(unread)
    request = _next_event(reader, talk.client)
    if not isinstance(request, h11.Request):
        talk.finish()
        return None
    host, port, head = rewritten(request, talk.proxy)
    if refusal := talk.refusal(host, port):
        _answer(talk, HTTPStatus.FORBIDDEN, refusal)
        return None
    is_tunnel = request.method == b"CONNECT"
    upstream = None if is_tunnel else talk.upstream
    if upstream is None:
        try:
            upstream = talk.dial()
        except OSError as error:
            proxy = hosts.endpoint(talk.proxy.host, talk.proxy.port)
            _answer(talk, HTTPStatus.BAD_GATEWAY, f"stopline: can't reach the proxy {proxy}: {error}")
            return None
        if not is_tunnel:
            talk.pass_replies(upstream)
    upstream.sendall(head)
    _pass_body(reader, talk.client, upstream, _is_chunked(request))
    if is_tunnel:
        reply = read_through(upstream, b"\r\n\r\n", MAX_HEAD_BYTES)
        talk.client.sendall(reply)
        if re.match(rb"HTTP/1\.\d 2\d\d", reply):
            talk.splice(upstream, reader.trailing_data[0])
            return None
        talk.pass_replies(upstream)  # There is no tunnel, so what the client sends next is a request again.
    return reader.trailing_data[0]


def rewritten(request: h11.Request, proxy: Proxy) -> tuple[str, int, bytes]:
    """The host and port that a request is for, and its head as the proxy gets it."""
    target, headers = request.target.decode("ascii"), dict(request.headers)
    if request.method == b"CONNECT":
        place = parse_authority(target)
        if not place or _is_chunked(request) or int(headers.get(b"content-length", 0)):
            raise ValueError("CONNECT takes host:port, and no body")
        target = authority = hosts.endpoint(*place)
    else:
        url = re.fullmatch(r"(?i)(https?|ftp)://([^/?#]*)([/?].*)?", target)
        if not url or not (place := parse_authority(url[2], USUAL_PORTS[url[1].lower()])):
            raise ValueError("it names no host")
        authority = hosts.endpoint(*place).removesuffix(f":{USUAL_PORTS[url[1].lower()]}")
        target = f"{url[1].lower()}://{authority}/{(url[3] or '').removeprefix('/')}"
    own = {b"Host": authority.encode()}
    if proxy.login:
        own[b"Proxy-Authorization"] = b"Basic " + base64.b64encode(b":".join(proxy.login))
    dropped = {name.lower() for name in own} | ({b"content-length"} if _is_chunked(request) else set())
    kept = [(name, value) for name, value in request.headers.raw_items() if name.lower() not in dropped]
    lines = [b"%s %s HTTP/%s" % (request.method, target.encode(), request.http_version)]
    return *place, b"\r\n".join([*lines, *(b"%s: %s" % header for header in (*own.items(), *kept)), b"", b""])


def _is_chunked(request: h11.Request) -> bool:
    """h11 admits no other transfer encoding."""
    is_chunked = any(name == b"transfer-encoding" for name, _ in request.headers)
    if is_chunked and request.http_version != b"1.1":
        raise ValueError("only HTTP/1.1 has chunks")
    return is_chunked


def _next_event(reader: h11.Connection, client: socket.socket) -> object:
    while (event := reader.next_event()) is h11.NEED_DATA:
        reader.receive_data(client.recv(CHUNK_BYTES))
    return event


def _pass_body(reader: h11.Connection, client: socket.socket, upstream: socket.socket, is_chunked: bool) -> None:
    while isinstance(event := _next_event(reader, client), h11.Data):
        if event.data:
            upstream.sendall(b"%x\r\n%s\r\n" % (len(event.data), event.data) if is_chunked else event.data)
    if is_chunked:
        upstream.sendall(b"0\r\n\r\n")


def _answer(talk: Conversation, status: HTTPStatus, text: str) -> None:
    talk.hang_up()
    body = text.encode(errors="replace") + b"\n"
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: text/plain; charset=utf-8\r\n"
    talk.client.sendall(f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body)
