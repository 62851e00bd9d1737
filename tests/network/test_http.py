"""HTTP/1 between a client and a server, with bad input from both."""

import contextlib
import socket
import threading
from http import HTTPStatus

import h11
import pytest
from hypothesis import given
from mangling import mangled

from stopline.network.channel import Channel
from stopline.network.http import http1
from stopline.network.http.messages import Passage, Refusal

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
POST, DELETE = b"POST / HTTP/1.1\r\nHost: a\r\n", b"DELETE / HTTP/1.1\r\nHost: a\r\n\r\n"
GET = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
SMUGGLING = (
    POST + b"Content-Length: 5\r\n" + CHUNKED + b"\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(DELETE), DELETE),
    POST + b"Content-Length: %d\r\n%s\r\n0\r\n\r\n%s" % (5 + len(DELETE), CHUNKED, DELETE),
    POST + b"Content-Length: 0\r\nContent-Length: %d\r\n\r\n%s" % (len(DELETE), DELETE),
    POST + b"Transfer-Encoding : chunked\r\n\r\n0\r\n\r\n" + DELETE,
    POST + b"Transfer-Encoding: identity, chunked\r\n\r\n0\r\n\r\n" + DELETE,
    POST + b"X: a\r\n Content-Length: 9\r\n\r\n" + DELETE + GET,
    POST + CHUNKED + b"\r\n1;x\nab\r\n0\r\n\r\n" + DELETE,
    POST + b"Host: b\r\nUpgrade: x\r\n\r\n" + DELETE,
    POST + b"Upgrade: x\r\n\r\n" + DELETE,
)


def no_deletes(request):
    if request.method == b"DELETE":
        raise Refusal(HTTPStatus.FORBIDDEN, "stopline: no")
    return Passage(request)


@contextlib.contextmanager
def relayed(serve, gate=no_deletes):
    """The client's socket. `serve` gets that of each server."""
    threads = []

    def start(run, connection):
        def quietly():
            with connection, contextlib.suppress(OSError, EOFError, ValueError, h11.ProtocolError):
                run(connection)

        threads.append(threading.Thread(target=quietly, daemon=True))
        threads[-1].start()

    def dial():
        ours, theirs = socket.socketpair()
        start(serve, theirs)
        return Channel(ours)

    client, ours = socket.socketpair()
    start(lambda connection: http1.serve(Channel(connection), dial, gate), ours)
    with client:
        client.settimeout(10)
        yield client
    for thread in threads:
        thread.join(10)
        assert not thread.is_alive()


def talk(sent, gate=no_deletes):
    """What the client gets, and the requests that the server sees."""
    seen = []

    def serve(server):
        parser = h11.Connection(h11.SERVER)
        while not isinstance(event := parser.next_event(), h11.ConnectionClosed):
            if event is h11.NEED_DATA:
                parser.receive_data(server.recv(1 << 16))
            elif isinstance(event, h11.Request):
                seen.append(event)
            elif isinstance(event, h11.EndOfMessage):
                server.sendall(OK)
                rest, parser = parser.trailing_data[0], h11.Connection(h11.SERVER)
                rest and parser.receive_data(rest)

    with relayed(serve, gate) as client:
        with contextlib.suppress(BrokenPipeError):
            client.sendall(sent)
            client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read(), seen


def assert_nothing_is_smuggled(sent):
    for request in talk(sent)[1]:
        names = [name for name, _ in request.headers]
        assert request.method != b"DELETE" and names.count(b"content-length") + names.count(b"transfer-encoding") < 2


@pytest.mark.parametrize("sent", SMUGGLING)
def test_no_request_hides_in_another(sent):
    assert_nothing_is_smuggled(sent)


@given(mangled(*SMUGGLING))
def test_nor_in_a_mangled_one(sent):
    assert_nothing_is_smuggled(sent)


def test_a_pipeline_goes_on_in_order_after_a_refusal():
    got, seen = talk(GET + DELETE.replace(b"\r\n\r\n", b"\r\nContent-Length: 3\r\n\r\nabc") + GET)
    assert ([part[:3] for part in got.split(b"HTTP/1.1 ")[1:]], len(seen)) == ([b"200", b"403", b"200"], 2)


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        (POST + b"X: " + b"x" * 70_000 + b"\r\n\r\n", b"431 .*limit of 64 KiB"),
        (POST + b"X: " + b"x" * 700_000, b"431 .*limit of 64 KiB"),
        (POST + b"Content-Length: -1\r\n\r\n", b"400 .*Content-Length"),
        (POST + CHUNKED + b"\r\nzz\r\n", b"400 .*chunks are malformed"),
    ],
    ids=["long head", "endless head", "length", "chunk"],
)
def test_bad_input_is_named(sent, words):
    status, why = words.split(b" .*")
    got, _ = talk(sent)
    assert got.startswith(b"HTTP/1.1 " + status) and why in got


def test_a_server_that_has_closed_an_idle_connection_is_dialled_again():
    closed = threading.Semaphore(0)

    def serve(server):
        server.recv(999)
        server.sendall(OK)
        server.close()
        closed.release()

    with relayed(serve) as client:
        for _ in range(2):
            client.sendall(GET)
            assert client.makefile("rb").read(len(OK)) == OK and closed.acquire(timeout=10)


def test_a_body_that_is_cut_short_does_not_look_whole():
    with relayed(lambda server: server.recv(999) and server.sendall(OK[:17] + CHUNKED + b"\r\n2\r\nok\r\n")) as client:
        client.sendall(GET)
        assert client.makefile("rb").read().endswith(b"2\r\nok\r\n")


def test_a_client_that_hangs_up_cancels_its_request():
    got, statuses = [], []

    def serve(server):
        got.extend([server.recv(999), server.recv(999), statuses.copy()])

    with relayed(serve, lambda request: Passage(request, on_end=statuses.append)) as client:
        client.sendall(GET)
    assert (got, statuses) == ([GET, b"", [None]], [None])


def test_nothing_leaves_if_the_gate_fails():
    def gate(request):
        raise OSError

    assert talk(GET, gate) == (b"", [])


@pytest.mark.parametrize("peeks", [False, True])
def test_a_client_that_expects_to_be_told_to_continue_is_told(peeks):
    def serve(server):
        stream = server.makefile("rb")
        while stream.readline().strip():
            pass
        server.sendall(b"" if peeks else b"HTTP/1.1 100 Continue\r\n\r\n")
        server.sendall(OK[:-2] + stream.read(2))

    with relayed(serve, lambda request: (peeks and request.body.peek(9), Passage(request))[1]) as client:
        client.sendall(POST + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        assert client.recv(999).startswith(b"HTTP/1.1 100 ")
        client.sendall(b"hi")
        assert client.makefile("rb").read(len(OK)).endswith(b"hi")
