"""A web API on the far machine that wants a token, and gives it back in every way that it can.

It answers under /api/, and all requests to a real service's name. Any credential with REAL in it is good.
"""

import base64
import gzip
import hashlib
import json
import os
import re
import subprocess
import time
import zlib
from urllib.parse import parse_qsl, urlsplit

JSON = {"Content-Type": "application/json"}
AWS_KEY = "AKIAREAL7QX81KF0ZQ7P", "REAL/a81Kf0zQ7pLm2Xw9+b72Jg1yR6qMn3Yv8c6"
ISSUED = "issued-REAL-7Qx81Kf0zQ7pLm2X"


def answer(web, body, note):
    url = urlsplit(web.path)
    login = web.headers["Authorization"] or web.headers["X-Api-Key"] or ""
    plain = base64.b64decode(login[6:]).decode() if login.startswith("Basic ") else login
    seen = {"method": web.command, "host": web.headers["Host"], "path": web.path, "login": plain}
    note("api", seen | {"body": body[:300].decode("latin-1"), "headers": dict(web.headers)})
    route, query = url.path.removeprefix("/api").split("/")[1], dict(parse_qsl(url.query))
    if route in ("private", "git") and "REAL" not in plain:
        return reply(web, b"log in\n", 401, {"WWW-Authenticate": 'Basic realm="far"'})
    match route:
        case "private" if os.path.isfile(path := "www" + url.path.removeprefix("/api").rstrip("/")):
            return reply(web, read(path))
        case "private" if os.path.isfile(f"{path}/index.html"):
            return reply(web, read(f"{path}/index.html"), headers={"Content-Type": "text/html"})
        case "bucket":
            return reply(web, b"" if body else b"an object", 200 if is_signed(web, body) else 403)
        case "git":
            return git(web, url, body)
        case "echo":
            return echo(web, f"<{login} {plain}>\n".encode(), query.get("how"))
        case "redirect":
            return reply(web, b"", 307, {"Location": query["to"]})
        case "token":
            return reply(web, json.dumps({"access_token": ISSUED}).encode(), headers=JSON)
        case "zeros":
            return zeros(web, int(query["megabytes"]))
        case "events":
            return chunks(web, events(), {"Content-Type": "text/event-stream"})
        case "socket":
            return websocket(web, login.encode())
    return reply(web, b"{}\n", headers=JSON)


def is_signed(web, body):
    """botocore repeats the signature, with the real key."""
    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    key_id, names, given = re.search(r"=(\w+)/.*SignedHeaders=(.*?),.*=(\w+)", web.headers["Authorization"]).groups()
    headers = {name: web.headers[name] for name in names.split(";")}
    request = AWSRequest(web.command, f"https://{web.headers['Host']}{web.path}", headers, body)
    request.context["timestamp"] = web.headers["X-Amz-Date"]
    signer = S3SigV4Auth(Credentials(*AWS_KEY), "s3", "us-east-1")
    wanted = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    return (key_id, given) == (AWS_KEY[0], wanted)


def read(path):
    with open(path, "rb") as file:
        return file.read()


def start(web, status, headers):
    web.send_response(status)
    for name, value in headers.items():
        web.send_header(name, value)
    web.end_headers()


def reply(web, body, status=200, headers=()):
    start(web, status, {"Content-Length": len(body), **dict(headers)})
    web.wfile.write(b"" if web.command == "HEAD" else body)


def chunks(web, pieces, headers):
    start(web, 200, {"Transfer-Encoding": "chunked", **headers})
    for piece in filter(None, pieces):
        web.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
    web.wfile.write(b"0\r\n\r\n")


def slowly(content):
    for byte in content:
        time.sleep(0.001)
        yield bytes([byte])


def echo(web, text, how):
    match how:
        case "gzip" | "br":
            reply(web, gzip.compress(text), headers={"Content-Encoding": how})
        case "pieces":
            chunks(web, slowly(text), {})
        case "binary-pieces":
            chunks(web, slowly(text), {"Content-Type": "application/octet-stream", "Content-Encoding": "utf-8"})
        case "deflated-pieces":
            chunks(web, slowly(zlib.compress(text)), {"Content-Encoding": "deflate"})
        case "header":
            reply(web, b"", headers={"X-Echo": text.decode().strip()})
        case "nonsense":
            web.wfile.write(text + b"\r\n\r\n")
        case "until-close":
            start(web, 200, {"Connection": "close"})
            web.wfile.write(text)
        case _:
            reply(web, text)


def zeros(web, megabytes):
    start(web, 200, {"Content-Length": megabytes << 20, "Content-Type": "application/octet-stream"})
    block = bytes(1 << 20)
    for _ in range(megabytes):
        web.wfile.write(block)


def events():
    """The second comes only once the client has had the first, and has said so."""
    yield b"data: first\n\n"
    while b"/api/got-it" not in read("log"):
        time.sleep(0.01)
    yield b"data: second\n\n"


def websocket(web, login):
    """It sends the login in two fragments, and then returns one message."""
    accept = hashlib.sha1(web.headers["Sec-WebSocket-Key"].encode() + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
    upgrade = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Accept": base64.b64encode(accept).decode(),
    }
    start(web, 101, upgrade)
    web.wfile.write(bytes([0x01, 12]) + login[:12] + bytes([0x80, len(login) - 12]) + login[12:])
    size, mask = web.rfile.read(2)[1] & 0x7F, web.rfile.read(4)
    web.wfile.write(bytes([0x81, size]) + bytes(byte ^ mask[at % 4] for at, byte in enumerate(web.rfile.read(size))))
    web.wfile.write(b"\x88\0")
    web.close_connection = True


def git(web, url, body):
    """The repositories in www/git."""
    variables = {
        "GIT_PROJECT_ROOT": f"{os.getcwd()}/www",
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "dev",
        "REQUEST_METHOD": web.command,
        "PATH_INFO": url.path.removeprefix("/api"),
        "QUERY_STRING": url.query,
        "CONTENT_TYPE": web.headers["Content-Type"] or "",
        "HTTP_CONTENT_ENCODING": web.headers["Content-Encoding"] or "",
        "GIT_PROTOCOL": web.headers["Git-Protocol"] or "",
    }
    done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True)
    head, _, content = done.stdout.partition(b"\r\n\r\n")
    reply(web, content, headers=[line.split(": ", 1) for line in head.decode().splitlines()])
