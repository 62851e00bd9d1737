"""The demo's API. It prints its port, and serves only those who send $SHOP_KEY."""

import os
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        is_known = self.headers["X-Api-Key"] == os.environ["SHOP_KEY"]
        self.send_response(HTTPStatus.OK if is_known else HTTPStatus.UNAUTHORIZED)
        self.end_headers()
        self.wfile.write(b"The shop got the real key: 3 open orders." if is_known else b"Wrong key.")

    def log_message(self, *_: object) -> None:
        """The terminal is the demo's."""


server = HTTPServer(("127.0.0.1", 0), Shop)
print(server.server_port, flush=True)
server.serve_forever()
