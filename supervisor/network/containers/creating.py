"""Creating a container: one card for all that it would have, and then a request with its mounts and ports made safe."""

import os
from collections.abc import Iterable
from http import HTTPStatus
from typing import NoReturn

from ...classify.containers import cards, fields, host_config, ports
from ...classify.containers.fields import Json, Malformed, texts, typed
from ...classify.containers.host_config import Bind
from ...classify.containers.mounts import HIDDEN, PINNED
from ...policy.model import COPY_ANSWERS, Kind, Request
from .engine import EngineReply, content_of
from .exchange import Exchange
from .holdings import name_of
from .mounted import covers_of, stand_in


def create(exchange: Exchange) -> NoReturn:
    body, rights, engine = exchange.call.body, exchange.call.rights, exchange.engine
    host = body["HostConfig"] = typed(body.get("HostConfig"), dict, "HostConfig")
    if not (image := exchange.names.short(typed(body.get("Image"), str, "Image"))):
        raise Malformed("it names no image")
    mounts = host_config.mounts_of(host, rights.append)
    new_volumes = {name: labels for name, labels in mounts.volumes.items() if not _is_there(exchange, name)}
    host_config.replace_peers(host, lambda name, shared: _id_of_peer(exchange, name, shared))
    note_networks(exchange, host_config.networks_of(body))
    published = ports.published(host, _all_ports(exchange), exchange.context.view.policy.hosts, engine.is_local)
    if not engine.is_local:
        rights += [f"{bind.path} of the engine's machine" for bind in mounts.binds]
    by_bind = [exchange.context.mounts.requests(bind) if engine.is_local else [] for bind in mounts.binds]

    project = typed(typed(body.get("Labels"), dict, "Labels").get("com.docker.compose.project"), str, "a label")
    reason = cards.of_a_container(image, mounts.binds, [*mounts.volumes], published.words)
    asked = [exchange.image_use(image, reason, project), *published.requests]
    exchange.require(*asked, *(each for requests in by_bind for each in requests), subject=image)

    binds = [_as_allowed(exchange, *each) for each in zip(mounts.binds, by_bind, strict=True)]
    binds = [bind._replace(covers=tuple(covers_of(exchange.context, bind, mounts.targets).items())) for bind in binds]
    _mount(exchange, host, binds)
    host |= {"PortBindings": published.bindings, "PublishAllPorts": False}
    if binds and engine.is_local:
        host.pop("RestartPolicy", None)  # The engine would mount them again, with nobody to check.
        host["CapDrop"] = [*texts(host.get("CapDrop"), "CapDrop"), "MKNOD"]  # or a disk could turn up in a mount
    if engine.is_podman:  # It fills in a bare name from its own environment.
        body["Env"] = [each for each in texts(body.get("Env"), "Env") if "=" in each]
    for name, labels in () if rights else new_volumes.items():  # With special rights, it may want options for them.
        content_of(engine.call("POST", "/volumes/create", {"Name": name, "Labels": labels | exchange.holdings.label}))
    response = exchange.perform(body)
    if response.status == HTTPStatus.CREATED:
        _note(exchange, content_of(response)["Id"], image, binds, mounts)
    raise EngineReply(response)


def note_networks(exchange: Exchange, names: Iterable[str]) -> None:
    """The machine's own network has an id as well as its name, and Podman has modes such as `ns:PATH`."""
    for name in sorted(names):
        network = None if name == "host" or ":" in name else exchange.engine.find("networks", name) or {}
        if network is None or network.get("Driver", "bridge") not in fields.known()["network_drivers"]:
            exchange.call.rights.append(fields.right("the network", (network or {}).get("Name", name)))


def _is_there(exchange: Exchange, name: str) -> bool:
    volume = exchange.engine.find("volumes", name)
    if volume and (volume["Driver"] != "local" or volume.get("Options")):
        exchange.call.rights.append(fields.right("a volume that may be a bind in disguise", name))
    elif volume and not exchange.holdings.has(volume):
        exchange.call.rights.append(fields.right("a volume that this project did not make", name))
    return bool(volume)


def _id_of_peer(exchange: Exchange, name: str, shared: str) -> str:
    peer = exchange.engine.inspect("containers", name)
    record = exchange.holdings.made.details("container", peer["Id"])
    # Mounts that are taken over would not be checked as the container starts.
    if record is None or record["rights"] or (shared == host_config.MOUNTS and record["binds"]):
        exchange.call.rights.append(f"the {shared} of {name_of(peer)}")
    return str(peer["Id"])


def _all_ports(exchange: Exchange) -> list[str]:
    """The engine would publish them to every network."""
    body = exchange.call.body
    if body["HostConfig"].get("PublishAllPorts") is not True:
        return []
    settings = exchange.engine.inspect("images", body["Image"]).get("Config") or {}
    return [*typed(body.get("ExposedPorts"), dict, "ExposedPorts"), *(settings.get("ExposedPorts") or ())]


def _as_allowed(exchange: Exchange, bind: Bind, requests: list[Request]) -> Bind:
    if not requests:
        return bind._replace(is_open=True)
    if requests[0].kind is not Kind.KEY or requests[0].action != "read":
        return bind
    grant = exchange.context.view.peek(requests[0], exchange.asker).grant
    is_real = grant is not None and grant.answer not in COPY_ANSWERS
    return bind._replace(is_open=is_real, is_writable=False)


def _mount(exchange: Exchange, host: Json, binds: list[Bind]) -> None:
    sources, added = {}, []
    for bind in binds:
        sources[bind.target] = bind.path, bind.is_writable
        for path, how in bind.covers:
            source = stand_in(exchange.context, path) if how == HIDDEN else path
            if path == bind.path:
                sources[bind.target] = source, False
            else:
                target = os.path.join(bind.target, os.path.relpath(path, bind.path))
                added.append({"Type": "bind", "Source": source, "Target": target, "ReadOnly": how != PINNED})
    host_config.replace_binds(host, sources)
    host["Mounts"] = [*(host.get("Mounts") or ()), *added]


def _note(exchange: Exchange, id: str, image: str, binds: list[Bind], mounts: host_config.Mounts) -> None:
    made, session = exchange.holdings.made, exchange.holdings.session
    made.note(
        "container", id, session=session, image=image, rights=exchange.call.rights, binds=binds, targets=mounts.targets
    )
    is_borrowing = exchange.call.body["HostConfig"].get("VolumesFrom")
    for mount in [] if is_borrowing else exchange.engine.inspect("containers", id).get("Mounts") or ():
        if mount.get("Name") and mount["Name"] not in mounts.volumes:
            made.note("volume", mount["Name"])
    exchange.context.clients.approvals.record(
        {"event": "container", "action": "create", "target": f"{id[:12]} of {image}", "program": exchange.asker.program}
    )
