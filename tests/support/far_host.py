"""The far machine's services. Each notes what reaches it in the file `log`, before it answers."""

import base64
import contextlib
import functools
import http.client
import http.server
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import dns.flags
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import far_api

FAR, PROXY = "198.51.100.2", "198.51.100.4"
LOGIN = b"ann:s3cret/pw"
# By the first label. Any other name under example.test has FAR, and the rest do not exist.
ADDRESSES = {
    "other": ["198.51.100.3"],
    "proxy": [PROXY],
    "six": ["2001:db8::2"],
    "both": [FAR, "2001:db8::2"],
    "lan": ["192.168.77.2"],
    "near": ["198.51.100.1"],
    "loop": ["127.0.0.1"],
    "many": [f"198.51.100.{last}" for last in range(2, 130)],
    "missing": [],
}


def note(service, what):
    with open("log", "a") as log:
        log.write(json.dumps([service, what]) + "\n")


def addresses_of(name):
    labels = name.lower().rstrip(".").split(".")
    is_known = labels[1:] in (["example", "test"], ["corp", "test"])
    return ADDRESSES.get(labels[0], [FAR]) if is_known else []


def dns_reply(wire, is_udp):
    query = dns.message.from_wire(wire)
    name, kind = query.question[0].name, query.question[0].rdtype
    note("dns", name.to_text(omit_final_dot=True))
    note("dns bytes", wire.hex())
    reply, addresses = dns.message.make_response(query, recursion_available=True), addresses_of(name.to_text())
    resolved = [each for each in addresses if kind == (dns.rdatatype.AAAA if ":" in each else dns.rdatatype.A)]
    if not addresses:
        reply.set_rcode(dns.rcode.NXDOMAIN)
    elif is_udp and len(resolved) > 20:
        reply.flags |= dns.flags.TC
    elif resolved:
        reply.answer.append(dns.rrset.from_text(name, 60, "IN", kind, *resolved))
    return reply.to_wire()


def dns_stream(client, _):
    stream = client.makefile("rb")
    while wire := stream.read(int.from_bytes(stream.read(2))):
        reply = dns_reply(wire, is_udp=False)
        client.sendall(len(reply).to_bytes(2) + reply)


def echo_datagram(content):
    note("udp", content.decode())
    return content


def echo_stream(client, _):
    note("tcp", "connected")
    copy(client, client)


def sink(client, _):
    buffer, total = bytearray(1 << 20), 0
    while count := client.recv_into(buffer):
        total += count
    client.sendall(b"%d" % total)


class Web(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def parse_request(self):
        if not super().parse_request():
            return False
        is_for_the_api = self.path.startswith("/api/") or (self.headers["Host"] or "").endswith(".com")
        if is_for_the_api:
            far_api.answer(self, read_body(self.rfile, self.headers), note)
        return not is_for_the_api

    def do_GET(self):
        note("web", self.headers["Host"] + self.path)
        if self.path.startswith("/knock/"):
            return self.say(knock(*self.path.split("/")[2:]).encode())
        return super().do_GET()

    def do_POST(self):
        self.say(read_body(self.rfile, self.headers))

    def say(self, body):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    def log_message(self, *_):
        pass


def knock(protocol, host, port):
    """Try a port of the near machine from here."""
    kind = socket.SOCK_DGRAM if protocol == "udp" else socket.SOCK_STREAM
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, kind) as probe:
        if probe.connect_ex((host, int(port))):
            return "closed"
        probe.send(b"from far")
        return "open"


def read_body(stream, headers):
    if headers["Transfer-Encoding"] != "chunked":
        return stream.read(int(headers["Content-Length"] or 0))
    body = b""
    while True:
        chunk = stream.read(int(stream.readline(), 16))
        stream.readline()
        if not chunk:
            return body
        body += chunk


def ssh(client, _):
    options = f"-oUsePAM=no -oStrictModes=no -oAuthorizedKeysFile={os.getcwd()}/authorized_keys"
    server = f"{shutil.which('sshd')} -i -f /dev/null -h {os.getcwd()}/host_key {options}"
    subprocess.run(f"unshare --map-user=1000 --map-group=1000 {server}".split(), stdin=client, stdout=client)


def proxy(client, _, login=None):
    """HTTP and SOCKS on one port."""
    stream = client.makefile("rb")
    serve = {4: socks_4, 5: socks_5}.get(stream.peek(1)[0], http_proxy)
    serve(client, stream, login)


def dial(host, port):
    note("proxy", f"{host}:{port}")
    return socket.create_connection(((addresses_of(host) or [host])[0], port))


def http_proxy(client, stream, login):
    while line := stream.readline():
        (method, target, _), headers = line.decode().split(), http.client.parse_headers(stream)
        body, url = read_body(stream, headers), urlsplit(target if "//" in target else f"//{target}")
        if login and headers["Proxy-Authorization"] != f"Basic {base64.b64encode(login).decode()}":
            client.sendall(b"HTTP/1.1 407 Log in\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
        elif url.hostname.startswith("missing."):
            client.sendall(b"HTTP/1.1 502 No such host\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            return tunnel(client, stream, dial(url.hostname, url.port), b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            with dial(url.hostname, url.port or 80) as origin:
                path = url._replace(scheme="", netloc="").geturl()
                head = f"{method} {path} HTTP/1.1\r\nHost: {headers['Host']}\r\nContent-Length: {len(body)}\r\n\r\n"
                origin.sendall(head.encode() + body)
                origin.shutdown(socket.SHUT_WR)
                copy(origin, client)
    return None


def socks_5(client, stream, login):
    def counted():
        return stream.read(stream.read(1)[0])

    stream.read(1)
    method = 2 if login else 0
    client.sendall(bytes([5, method if method in counted() else 255]))
    if login:
        is_right = stream.read(1) and counted() + b":" + counted() == login
        client.sendall(bytes([1, not is_right]))
        if not is_right:
            return
    kind = stream.read(4)[3]
    family, size = (socket.AF_INET, 4) if kind == 1 else (socket.AF_INET6, 16)
    host = counted().decode() if kind == 3 else socket.inet_ntop(family, stream.read(size))
    tunnel(client, stream, dial(host, int.from_bytes(stream.read(2))), b"\5\0\0\1" + bytes(6))


def socks_4(client, stream, login):
    def field():
        return b"".join(iter(lambda: stream.read(1) or b"\0", b"\0"))

    head, user = stream.read(8), field()
    if not login or user == login.partition(b":")[0]:
        host = field().decode() if head[4:7] == bytes(3) else socket.inet_ntoa(head[4:])
        tunnel(client, stream, dial(host, int.from_bytes(head[2:4])), b"\0\x5a" + bytes(6))


def tunnel(client, stream, origin, greeting):
    def send_on():
        while chunk := stream.read1():
            origin.sendall(chunk)
        origin.shutdown(socket.SHUT_WR)

    client.sendall(greeting)
    spawn(send_on)
    copy(origin, client)
    client.shutdown(socket.SHUT_RDWR)


def copy(source, target):
    while chunk := source.recv(1 << 18):
        target.sendall(chunk)


def spawn(serve, *arguments):
    def run():
        with contextlib.suppress(OSError, IndexError):
            serve(*arguments)

    threading.Thread(target=run, daemon=True).start()


def serve_tcp(port, serve, tls=None):
    def serve_one(client, peer):
        with tls.wrap_socket(client, server_side=True) if tls else client as secured:
            serve(secured, peer)

    def accept():
        while True:
            spawn(serve_one, *server.accept())

    server = socket.create_server(("::", port), family=socket.AF_INET6, backlog=4096, dualstack_ipv6=True)
    spawn(accept)


def serve_udp(port, reply_to):
    def answer(server):
        while True:
            content, peer = server.recvfrom(65536)
            server.sendto(reply_to(content), peer)

    for family, address in ((socket.AF_INET, FAR), (socket.AF_INET6, "2001:db8::2")):
        server = socket.socket(family, socket.SOCK_DGRAM)
        server.bind((address, port))
        spawn(answer, server)


def main():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("www/tls.crt", "tls.key")
    web = functools.partial(Web, server=None, directory="www")
    serve_udp(53, lambda wire: dns_reply(wire, is_udp=True))
    serve_udp(7, echo_datagram)
    for port, serve in {53: dns_stream, 7: echo_stream, 9: sink, 22: ssh, 80: web, 8080: web, 3128: proxy}.items():
        serve_tcp(port, serve)
    for port, serve in {443: web, 8443: web, 7443: echo_stream}.items():
        serve_tcp(port, serve, tls)
    serve_tcp(2222, ssh)
    serve_tcp(3129, functools.partial(proxy, login=LOGIN))
    serve_tcp(3130, proxy, tls)
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
