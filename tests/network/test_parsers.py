"""Seeded fuzzing of all that parses what a session sends."""

import contextlib
import errno
import re
import socket
import struct
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st
from mangling import mangled

from stopline.kernel import sockets
from stopline.network.channel import Channel
from stopline.network.http.messages import Passage
from stopline.network.proxy import address, server
from stopline.network.proxy.connection import Conversation
from stopline.policy import hosts

FAMILIES = st.sampled_from([socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK])
PORTS = st.integers(1, 65535)


@given(FAMILIES, FAMILIES, st.binary(max_size=126))
def test_a_socket_address_parses_or_gives_the_kernels_errno(family, given_family, rest):
    try:
        parsed = sockets.parse_address(struct.pack("H", given_family) + rest, family)
    except OSError as error:
        assert error.errno in (errno.EINVAL, errno.EAFNOSUPPORT)
    else:
        assert family not in sockets.INTERNET or (
            hosts.parse_address(parsed[0]) and parsed[1] == int.from_bytes(rest[:2])
        )


@given(st.ip_addresses(), PORTS)
def test_a_packed_address_parses_back(ip, port):
    family = socket.AF_INET if ip.version == 4 else socket.AF_INET6
    parsed = sockets.parse_address(sockets.pack_address(family, str(ip), port), family)
    assert (hosts.parse_address(parsed[0]), parsed[1]) == (hosts.parse_address(str(ip)), port)


@given(st.text(min_size=1), st.text(), st.sampled_from(["p.test", "192.0.2.1", "2001:db8::1"]), PORTS)
def test_a_proxys_url_parses_back(user, password, host, port):
    url = f"socks5h://{quote(user, '')}:{quote(password, '')}@{hosts.endpoint(host, port)}/"
    assert address.parse(url) == ("socks5h", address.Proxy(host, port, (user.encode(), password.encode())))


@given(mangled(b"http://ann:p@ss@p.test:3128/", b"[::1]:8080", b"socks4://p.test"))
def test_any_text_is_a_proxy_or_none(url):
    found = address.parse(url.decode(errors="surrogateescape"))
    assert found is None or (hosts.canonical(found[1].host) == found[1].host and 0 < found[1].port < 65536)


def test_the_proxies_in_a_tools_settings():
    text = '[http]\n\tproxy = a:1\n# proxy = b:2\nhttps-proxy=c:3\nnoproxy=d\nproxy-user = e\n--proxy "f:4"\nproxy =\ng'
    assert address.named_in(text) == ["a:1", "c:3", "f:4"]


GET = b"GET http://%s/ HTTP/1.1\r\nHost: x\r\n\r\n"
POST = b"POST http://good.test/ HTTP/1.1\r\nHost: x\r\n"
OPENINGS = (
    GET % b"good.test" + GET % b"evil.test",
    POST + b"Content-Length: 2\r\n\r\nhi" + GET % b"evil.test",
    POST + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n" + GET % b"evil.test",
    b"CONNECT good.test:80 HTTP/1.0\r\n\r\nCONNECT evil.test:80 HTTP/1.0\r\n\r\n",
    b"\5\1\0\5\1\0\3\11good.test\0\x50",
    b"\5\1\2\1\1a\1b\5\1\0\3\11evil.test\0\x50",
    b"\4\1\0\x50\0\0\0\1me\0good.test\0",
    b"\4\1\0\x50\0\0\0\1me\0evil.test\0",
)


def sent_to_the_proxy(opening):
    """It turns every request down, and keeps what it was sent."""
    reply = {b"\4": bytes(8), b"\5": b"\5\0\5\1"}.get(opening[:1], b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
    ends = []

    def dial():
        ours, theirs = socket.socketpair()
        theirs.sendall(reply)
        ends.append(theirs)
        return Channel(ours)

    client, ours = socket.socketpair()
    with client, ours, contextlib.suppress(ValueError, EOFError):
        client.sendall(opening)
        client.shutdown(socket.SHUT_WR)
        refusal, admit = lambda host, _: None if host == "good.test" else "no", lambda *given: Passage(given[2])
        server.converse(Conversation(Channel(ours), address.Proxy("p.test", 1), dial, refusal, None, admit))
    sent = b""
    for end in ends:
        with end, contextlib.suppress(OSError):
            sent += end.recv(1 << 16)
    return sent


def test_the_fuzzers_samples_reach_the_proxy():
    assert [b"good.test" in sent_to_the_proxy(each) for each in OPENINGS] == [b"good" in each for each in OPENINGS]


@settings(max_examples=600)
@given(mangled(*OPENINGS))
def test_no_request_for_a_refused_host_reaches_the_proxy(opening):
    sent = sent_to_the_proxy(opening)
    assert not re.search(rb"(?m)(^|hi)[A-Z]+ (http://)?evil\.test\S* HTTP/1\.\d\r\n|[\0\t]evil\.test\0(P|$)", sent)
