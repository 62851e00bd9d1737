"""The relay's side of an HTTP proxy. The host of each request is judged."""

import base64
import functools
import re
from http import HTTPStatus

from ...policy import hosts
from ...syntax.endpoint import USUAL_PORTS
from ..channel import Channel
from ..http import http1
from ..http.messages import MAX_HEAD_BYTES, Passage, Refusal, WireRequest, without
from .address import Proxy, parse_authority
from .connection import Conversation


def serve(talk: Conversation) -> None:
    def dial() -> Channel:
        try:
            return talk.dial()
        except OSError as error:
            proxy = hosts.endpoint(talk.proxy.host, talk.proxy.port)
            raise Refusal(HTTPStatus.BAD_GATEWAY, f"stopline: can't reach the proxy {proxy}: {error}") from error

    http1.serve(talk.client, dial, functools.partial(_admit, talk))


def _admit(talk: Conversation, request: WireRequest) -> Passage:
    """The proxy gets the one spelling of the host that was judged."""
    target = request.target.decode("ascii")
    if request.method == b"CONNECT":
        endpoint, scheme, path = parse_authority(target) if request.body.length == 0 else None, "", ""
    elif url := re.fullmatch(r"(?i)(https?|ftp)://([^/?#]*)([/?].*)?", target):
        scheme, path = url[1].lower(), "/" + (url[3] or "").removeprefix("/")
        endpoint = parse_authority(url[2], USUAL_PORTS[scheme])
    else:
        endpoint = None
    if not endpoint:
        why = "it must be a CONNECT to host:port with no body, or name a whole URL"
        raise Refusal(HTTPStatus.BAD_REQUEST, f"stopline: this is no request for a proxy: {why}")
    if refusal := talk.refusal(*endpoint):
        raise Refusal(HTTPStatus.FORBIDDEN, refusal)
    authority = hosts.endpoint(*endpoint).removesuffix(f":{USUAL_PORTS.get(scheme)}").encode()
    request = request._replace(headers=[(b"Host", authority), *without(request.headers, b"host")])
    if request.method == b"CONNECT":
        request = _logged_in(request._replace(target=authority), talk.proxy)
        again = functools.partial(_tunnel_again, talk, request)
        return Passage(request, on_switch=lambda _, server: talk.serve_tunnel(*endpoint, server, again))
    passage = talk.admit(*endpoint, request._replace(target=path.encode()))
    whole = b"%s://%s%s" % (scheme.encode(), authority, passage.request.target)
    return passage._replace(request=_logged_in(passage.request._replace(target=whole), talk.proxy))


def _logged_in(request: WireRequest, proxy: Proxy) -> WireRequest:
    if not proxy.login:
        return request
    login = b"Basic " + base64.b64encode(b":".join(proxy.login))
    others = without(request.headers, b"proxy-authorization")
    return request._replace(headers=[*others, (b"Proxy-Authorization", login)])


def _tunnel_again(talk: Conversation, request: WireRequest) -> Channel:
    upstream = talk.dial()
    upstream.sendall(http1.head_of(request))
    if not re.match(rb"HTTP/1\.\d 2\d\d", upstream.read_through(b"\r\n\r\n", MAX_HEAD_BYTES)):
        upstream.close()
        raise ConnectionRefusedError("the proxy refused the tunnel")
    return upstream
