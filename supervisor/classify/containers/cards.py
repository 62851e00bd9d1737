"""The requests that acts on a container engine come to, with the words of their cards."""

from collections.abc import Sequence

from ...base.text import counted
from ...policy.model import Kind, Request
from ...policy.policy import Policy
from .host_config import Bind

CONTAINER = "container"  # the action
UNGUARDED = "a container's network is not guarded"
_BASIS = "containers.yaml"


def image_use(policy: Policy, engine: str, image: str, compose_project: str, reason: str) -> Request:
    """One yes covers getting, building and running an image, or all the images of a Compose project."""
    place = f"Compose project {compose_project}" if compose_project else image
    rule, tightening = policy.rules.match("socket", place)
    by_path = policy.paths.labels(engine).rules.get((0, "socket")) if engine.startswith("/") else None
    covered = "the project's containers" if compose_project else "its containers"
    reason += f". A yes covers {covered} that have no special rights" + f"; {UNGUARDED}" * (UNGUARDED not in reason)
    return Request(Kind.SOCKET, CONTAINER, place, reason, place, rule or by_path, tightening)


def of_a_container(image: str, binds: Sequence[Bind], volumes: Sequence[str], ports: Sequence[str]) -> str:
    mounts = [*map(str, binds), *(f"the volume {name}" for name in volumes)]
    words = f"it starts a container of {image} outside the sandbox, and {UNGUARDED}. "
    words += f"Mounts: {', '.join(mounts) or 'none'}. Ports: {', '.join(ports) or 'none'}"
    if binds:
        words += ". Keys in the mounts are hidden, protected files are read-only, and it does not restart by itself"
    if changed := [bind.path for bind in binds if bind.is_writable] + [counted(len(volumes), "volume")] * bool(volumes):
        words += f". Undo can't cover what it changes in {', '.join(changed)}"
    return words


def special(subject: str, rights: Sequence[str]) -> list[Request]:
    if not rights:
        return []
    target = f"{subject} with {', '.join(dict.fromkeys(rights))}"
    reason = "that is more than a plain container has, and could hand over control outside the sandbox"
    return [Request(Kind.PROTECTED, CONTAINER, target, reason, target, basis=_BASIS)]


def unknown(call: str) -> Request:
    reason = "this request to the container engine is not known to be harmless, and could hand over the machine"
    return Request(Kind.PROTECTED, "send", call, reason, call, basis=_BASIS)


def entering(what: str) -> Request:
    reason = "this project did not make it, and it may hold secrets or have special rights"
    return Request(Kind.PROTECTED, "enter", what, reason, what, basis=_BASIS)


def stopping(what: str) -> Request:
    return Request(Kind.SIGNAL, "signal", what, "this project did not make it", what, basis=_BASIS)


def deleting(what: str) -> Request:
    reason = "it deletes what this project did not make, with the data in it, and undo can't bring that back"
    return Request(Kind.STOP_LINE, "delete", what, reason, what, basis=_BASIS)


def pushing(image: str) -> Request:
    safer = "`docker save` writes it to a file"
    return Request(Kind.STOP_LINE, "post", image, "it publishes an image", image, basis=_BASIS, alternative=safer)
