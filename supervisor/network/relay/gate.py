"""Each request on an opened connection is judged, gets its secrets, and has its response scrubbed."""

import contextlib
import functools
import os
import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

from ...classify.classifier import Classifier
from ...classify.http import wire_requests
from ...classify.secret_uses import Site
from ...commands.http_requests import MAX_BODY_BYTES, HttpRequest
from ...policy import hosts
from ...policy.model import Asker, Request
from ...state.known_secrets import Secret
from ..channel import Channel, splice
from ..clients import Clients
from ..http.messages import Passage, Refusal, WireRequest, WireResponse, header, without
from ..proxy.address import parse_authority
from . import aws, issued_tokens, scrubbing
from .credentials import Insertion, is_for_a_token
from .echoes import Echoes
from .uses import Uses

_MAX_SHOWN_PATH = 200
_ORIGIN = re.compile(r"^\w+://[^/?]*")


class Route(NamedTuple):
    """Where a connection really leads."""

    names: Sequence[str]  # those that are known to lead to its address
    port: int
    is_local: bool
    verified_name: str = ""  # what the server's certificate was checked for; empty without TLS


class WebGate:
    def __init__(self, clients: Clients, classifier: Classifier, uses: Uses, echoes: Echoes) -> None:
        self._clients, self._classifier, self._uses, self._echoes = clients, classifier, uses, echoes

    def admit(self, sent: WireRequest, route: Route, asker: Asker, client: Channel) -> Passage:
        site, claimed = _site_of(route, header(sent.headers, b"host"))
        draft, signature = Insertion(self._uses.secrets, sent), aws.signature_of(sent)
        # Nothing may change in a signed request but what it is signed anew for.
        request = self._signed_anew(sent, draft, signature) if signature else _readable(draft.request)
        used = list(draft.used.values())
        if used and (claimed != site.host or not sent.target.startswith(b"/")):
            why = f"the request is addressed to {claimed or 'no one host'}, but its connection leads to {site}"
            raise Refusal(HTTPStatus.MISDIRECTED_REQUEST, f"stopline: {used[0].name} was not sent: {why}")
        method, path = sent.method.decode("latin-1"), sent.target.partition(b"?")[0][:_MAX_SHOWN_PATH].decode("latin-1")
        crossings = self._crossings(sent, {site.host, hosts.split_endpoint(claimed)[0]} - {""}, asker)
        what = f"{method} {path}" + "".join(f" ({each.reason})" for each in crossings[:1])
        if requests := [*self._uses.requests(used, site, what), *crossings]:
            # If the client has given up, it may try again, and a late yes would do the thing twice.
            if refusal := self._clients.refusal(requests, asker, lambda: not client.has_hung_up()):
                raise Refusal(HTTPStatus.FORBIDDEN, refusal)
            self._echoes.note(site.host, draft.used, draft.encodings)
        gives_tokens = used and (is_for_a_token(sent) or (signature and signature.service == "sts"))
        return Passage(
            request,
            functools.partial(self._scrubbed, site, _login_among(used) if gives_tokens else None),
            functools.partial(self._switched, site, header(sent.headers, b"upgrade").lower() == b"websocket"),
            lambda status: self._uses.record(used, site, asker, method=method, path=path, status=status),
        )

    def _crossings(self, sent: WireRequest, names: set[str], asker: Asker) -> list[Request]:
        def bodies() -> list[str]:
            start = sent.body.peek(MAX_BODY_BYTES)
            return [os.fsdecode(_inflated_start(start) if header(sent.headers, b"content-encoding") else start)]

        headers = {name.lower().decode("latin-1"): value.decode("latin-1") for name, value in sent.headers}
        path = _ORIGIN.sub("", sent.target.decode("latin-1"))
        for name in names:
            url = f"http://{hosts.endpoint(name, 80)}/{path.removeprefix('/')}"
            request = HttpRequest(sent.method.decode("latin-1"), url, bodies, (), headers)
            if found := wire_requests(self._classifier.commands, request, asker):
                return found
        return []

    def _signed_anew(self, sent: WireRequest, draft: Insertion, signature: aws.Signature) -> WireRequest:
        held = [secret for secret in self._uses.secrets if secret.is_held]
        if held and (signed := aws.signed_anew(sent, draft.request, signature, held)):
            draft.used[signed[1].placeholder] = signed[1]
            return signed[0]
        if draft.used:
            limit = f"{aws.MAX_HASHED_BYTES >> 20} MiB"
            why = f"it was not signed with a placeholder, or its body is over {limit} and it states no hash"
            raise Refusal(HTTPStatus.FORBIDDEN, f"stopline: can't sign this request anew: {why}")
        return sent

    def _scrubbed(self, site: Site, login: Secret | None, response: WireResponse) -> WireResponse:
        if login and response.status in (HTTPStatus.OK, HTTPStatus.CREATED):
            response = issued_tokens.concealed(response, functools.partial(self._placeholder_for_issued, site, login))
        for_text = concealer = self._echoes.concealer(site.host, site.port, is_text=True)
        # Alt-Svc would only send the client to QUIC, which is refused.
        headers = scrubbing.scrubbed_headers(without(response.headers, b"alt-svc"), for_text)
        encoding = scrubbing.encoding_of(response)
        is_part = encoding and response.status == HTTPStatus.PARTIAL_CONTENT
        is_readable = encoding in scrubbing.READABLE_ENCODINGS and not is_part
        if not (is_readable and scrubbing.is_text(response)):
            concealer = self._echoes.concealer(site.host, site.port, is_text=False)
        body = response.body
        if concealer.pairs and body.length != 0:
            if not is_readable:
                why = "it is compressed in a way that was not offered, so it can't be searched for secrets"
                raise Refusal(HTTPStatus.BAD_GATEWAY, f"stopline: withheld the response of {site.host}: {why}")
            body = scrubbing.scrubbed_body(response, concealer)
        return WireResponse(response.status, headers, body, for_text.replace(response.phrase))

    def _placeholder_for_issued(self, site: Site, login: Secret, token: str) -> str:
        placeholder = self._uses.secrets.add_issued(token, login).placeholder
        self._echoes.note(site.host, [placeholder], {})
        return placeholder

    def _switched(self, site: Site, is_websocket: bool, client: Channel, server: Channel) -> None:
        concealer = functools.partial(self._echoes.concealer, site.host, site.port, is_websocket)
        pass_replies = scrubbing.pass_websocket if is_websocket else scrubbing.pass_stream
        splice(client, server, functools.partial(pass_replies, concealer))


@functools.lru_cache(1024)
def _site_of(route: Route, host_header: bytes) -> tuple[Site, str]:
    """Also the host that the request claims to be for."""
    claimed, port = parse_authority(host_header.decode("latin-1"), route.port) or ("", 0)
    claimed = claimed if port == route.port or not claimed else hosts.endpoint(claimed, port)
    if route.verified_name:
        return Site("https", route.verified_name, route.port), claimed
    is_known = claimed in route.names or (route.is_local and hosts.is_loopback_name(claimed))
    return Site("http", claimed if is_known else route.names[0], route.port, not route.is_local), claimed


def _readable(request: WireRequest) -> WireRequest:
    """Without the offers that would make what follows unreadable here."""
    headers = []
    for name, value in request.headers:
        match name.lower():
            case b"accept-encoding" | b"grpc-accept-encoding":
                offers = [each for each in value.split(b",") if _coding_of(each) in scrubbing.READABLE_ENCODINGS]
                headers.append((name, b",".join(offers).strip() or b"identity"))
            case b"sec-websocket-extensions" | b"http2-settings":
                pass
            case b"upgrade" if value.lower().startswith((b"h2c", b"tls/")):
                pass
            case _:
                headers.append((name, value))
    return request._replace(headers=headers)


def _inflated_start(compressed: bytes) -> bytes:
    start = b""
    with contextlib.suppress(ValueError):
        for piece in scrubbing.inflated([compressed]):
            if len(start := start + piece) > MAX_BODY_BYTES:
                break
    return start or compressed


def _coding_of(offer: bytes) -> bytes:
    return offer.partition(b";")[0].strip().lower()


def _login_among(used: list[Secret]) -> Secret:
    """A client's id may be a placeholder too, but it is its secret that a token is issued for."""
    return min(used, key=lambda secret: secret.name.upper().endswith("_ID"))
