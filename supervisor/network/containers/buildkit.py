"""BuildKit, whose two connections turn to gRPC: the client's calls to it, and its calls back to the client."""

import functools
import re
from collections.abc import Callable
from http import HTTPStatus

from ...classify.containers import builds, cards, fields
from ...classify.containers.fields import MAX_BODY_BYTES, Malformed
from ...syntax import protobuf
from ..channel import Channel
from ..http import http2
from ..http.messages import Body, Passage, Refusal, WireRequest, WireResponse, body_of, header
from . import logins
from .exchange import Exchange
from .images import require_build
from .looking import look

_CONTROL, _CREDENTIALS = "/moby.buildkit.v1.Control/", b"/moby.filesync.v1.Auth/Credentials"
_GATEWAY = "/moby.buildkit.v1.frontend.LLBBridge/"
# The field that names one build. Its reference is random, so only its own client knows it.
_HISTORY = {f"{_CONTROL}ListenBuildHistory": 2, f"{_CONTROL}UpdateBuildHistory": 1}
_HOST, _SECRET = 1, 2  # in CredentialsRequest and CredentialsResponse


def build_control(exchange: Exchange) -> Passage:
    return look(exchange)._replace(on_switch=functools.partial(_serve, functools.partial(_admit, exchange)))


def build_session(exchange: Exchange) -> Passage:
    def serve_the_engine(client: Channel, engine: Channel) -> None:
        _serve(functools.partial(_call_back, exchange), engine, client)

    return look(exchange)._replace(on_switch=serve_the_engine)


def _serve(gate: Callable[[WireRequest], Passage], caller: Channel, callee: Channel) -> None:
    unused = [Channel(callee.socket.dup())]  # HTTP/2 closes what it has dialled.
    unused[0].unread(callee.recv() if callee.is_ready() else b"")

    def dial() -> Channel:
        if not unused:
            raise Refusal(HTTPStatus.BAD_GATEWAY, "stopline: the other end of this build has hung up")
        return unused.pop()

    def admit(request: WireRequest) -> Passage:
        try:
            return gate(request)
        except (ValueError, Malformed) as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"stopline: can't judge this call to BuildKit: {error}") from error

    http2.serve(caller, dial, admit)


def _admit(exchange: Exchange, request: WireRequest) -> Passage:
    method = request.target.decode()
    if re.fullmatch(fields.known()["buildkit"]["harmless"], method, re.VERBOSE):
        return Passage(request)
    if method == f"{_CONTROL}Solve":
        _begin(exchange, builds.of_solve(_message(request.body)))
    elif method.startswith(_GATEWAY):
        _go_on(exchange, header(request.headers, b"buildkit-controlapi-buildid").decode(), method)
    elif method not in _HISTORY:
        exchange.require(cards.unknown(method))
    elif not protobuf.text(protobuf.fields(_message(request.body)), _HISTORY[method]):
        exchange.require(cards.entering("the record of all builds"))
    return Passage(request)


def _begin(exchange: Exchange, wanted: builds.Build) -> None:
    """buildx gives up if its first call to the gateway takes long, so where it can, the card waits for the second."""
    if exchange.context.builds.setdefault(wanted.reference, wanted) is not wanted:
        raise Malformed("another build has its reference")
    if not wanted.is_led_by_client:
        _go_on(exchange, wanted.reference)


def _go_on(exchange: Exchange, reference: str, method: str = "") -> None:
    if reference not in exchange.context.builds:
        raise Malformed("it is for no build of this session")
    wanted = exchange.context.builds[reference]
    # To learn what BuildKit can do, buildx begins a build that makes nothing.
    if wanted and (method != f"{_GATEWAY}Return" or wanted.images or wanted.pushed or wanted.rights):
        require_build(exchange, wanted)
        exchange.context.builds[reference] = None


def _call_back(exchange: Exchange, request: WireRequest) -> Passage:
    """The client reads the build's files itself, inside the sandbox. Only its logins need us."""
    if request.target != _CREDENTIALS:
        return Passage(request)
    registry = exchange.names.registry_at(protobuf.text(protobuf.fields(_message(request.body)), _HOST))

    def with_the_value(response: WireResponse) -> WireResponse:
        if not response.body.peek(MAX_BODY_BYTES):
            return response
        message = _message(response.body)
        login = logins.revealed(exchange, {"password": protobuf.text(protobuf.fields(message), _SECRET)}, registry)
        exchange.require(*login.requests(exchange))
        login.record(exchange)
        content = protobuf.framed(message + protobuf.text_field(_SECRET, login.fields["password"]))
        return response._replace(body=Body(body_of(content), None, response.body.trailers))

    return Passage(request, with_the_value)


def _message(body: Body) -> bytes:
    if len(content := body.peek(MAX_BODY_BYTES)) > MAX_BODY_BYTES:
        raise Malformed(f"it is over the limit of {MAX_BODY_BYTES >> 20} MiB")
    return protobuf.unframed(content)
