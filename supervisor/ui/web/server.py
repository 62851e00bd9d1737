"""The HTTP side of the page: who may ask, and the live stream of cards.

The token travels in a header, never in a cookie: a browser would send a cookie to every port of this machine,
among them the dev server of a session.
"""

import contextlib
import hmac
import json
import os
import secrets
import select
import socketserver
import threading
import urllib.parse
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from ...approval.inbox import Waiting
from ...base.errors import StoplineError
from ...kernel.files import polling
from ...network.http.messages import Refusal
from . import api
from .cards import shown_card
from .wire import encoded

MAX_BODY_BYTES = 64 * 1024
_HEARTBEAT_MILLISECONDS = 2000

_STATIC = os.path.join(os.path.dirname(__file__), "static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Feed:
    """The waiting cards. Each reader has its own wake-up, so a stalled tab holds up no other."""

    def __init__(self) -> None:
        self.entries: list[Waiting] = []
        self._lock = threading.Lock()
        self._readers: set[int] = set()

    def publish(self, entries: list[Waiting]) -> None:
        with self._lock:
            self.entries = entries
            for reader in self._readers:
                os.eventfd_write(reader, 1)

    @contextlib.contextmanager
    def reader(self) -> Iterator[int]:
        wake = os.eventfd(1)
        with self._lock:
            self._readers.add(wake)
        try:
            yield wake
        finally:
            with self._lock:
                self._readers.remove(wake)
            os.close(wake)


class PageServer(socketserver.ThreadingTCPServer):
    """Bound when made, but it listens only after `server_activate`."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _PageRequest, bind_and_activate=False)
        try:
            self.server_bind()
        except OSError as error:
            self.server_close()
            raise StoplineError(f"can't listen on port {port}: {error.strerror}") from error
        self.port = self.server_address[1]
        self.token = secrets.token_urlsafe(32)
        self.feed = Feed()


class _PageRequest(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        try:
            self._check_sender()
            if self.command == "GET" and not path.startswith("/api/"):
                self._send_file(path.removeprefix("/") or "index.html")
                return
            self._check_token()
            if (self.command, path) == ("GET", "/api/cards"):
                self._stream_cards()
            else:
                self._send_json(HTTPStatus.OK, self._call(path.removeprefix("/api/"), query))
        except Refusal as refusal:
            self._send_json(refusal.status, {"error": str(refusal)})
        except (StoplineError, OSError) as error:
            self._send_json(HTTPStatus.CONFLICT, {"error": str(error)})

    do_POST = do_GET

    def _check_sender(self) -> None:
        """Host stops a name that was pointed at loopback; Origin stops another site, or another local port."""
        host, origin = self.headers["Host"], self.headers["Origin"]
        if host not in (f"127.0.0.1:{self.server.port}", f"localhost:{self.server.port}"):
            raise Refusal(HTTPStatus.FORBIDDEN, "this page answers only at its own loopback address")
        if origin != f"http://{host}" and (origin is not None or self.command == "POST"):
            raise Refusal(HTTPStatus.FORBIDDEN, "the request did not come from this page")

    def _check_token(self) -> None:
        given = self.headers.get("Authorization", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {self.server.token}".encode()):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "open the link that `stopline web` printed")

    def _call(self, name: str, query: str) -> Any:
        function = (api.ACTIONS if self.command == "POST" else api.QUERIES).get(name)
        if function is None:
            raise Refusal(HTTPStatus.NOT_FOUND, "no such call")
        try:
            arguments = self._body() if self.command == "POST" else dict(urllib.parse.parse_qsl(query))
            api.check_arguments(function, arguments)
        except (ValueError, TypeError, RecursionError) as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"bad request: {error}") from error
        return function(**arguments)

    def _body(self) -> Any:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY_BYTES:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a request may have {MAX_BODY_BYTES} bytes")
        return json.loads(self.rfile.read(length))

    def _stream_cards(self) -> None:
        """One line of JSON for each change, and an empty one as a sign of life, until the browser hangs up."""
        self._start(HTTPStatus.OK, "application/x-ndjson")
        with self.server.feed.reader() as wake, contextlib.suppress(OSError):
            waiter = polling({wake: select.POLLIN, self.connection: select.POLLIN})
            while (ready := waiter.poll(_HEARTBEAT_MILLISECONDS)) in ([], [(wake, select.POLLIN)]):
                if ready:
                    os.eventfd_read(wake)
                    self.wfile.write(encoded(list(map(shown_card, self.server.feed.entries))))
                self.wfile.write(b"\n")

    def _send_file(self, name: str) -> None:
        if name not in os.listdir(_STATIC):
            raise Refusal(HTTPStatus.NOT_FOUND, "no such page")
        with open(os.path.join(_STATIC, name), "rb") as file:
            self._start(HTTPStatus.OK, _TYPES[os.path.splitext(name)[1]])
            self.wfile.write(file.read())

    def _send_json(self, status: HTTPStatus, value: Any) -> None:
        self._start(status, "application/json")
        self.wfile.write(encoded(value))

    def _start(self, status: HTTPStatus, content_type: str) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": f"{content_type}; charset=utf-8"}.items():
            self.send_header(name, value)
        self.end_headers()
