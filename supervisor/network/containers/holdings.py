"""Which of an engine's containers, volumes, networks and images are the project's own."""

import socket
from collections.abc import Iterable

from ...audit.sessions import SessionInfo
from ...classify.containers.fields import Json
from ...kernel import files, sockets
from ...kernel.libc import AT_FDCWD
from ...policy import hosts
from ...policy.matrix import is_unattended
from ...state.live_policy import LivePolicy
from ...state.made_containers import MadeContainers
from ...state.shared_memory import Mark
from .engine import ContainerEngine

PROJECT_LABEL = "stopline.project"
_SOCKET_TYPES = {"tcp": socket.SOCK_STREAM, "udp": socket.SOCK_DGRAM}


def name_of(container: Json) -> str:
    return f"the container {container['Name'].lstrip('/')} ({container['Id'][:12]})"


class Holdings:
    def __init__(self, view: LivePolicy, session: SessionInfo, engine: ContainerEngine) -> None:
        self._view, self.session, self._engine = view, session.id, engine
        autonomy = view.policy.autonomy
        # A session that nobody watches takes over nothing of earlier ones, as it takes over no grant.
        project = autonomy.project if autonomy.project and not is_unattended(autonomy) else session.id
        self.made = MadeContainers(project, engine.address)
        self.label = {PROJECT_LABEL: self.made.project_label}

    def has(self, told: Json) -> bool:
        """For a container, an exec, a volume or a network, as the engine describes it."""
        if "Driver" in told and "Image" not in told:
            is_labelled = (told.get("Labels") or {}).get(PROJECT_LABEL) == self.made.project_label
            return is_labelled or ("Mountpoint" in told and self.made.has("volume", told["Name"]))
        id = told.get("ContainerID") or told.get("Id")
        return isinstance(id, str) and self.made.has("container", id)

    def running(self) -> list[Json]:
        return [each for each in self._engine.get("/containers/json") if self.has(each)]

    def claim_image(self, name: str) -> bool:
        """Before an image gets this name. False if someone else's has it."""
        if not self.made.has("image", name) and not self._engine.find("images", name):
            self.made.note("image", name)
        return self.made.has("image", name)

    def has_image(self, image: Json) -> bool:
        return all(self.made.has("image", name) for name in self._names_of(image))

    def open_ports(self, container: Json) -> None:
        """The sockets that listen for a container of ours count as the session's, for as long as they last."""
        for kind, address, port in _published(container) if self._engine.is_local and self.has(container) else ():
            reached = hosts.parse_address(address or "0.0.0.0")
            if reached and port and kind in _SOCKET_TYPES:
                inode = sockets.receiver_inode(_SOCKET_TYPES[kind], hosts.reached_by(reached).packed, port)
                self._view.shared.marks.set(Mark.SOCKET, inode or -1)

    def note_data_folder(self, path: str, is_so: bool) -> None:
        if name := _identity(path):
            self.made.note("folder", name) if is_so else self.made.forget("folder", name)

    def is_data_folder(self, path: str) -> bool:
        """It was empty when a container first got it, and no key has been seen in it since."""
        return self.made.has("folder", _identity(path))

    def forget_what_is_gone(self) -> None:
        get = self._engine.get
        self.made.keep_only("container", lambda: [each["Id"] for each in get("/containers/json?all=1")])
        self.made.keep_only("volume", lambda: [each["Name"] for each in get("/volumes")["Volumes"] or ()])
        self.made.keep_only("image", lambda: [name for each in get("/images/json") for name in self._names_of(each)])

    def _names_of(self, image: Json) -> list[str]:
        return [self._engine.names.short(name) for name in image.get("RepoTags") or ()]


def _identity(path: str) -> str:
    try:
        return str(files.identity(AT_FDCWD, path))
    except OSError:
        return ""


def _published(container: Json) -> Iterable[tuple[str, str, int]]:
    """A list and an inspection tell of ports in different ways."""
    for each in container.get("Ports") or ():
        yield each["Type"], each.get("IP", ""), each.get("PublicPort", 0)
    for port, bindings in ((container.get("NetworkSettings") or {}).get("Ports") or {}).items():
        for each in bindings or ():
            yield port.partition("/")[2], each["HostIp"], int(each["HostPort"] or 0)
