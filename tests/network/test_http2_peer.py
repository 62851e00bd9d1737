"""The headers that the relay writes on an HTTP/2 connection."""

import socket

import hpack
import pytest
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.settings import SettingCodes

from stopline.network.channel import Channel
from stopline.network.http.http2_peer import Http2Peer

START = [(b":method", b"GET"), (b":scheme", b"https"), (b":authority", b"example.test"), (b":path", b"/")]


@pytest.fixture
def link():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        peer, server = Http2Peer(Channel(ours), is_client=True), H2Connection(H2Configuration(client_side=False))
        server.initiate_connection()
        server.receive_data(theirs.recv(1 << 16))

        def send(*headers):
            peer.open([*START, *headers], has_body=False)
            return theirs.recv(1 << 16)

        yield peer, server, send


@pytest.mark.parametrize("size", [0, 126, 127, 128, 20_000])
def test_a_server_reads_what_was_sent_and_is_told_to_keep_none_of_it(link, size):
    _, server, send = link
    headers = server.receive_data(send((b"X-Long", b" " + b"v" * size)))[0].headers
    assert headers == [*START, (b"x-long", b"v" * size)]
    assert all(isinstance(each, hpack.NeverIndexedHeaderTuple) for each in headers)


def test_the_size_of_a_request_does_not_tell_whether_a_guess_is_right(link):
    *_, send = link
    send((b"x-key", b"a81Kf0zQ7pLm"))
    assert len(send((b"x-key", b"a81Kf0zQ7pLm"))) == len(send((b"x-key", b"ZZZZZZZZZZZZ")))


def test_a_server_that_shrinks_its_table_is_followed(link):
    peer, server, send = link
    server.update_settings({SettingCodes.HEADER_TABLE_SIZE: 0})
    peer.h2.receive_data(server.data_to_send())
    assert server.receive_data(send())[-2].headers == START
    assert server.decoder.header_table_size == 0
