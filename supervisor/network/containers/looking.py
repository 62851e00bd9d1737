"""Looking, without other containers' secrets. Each function is an `act` of containers.yaml."""

import json
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any, NoReturn

from ...classify.containers import cards, inspections
from ..http.messages import Body, Passage, WireResponse
from .engine import EngineReply, content_of, with_content
from .exchange import Exchange


def look(exchange: Exchange) -> Passage:
    exchange.require()
    return exchange.passage()


def look_if_absent(exchange: Exchange) -> NoReturn:
    response = exchange.perform()
    if response.status < HTTPStatus.BAD_REQUEST:
        exchange.require(cards.unknown(str(exchange.call)))
    raise EngineReply(response)


def look_without_secrets(exchange: Exchange) -> Passage:
    return _changed(exchange, lambda told: inspections.without_secrets(told, exchange.holdings.has))


def list_containers(exchange: Exchange) -> Passage:
    return _changed(exchange, lambda told: [_of_a_container(exchange, each) for each in told])


def inspect(exchange: Exchange) -> Passage:
    return _changed(exchange, lambda told: _of_a_container(exchange, told))


def top(exchange: Exchange) -> Passage:
    container = exchange.engine.inspect("containers", exchange.call.subject)
    exchange = exchange.about(container["Id"])
    return (
        look(exchange)
        if exchange.holdings.has(container)
        else _changed(exchange, inspections.processes_without_secrets)
    )


def events(exchange: Exchange) -> Passage:
    def lines(body: Body) -> Iterator[bytes]:
        rest = b""
        for piece in body:
            *whole, rest = (rest + piece).split(b"\n")
            for line in filter(bytes.strip, whole):
                event = json.loads(line)
                is_own = exchange.holdings.has({"Id": (event.get("Actor") or {}).get("ID")})
                yield (line if is_own else json.dumps(inspections.event_without_secrets(event)).encode()) + b"\n"

    return _if_ok(exchange, lambda told: told._replace(body=Body(lines(told.body), None)))


def _of_a_container(exchange: Exchange, told: Any) -> Any:
    if not exchange.holdings.has(told):
        return inspections.without_secrets(told, lambda _: False)
    exchange.holdings.open_ports(told)
    return told


def _changed(exchange: Exchange, change: Callable[[Any], Any]) -> Passage:
    return _if_ok(exchange, lambda told: with_content(told, change(content_of(told))))


def _if_ok(exchange: Exchange, change: Callable[[WireResponse], WireResponse]) -> Passage:
    exchange.require()
    return exchange.passage(lambda told: change(told) if told.status == HTTPStatus.OK else told)
