"""What the card for reading a key says and covers, besides the file."""

import contextlib
import os

from ..base import data_cache
from ..base.folders import is_within
from ..base.secrets import words_of
from ..kernel import procfs
from ..policy.model import Asker, Kind, Request, Search
from ..policy.paths import MAX_COPY_BYTES
from ..state.live_policy import LivePolicy
from .workspace_view import read_exactly

_MAX_NAMES = 12
_MAX_OPERANDS = 200


def with_its_search(request: Request, asker: Asker) -> Request:
    """A program that walks a tree meets keys that nobody has named. One card stands for them all."""
    if request.kind is not Kind.KEY or request.action != "read" or not asker.lineage:
        return request
    walkers = data_cache.load("keys.yaml")["walkers"]
    for process in asker.lineage[1::-1]:  # `xargs grep` is one search, too.
        with contextlib.suppress(OSError):
            name, *words = procfs.arguments(process[0])[:_MAX_OPERANDS]
            if os.path.basename(name) not in walkers:
                continue
            operands = [os.path.realpath(os.path.join(asker.cwd, word)) for word in words]
            around = [path for path in operands if is_within(request.target, path)] or [asker.cwd]
            if request.target not in around and is_within(request.target, folder := max(around, key=len)):
                reason = f"{request.reason}. The answer also holds for other keys that this command meets in {folder}"
                return request._replace(search=Search(folder, process), reason=reason)
    return request


def with_its_names(request: Request, view: LivePolicy) -> Request:
    """Which values would be hidden, and which of those a placeholder can't stand in for."""
    from ..syntax.secret_places import secret_places

    key = view.policy.paths.labels(request.target).key
    style = key.style if key else "found"
    text = os.fsdecode(read_exactly(request.target, MAX_COPY_BYTES, request.identity) or b"")
    values = {place.name: text[place.start : place.end] for place in secret_places(style, text) if place.is_used}
    signs = data_cache.load("keys.yaml")["must_be_real"]
    doubtful = [
        name
        for name, value in values.items()
        if not {*signs["names"]}.isdisjoint(words_of(name)) or value.startswith(tuple(signs["values"]))
    ]
    reason = request.reason + (f". Placeholders would hide {_listed([*values])}" if values else "")
    if doubtful:
        reason += f". {_listed(doubtful)} may only work as it is: `secrets: {{NAME: real}}` hands that over"
    return request._replace(reason=reason)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(name[:60] for name in names[:_MAX_NAMES]) + more
