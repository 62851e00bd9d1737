"""Putting values in, signing anew and scrubbing, without a session."""

import contextlib
import gzip
import json
import random
import socket
import ssl
from urllib.parse import quote, unquote, urlsplit

import pytest
from botocore import auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from hypothesis import given
from mangling import mangled

from stopline.network.channel import Channel
from stopline.network.http.messages import Body, Refusal, WireRequest, WireResponse, body_of
from stopline.network.relay import aws, hello, issued_tokens, scrubbing
from stopline.network.relay.credentials import Insertion
from stopline.network.relay.echoes import Echoes
from stopline.state.known_secrets import KnownSecrets

VALUE = "a81Kf0/zQ7+pLm2Xw9="


@pytest.fixture
def secrets():
    return KnownSecrets(lambda: b"k" * 32)


def request(target, body=b"", **headers):
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    return WireRequest(b"POST", target.encode(), pairs, body_of(body))


def test_a_path_gets_only_a_webhooks_secret(secrets):
    hook = secrets.hide("CHAT", "https://hooks.slack.com/services/T1/B2/aB3aB3aB3aB3", "")
    assert Insertion(secrets, request(urlsplit(hook).path)).request.target == b"/services/T1/B2/aB3aB3aB3aB3"
    token = secrets.add("API_TOKEN", VALUE, "").placeholder
    assert Insertion(secrets, request(f"/notes/{token}?a=b+c&k={token}")).request.target.decode() == (
        f"/notes/{token}?a=b+c&k={quote(VALUE, '')}"
    )


def test_a_body_gets_one_only_in_the_client_fields_of_a_token_request(secrets):
    token = secrets.add("CLIENT_SECRET", VALUE, "").placeholder
    body = json.dumps({"client_secret": token, "state": token}).encode()
    revealed = Insertion(secrets, request("/oauth/token", body, content_type="application/json")).request
    assert json.loads(b"".join(revealed.body)) == {"client_secret": VALUE, "state": token}
    assert not Insertion(secrets, request("/gists", body, content_type="application/json", x_amz_meta_a=token)).used


def test_a_value_cannot_add_a_header(secrets):
    with pytest.raises(Refusal, match="line break"):
        Insertion(secrets, request("/", x_key=secrets.add("KEY", "abc\r\nHost: other", "").placeholder))


@pytest.mark.parametrize("signer", [auth.SigV4Auth, auth.S3SigV4Auth, auth.SigV4QueryAuth, auth.S3SigV4QueryAuth])
def test_a_request_is_signed_as_botocore_would_with_the_real_key(secrets, signer):
    def signed(key, timestamp=None):
        is_s3 = signer.__name__.startswith("S3")
        made = AWSRequest("GET", "https://a.test/a%20b/c?z=1&a=%2F", {"Host": "a.test", "X-Two": "a  b"})
        signing = signer(Credentials(*key), "s3" if is_s3 else "sqs", "eu-west-1")
        signing.add_auth(made)
        headers = [(name.encode(), value.encode()) for name, value in made.headers.items()]
        return WireRequest(b"GET", made.url.removeprefix("https://a.test").encode(), headers, body_of(b""))

    real = "AKIAQ7Q7Q7Q7Q7Q7Q7Q7", VALUE, "session/token+1234="
    shown = [secrets.add(f"KEY_{at}", value, "").placeholder for at, value in enumerate(real)]
    while aws.signature_of(sent := signed(shown)).time != aws.signature_of(wanted := signed(real)).time:
        pass
    anew, secret = aws.signed_anew(sent, Insertion(secrets, sent).request, aws.signature_of(sent), secrets)
    assert (anew[:3], secret.name) == (wanted[:3], "KEY_1")
    assert aws.signed_anew(wanted, wanted, aws.signature_of(wanted), secrets) is None  # A guess can't be tested.


def response(pieces, length=None, **headers):
    return WireResponse(200, request("/", **headers).headers, Body(pieces, length))


@pytest.fixture
def concealer(secrets):
    secrets.add("API_TOKEN", VALUE, "", ["a.test"])
    return Echoes(secrets).concealer("a.test", 443, is_text=False)


def test_each_spelling_of_a_value_gives_way_to_text_as_long(secrets, concealer):
    spellings = [VALUE, quote(VALUE, ""), VALUE.replace("/", "\\/")]
    scrubbed = [concealer.replace(each.encode()).decode() for each in spellings]
    assert [len(each) for each in scrubbed] == [len(each) for each in spellings]
    assert {unquote(each).rstrip("*") for each in scrubbed} == {secret.placeholder for secret in secrets}


def test_a_password_is_sought_only_where_it_has_been(secrets):
    shown, echoes = secrets.add("PASSWORD", "correct-horse", "").placeholder, Echoes(secrets)
    echoes.note("a.test", [shown], {})
    assert [bool(echoes.concealer(host, 443, is_text=True).pairs) for host in ("a.test", "b.test")] == [True, False]


@pytest.mark.parametrize("size", [100, 2 * scrubbing.MAX_REWRITTEN_BYTES])
def test_a_compressed_file_keeps_its_bytes_unless_it_holds_a_value(concealer, size):
    def scrubbed(content):
        pieces = [content[at : at + 9999] for at in range(0, len(content), 9999)]
        return scrubbing.scrubbed_body(response(pieces, len(content), content_encoding="gzip"), concealer)

    noise = random.Random(1).randbytes(size)
    assert b"".join(scrubbed(clean := gzip.compress(noise))) == clean
    passed = []
    with contextlib.suppress(ValueError):
        for piece in scrubbed(gzip.compress(noise) + gzip.compress(VALUE.encode())):
            passed.append(piece)
    content = b"".join(scrubbing._Inflater()(b"".join(passed)))
    assert content[:50] == noise[:50] and VALUE[:6].encode() not in content


def test_a_compression_bomb_passes_in_small_pieces(concealer):
    body = scrubbing.scrubbed_body(response([gzip.compress(bytes(30 << 20), 1)], content_encoding="gzip"), concealer)
    assert max(map(len, body)) < 1 << 20


@pytest.mark.parametrize(
    "text", ['{"a": 1, "refresh_token": "%s"}', "a=1&access_token=%s", "<SecretAccessKey>%s</SecretAccessKey>"]
)
def test_an_issued_token_is_replaced(text):
    issued = response([gzip.compress((text % "0123456789abcdef").encode())], content_encoding="gzip")
    assert (
        b"".join(issued_tokens.concealed(issued, lambda token: token[::-1]).body).decode() == text % "fedcba9876543210"
    )


def client_hello():
    context, outgoing = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ssl.MemoryBIO()
    context.set_alpn_protocols(["h2", "other"])
    with contextlib.suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), outgoing, server_hostname="API.example.test").do_handshake()
    return outgoing.read()


def peeked(sent):
    client, ours = socket.socketpair()
    with client, ours:
        client.sendall(sent)
        client.shutdown(socket.SHUT_WR)
        found = hello.peek(channel := Channel(ours))
        assert b"".join(iter(channel.recv, b"")) == sent
        return found


def test_a_hello_is_read_also_from_many_records():
    whole = client_hello()
    split = b"".join(whole[:3] + b"\0\1" + bytes([byte]) for byte in whole[5:])
    assert peeked(whole) == peeked(split) == hello.Hello("api.example.test", ["h2", "other"])


@given(mangled(client_hello()))
def test_a_mangled_hello_is_left_as_it_came(sent):
    peeked(sent)
