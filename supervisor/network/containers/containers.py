"""Using, stopping and removing containers. Each public function but `entered` is an `act` of containers.yaml."""

import tempfile
from collections.abc import Iterator
from http import HTTPStatus
from typing import NoReturn

from ...classify.containers import cards, host_config
from ...classify.containers.fields import Json
from ...policy.model import Request
from ..http.messages import Body, Passage, WireResponse
from .engine import EngineReply
from .exchange import Exchange
from .holdings import name_of
from .mounted import binds_of, with_mounts_held


def entered(exchange: Exchange, *more: Request) -> Exchange:
    """The same exchange, by the container's id, once it may be entered."""
    container = exchange.engine.inspect("containers", exchange.call.subject)
    own = _to_use(exchange, container)
    exchange.require(*([cards.entering(name_of(container))] if own is None else own), *more, subject=name_of(container))
    return exchange.about(container["Id"])


def _to_use(exchange: Exchange, container: Json) -> list[Request] | None:
    """None for someone else's. What an earlier session was allowed besides the image has ended with it."""
    record = exchange.holdings.made.details("container", container["Id"])
    if record is None or record["session"] == exchange.holdings.session:
        return None if record is None else []
    binds = binds_of(record) if exchange.engine.is_local else []
    uncovered = [bind for bind in binds if bind.path not in dict(bind.covers)]
    mounts = [each for bind in uncovered for each in exchange.context.mounts.requests(bind)]
    return [*cards.special(record["image"], record["rights"]), *mounts]


def enter(exchange: Exchange) -> Passage:
    return entered(exchange).passage()


def attach(exchange: Exchange) -> Passage:
    """Podman makes a container's mounts as soon as a client attaches to it."""
    exchange = entered(exchange)
    if exchange.engine.is_podman:
        target = f"/v4.0.0/libpod/containers/{exchange.call.subject}/init"
        response = with_mounts_held(exchange, lambda: exchange.engine.call("POST", target))
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise EngineReply(response)
    return exchange.passage()


def use_exec(exchange: Exchange) -> Passage:
    entered(exchange.about(exchange.engine.inspect("exec", exchange.call.subject)["ContainerID"]))
    return exchange.passage()


def update(exchange: Exchange) -> Passage:
    id = exchange.engine.inspect("containers", exchange.call.subject)["Id"]
    if host_config.restarts_by_itself(exchange.call.body) and binds_of(exchange.holdings.made.details("container", id)):
        exchange.call.rights.append("restarts that mount its folders again unchecked")
    return enter(exchange.about(id))


def copy(exchange: Exchange) -> NoReturn:
    exchange = entered(exchange)
    call = exchange.call
    # The session can change no file while its mounts are held, so the archive must be complete before.
    with tempfile.TemporaryFile() as archive:
        archive.writelines(exchange.sent.body)
        archive.seek(0)
        body = archive if call.method == "PUT" else None
        response = with_mounts_held(exchange, lambda: exchange.engine.call(call.method, call.target, body))
    exchange.context.note_if_ended(call.subject)
    raise EngineReply(response)


def start(exchange: Exchange) -> NoReturn:
    _start(entered(exchange))


def restart(exchange: Exchange) -> NoReturn:
    container = exchange.engine.inspect("containers", exchange.call.subject)
    exchange, own = exchange.about(container["Id"]), _to_use(exchange, container)
    others = cards.stopping if container["State"]["Running"] else cards.entering
    exchange.require(*([others(name_of(container))] if own is None else own))
    if own is not None:  # Stopping may take long, and needs no mount held.
        exchange.engine.call("POST", exchange.call._replace(path="/containers/{}/stop").target)
    _start(exchange)


def _start(exchange: Exchange) -> NoReturn:
    response = with_mounts_held(exchange, exchange.perform)
    if response.status >= HTTPStatus.BAD_REQUEST:
        exchange.context.note_if_ended(exchange.call.subject)
    elif started := exchange.engine.find("containers", exchange.call.subject):
        exchange.holdings.open_ports(started)
    raise EngineReply(response)


def stop(exchange: Exchange) -> Passage:
    return _until_it_ends(exchange.about_own("containers", lambda container: cards.stopping(name_of(container))))


def remove(exchange: Exchange) -> Passage:
    return _until_it_ends(exchange.about_own("containers", lambda container: cards.deleting(name_of(container))))


def wait(exchange: Exchange) -> Passage:
    exchange.require()
    return _until_it_ends(exchange.about(exchange.engine.inspect("containers", exchange.call.subject)["Id"]))


def _until_it_ends(exchange: Exchange) -> Passage:
    """The client hears of the end only once what the container has left behind has been seen to."""

    def pieces(body: Body) -> Iterator[bytes]:
        content = b"".join(body)
        exchange.context.note_if_ended(exchange.call.subject)
        yield content

    def on_response(response: WireResponse) -> WireResponse:
        if response.body.length == 0:
            exchange.context.note_if_ended(exchange.call.subject)
            return response
        return response._replace(body=Body(pieces(response.body), None))

    return exchange.passage(on_response)
