"""What a container that is to be created would have of this machine: folders, volumes, ports and other containers."""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...kernel.files import status_of
from . import fields
from .fields import Json, Malformed, texts, typed

_VOLUME_NAME = r"[a-zA-Z0-9][\w.-]*"
_JOINING = "container:"
MOUNTS = "mounts"  # what VolumesFrom shares


class Bind(NamedTuple):
    path: str  # real
    target: str  # in the container
    is_writable: bool
    type: int  # as in st_mode
    is_open: bool = False  # Nothing in it is covered: the person has allowed its keys, or it is on another machine.
    covers: tuple[tuple[str, str], ...] = ()  # each path that has a mount of its own, and what that is for

    def __str__(self) -> str:
        return f"{self.path} at {self.target}{'' if self.is_writable else ' (read-only)'}"


class Mounts(NamedTuple):
    binds: list[Bind]
    volumes: dict[str, Json]  # by name, with the labels that a new one gets
    targets: list[str]  # of both. A tmpfs is not there when files are copied out, so it hides nothing


def mounts_of(host: Json, note: Callable[[str], None]) -> Mounts:
    found = Mounts([], {}, [])
    for source, target, is_writable, labels in _each_mount(host, note):
        if "\0" in source:
            raise Malformed("a mount's path holds a null character")
        found.targets.append(_normal(target))
        if source.startswith("/") and labels is None:
            found.binds.append(Bind(os.path.realpath(source), _normal(target), is_writable, file_type(source)))
        elif re.fullmatch(_VOLUME_NAME, source, re.ASCII):
            found.volumes[source] = labels or {}
        elif source:
            raise Malformed(f"{source!r} is neither an absolute path nor the name of a volume")
    return found


def file_type(path: str) -> int:
    """Where there is nothing, the engine makes a folder."""
    return stat.S_IFMT(status.st_mode) if (status := status_of(path, follow=True)) else stat.S_IFDIR


def _each_mount(host: Json, note: Callable[[str], None]) -> Iterator[tuple[str, str, bool, Json | None]]:
    """Labels come only with what can't be a bind."""
    for text in texts(host.get("Binds"), "Binds"):
        source, target, options = _parts(text)
        if odd := [each for each in options if each not in fields.known()["bind_options"]]:
            note(fields.right("mount options", ",".join(odd)))
        yield source, target, "ro" not in options, None
    for mount in typed(host.get("Mounts"), list, "Mounts"):
        source, target = (typed(mount.get(name), str, name) for name in ("Source", "Target"))
        volume = typed(mount.get("VolumeOptions"), dict, "VolumeOptions")
        if mount.get("Type") == "volume":
            yield source, target, True, typed(volume.get("Labels"), dict, "Labels")
        elif mount.get("Type") == "bind" and source.startswith("/"):
            yield source, target, mount.get("ReadOnly") is not True, None
        elif mount.get("Type") in (None, "bind"):
            raise Malformed("a mount needs a type, and a bind an absolute path")


def _parts(bind: str) -> tuple[str, str, list[str]]:
    source, target, options, *rest = (*([] if ":" in bind else [""]), *bind.split(":"), "")
    if len(rest) > 1:
        raise Malformed(f"{bind!r} is not SOURCE:TARGET:OPTIONS")
    return source, target, options.split(",") if options else []


def _normal(target: str) -> str:
    return posixpath.normpath("/" + target.lstrip("/"))


def replace_binds(host: Json, sources: dict[str, tuple[str, bool]]) -> None:
    """`sources` has, by its target, the path that each bind is to have and whether it may be written."""
    for at, text in enumerate(host.get("Binds") or ()):
        source, target, options = _parts(text)
        if source.startswith("/"):
            path, is_writable = sources[_normal(target)]
            if ":" in path:
                raise Malformed(f"{source} leads to {path}, and only `--mount` takes a path with a colon")
            options = options if is_writable else ["ro", *(each for each in options if each not in ("ro", "rw"))]
            host["Binds"][at] = ":".join(filter(None, (path, target, ",".join(options))))
    for mount in host.get("Mounts") or ():
        if mount["Type"] == "bind":
            path, is_writable = sources[_normal(mount.get("Target") or "")]
            mount |= {"Source": path, "ReadOnly": not is_writable}


def replace_peers(host: Json, id_of: Callable[[str, str], str]) -> None:
    """For each container that it names, `id_of` gets the name and the words for what would be shared."""
    for name, shared in (("NetworkMode", "network"), ("PidMode", "processes"), ("IpcMode", "shared memory")):
        if (mode := typed(host.get(name), str, name)).startswith(_JOINING):
            host[name] = _JOINING + id_of(mode.removeprefix(_JOINING), shared)
    for name, shared in (("VolumesFrom", MOUNTS), ("Links", "variables")):
        for at, text in enumerate(texts(host.get(name), name)):
            peer, _, rest = text.lstrip("/").partition(":")
            rest = rest or (peer if name == "Links" else "")
            host[name][at] = ":".join(filter(None, (id_of(peer, shared), rest)))


def networks_of(body: Json) -> set[str]:
    endpoints = typed(body.get("NetworkingConfig"), dict, "NetworkingConfig").get("EndpointsConfig") or {}
    ids = [typed(each.get("NetworkID"), str, "NetworkID") for each in endpoints.values()]
    mode = typed(body["HostConfig"].get("NetworkMode"), str, "NetworkMode")
    return {*endpoints, *ids, "" if mode.startswith(_JOINING) else mode} - {"", "default", "bridge", "none"}


def restarts_by_itself(host: Json) -> bool:
    return fields.folded(host.get("RestartPolicy"), ["Name"], "RestartPolicy").get("Name") not in (None, "", "no")
