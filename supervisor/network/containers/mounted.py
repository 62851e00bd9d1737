"""Keeping a container's mounts what they were when they were judged.

The engine looks a mount's path up again whenever it starts the container or copies a file. So each time the paths are
checked anew, and nothing that could change them runs until the engine has answered.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus

from ...base.folders import ancestors, is_within
from ...classify import file_acts
from ...classify.actor import Actor
from ...classify.containers.fields import Json
from ...classify.containers.host_config import Bind, file_type
from ...classify.containers.mounts import HIDDEN, PINNED, READ_ONLY
from ...kernel.entry import entry_at
from ...policy.model import Kind, Request
from ...policy.paths import MAX_COPY_BYTES, WITH_VALUES
from ..http.messages import WireResponse
from .engine import ApiError, content_of
from .exchange import Context, Exchange
from .targets import link_on_the_way

_ANEW = "remove the container and create it again"


def binds_of(record: Json | None) -> list[Bind]:
    return [Bind(*each) for each in (record or {}).get("binds", ())]


def covers_of(context: Context, bind: Bind, targets: Sequence[str]) -> dict[str, str]:
    inner = [target for target in targets if is_within(target, bind.target) and target != bind.target]
    taken = {os.path.join(bind.path, os.path.relpath(target, bind.target)) for target in inner}
    covers = context.mounts.covers(bind, taken.__contains__)
    for folder in {folder for path in covers for folder in ancestors(path)}:
        context.holdings.note_data_folder(folder, is_so=False)
    return covers


def stand_in(context: Context, path: str) -> str:
    """A copy with placeholders where the file is one of named values, and otherwise nothing."""
    with entry_at(path, follow=False) as entry:
        content = None if entry.is_folder else b""
        with contextlib.suppress(PermissionError):
            labels = file_acts.labels_of(Actor(context.view), entry)
            is_forbidden = any(rule.verdict == "deny" and name == "read" for (_, name), rule in labels.rules.items())
            key = None if entry.is_folder or is_forbidden else labels.key
            if key and key.style in WITH_VALUES and not key.programs and entry.existing().st_size <= MAX_COPY_BYTES:
                content = context.copies.copy(path, key.style, entry.contents(MAX_COPY_BYTES), is_held=False)
    return context.holdings.made.stand_in(path, content)


def with_mounts_held(exchange: Exchange, perform: Callable[[], WireResponse]) -> WireResponse:
    """The subject of the exchange is the container's id."""
    context, allowed = exchange.context, set[Request]()
    record = exchange.holdings.made.details("container", exchange.call.subject)
    if not (record and (binds := binds_of(record)) and exchange.engine.is_local):
        return perform()
    while True:
        with context.mounting, context.view.shared.names.held_alone(), _containers_held(exchange, binds):
            exposed = {each for bind in binds for each in _checked(context, bind, record["targets"])}
            if exposed <= allowed:
                if link := link_on_the_way(exchange, binds):
                    raise _conflict(f"{link} leads elsewhere in the container, so the keys below it can't be hidden")
                empty = [bind.path for bind in binds if bind.is_writable and _is_empty(bind.path)]
                context.started.begin(exchange.call.subject, binds)
                response = perform()
                for path in empty:
                    exchange.holdings.note_data_folder(path, is_so=True)
                return response
        exchange.require(*sorted(exposed))
        allowed |= exposed


def _checked(context: Context, bind: Bind, targets: Sequence[str]) -> Iterator[Request]:
    """Yields what has no cover, since it came after the container was created."""
    had = dict(bind.covers)
    for path in (bind.path, *had):
        if os.path.realpath(path) != path or (path in had and not os.path.exists(path)):
            raise _conflict(f"{path} is gone or has become a link since the container's mounts were judged; {_ANEW}")
        if had.get(path) == HIDDEN:
            stand_in(context, path)
    if file_type(bind.path) != bind.type:
        raise _conflict(f"{bind.path} is not the kind of file that it was when it was judged; {_ANEW}")
    why = "it has come into a mount since the container was created, so it can't be made"
    for path, how in covers_of(context, bind, targets).items():
        is_own = context.view.policy.paths.labels(path).own
        if how == HIDDEN and had.get(path) != HIDDEN:
            yield Request(Kind.OWN if is_own else Kind.KEY, "read", path, f"{why} hidden", alternative=_ANEW)
        elif how == READ_ONLY and had.get(path, PINNED) == PINNED:
            yield Request(Kind.OWN if is_own else Kind.PROTECTED, "write", path, f"{why} read-only", alternative=_ANEW)


@contextlib.contextmanager
def _containers_held(exchange: Exchange, binds: Sequence[Bind]) -> Iterator[None]:
    """A container can't rename its own mount points, so most need not be paused."""
    engine, made = exchange.engine, exchange.holdings.made
    paths = [path for bind in binds for path in (bind.path, *dict(bind.covers))]
    with contextlib.ExitStack() as paused:
        for other in exchange.holdings.running():
            theirs = binds_of(made.details("container", other["Id"]))
            if other["State"] == "running" and any(_could_swap(bind, path) for bind in theirs for path in paths):
                response = engine.call("POST", f"/containers/{other['Id']}/pause")
                if response.status == HTTPStatus.NO_CONTENT:
                    paused.callback(engine.call, "POST", f"/containers/{other['Id']}/unpause")
                elif response.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                    why = content_of(response).get("message")
                    raise _conflict(
                        f"{other['Names'][0][1:]} could swap this container's mounts, and can't be paused: {why}"
                    )
        yield


def _could_swap(bind: Bind, path: str) -> bool:
    covers = dict(bind.covers)
    for each in reversed(ancestors(path)) if bind.is_writable and is_within(path, bind.path) else ():
        if len(each) > len(bind.path) and covers.get(each) != PINNED:
            return each not in covers
    return False


def _is_empty(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not any(entries)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def _conflict(why: str) -> ApiError:
    return ApiError(HTTPStatus.CONFLICT, f"stopline: {why}")
