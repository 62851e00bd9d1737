"""Volumes, networks and pruning. Each function is an `act` of containers.yaml."""

from typing import NoReturn

from ...classify.containers import cards, inspections
from ...classify.containers.fields import typed
from ..http.messages import Passage
from .containers import entered
from .creating import note_networks
from .engine import EngineReply, content_of, with_content
from .exchange import Exchange
from .holdings import name_of

_ONLY_UNNAMED = ("", "{}", '{"dangling":{"true":true}}', '{"dangling":["true"]}')


def create_volume(exchange: Exchange) -> NoReturn:
    """If there is one of that name, the engine only describes it."""
    response = exchange.perform(_labelled(exchange, "the volume").call.body)
    raise EngineReply(with_content(response, inspections.without_secrets(content_of(response), exchange.holdings.has)))


def create_network(exchange: Exchange) -> Passage:
    return _labelled(exchange, "the network").passage()


def _labelled(exchange: Exchange, kind: str) -> Exchange:
    body = exchange.call.body
    body["Labels"] = typed(body.get("Labels"), dict, "Labels") | exchange.holdings.label
    exchange.require(subject=f"{kind} {typed(body.get('Name'), str, 'Name')}".strip())
    return exchange


def remove_volume(exchange: Exchange) -> Passage:
    return exchange.about_own("volumes", lambda volume: cards.deleting(f"the volume {volume['Name']}")).passage()


def remove_network(exchange: Exchange) -> Passage:
    return exchange.about_own("networks", lambda network: cards.deleting(f"the network {network['Name']}")).passage()


def connect(exchange: Exchange) -> Passage:
    call = exchange.call
    container = exchange.engine.inspect("containers", typed(call.body.get("Container"), str, "Container"))
    call.body["Container"] = container["Id"]
    if call.path.endswith("/disconnect"):
        exchange.require(*([] if exchange.holdings.has(container) else [cards.stopping(name_of(container))]))
    else:
        by_id = typed(typed(call.body.get("EndpointConfig"), dict, "EndpointConfig").get("NetworkID"), str, "NetworkID")
        note_networks(exchange, filter(None, (call.subject, by_id)))
        entered(exchange.about(container["Id"]))
    return exchange.passage()


def prune(exchange: Exchange) -> Passage:
    kind, filters = exchange.call.path.split("/")[1], exchange.call.value("filters")
    is_only_unnamed = kind == "images" and filters.replace(" ", "") in _ONLY_UNNAMED
    what = f"the engine's unused {kind}" + f" that match {filters}" * (filters not in ("", "{}"))
    exchange.require(*([] if is_only_unnamed else [cards.deleting(what)]))
    return exchange.passage()
