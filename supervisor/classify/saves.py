"""Saving a file outside by writing a new one and renaming it over the old, which is one act."""

import contextlib
import os
import re

from ..base.folders import is_within
from ..kernel import procfs
from ..policy.model import Asker, Kind, Request
from . import rewrites
from .workspace_view import LiveWorkspace

_MAX_WORDS = 200
# name.lock, name.tmp.123, .name.swp, name~ and the like
_SCRATCH_NAME = r"\.?(.+?)(?:~|\.(?:lock|tmp|temp|new|bak|orig|part|sw[a-p])\b.*|[._-][A-Za-z0-9]{6,}|\.\d+)"
_RANDOM_NAME = r"(sed|\.?tmp|XX|\.goutputstream)[\w.-]{6,}|[\w.-]{6,}\.tmp"
_IN_PLACE = r"-[nrEsuz]*i.*|--in-place(=.*)?"  # sed's option


def about_to_be_replaced(scratch: str, asker: Asker, world: LiveWorkspace) -> list[str]:
    """The files that a new one may be meant to replace, or its folder if nothing says which."""
    folder, name = os.path.split(scratch)
    if stem := re.fullmatch(_SCRATCH_NAME, name):
        named = [path for path in (f"{folder}/{stem[1]}", f"{folder}/.{stem[1]}") if os.path.isfile(path)]
        if named or name.endswith(".lock") or (".tmp" in name[1:] and "." in stem[1][1:]):
            return named or [scratch[: len(folder) + 1 + stem.end(1)]]
    if not re.fullmatch(_RANDOM_NAME, name):
        return []
    names = dict.fromkeys(map(os.path.basename, rewrites.words_of(asker)[:_MAX_WORDS]))
    named = [path for name in names if os.path.isfile(path := f"{folder}/{name}")]
    return named or ([] if is_within(world.home, folder) else [folder])


def write_behind_a_read(request: Request, asker: Asker, world: LiveWorkspace) -> list[Request]:
    """`sed -i` reads a file in order to replace it, so the card is about the change."""
    is_edited = request.action == "read" and request.target in _edited_in_place(request, asker)
    return _plain_writes([request.target] if is_edited else [], world)


def writes_behind_a_new_file(request: Request, asker: Asker, world: LiveWorkspace) -> list[Request]:
    """If it may change one of these files, it may also make the new one that will take its place."""
    if request.action != "write" or request.rule or request.tightening or os.path.lexists(request.target):
        return []
    if not (edited := _edited_in_place(request, asker)):
        return []
    return _plain_writes([file for file in about_to_be_replaced(request.target, asker, world) if file in edited], world)


def is_gits_lock(request: Request, asker: Asker, world: LiveWorkspace) -> bool:
    """git writes its new settings to the lock. They are judged when that takes the file's place, and not before."""
    file = request.target.removesuffix(".lock")
    if request.kind is not Kind.EXTERNAL or request.action != "write" or file == request.target:
        return False
    guard, is_ruled = world.labels(file).protected, bool(request.rule or request.tightening)
    is_the_users = guard is not None and guard.style == "git-config" and not guard.floats
    is_git = os.path.basename(asker.executable) == "git" and not world.made(asker.executable)
    return is_the_users and is_git and not is_ruled and not os.path.lexists(request.target)


def _edited_in_place(request: Request, asker: Asker) -> list[str]:
    if os.path.basename(asker.executable) == "sed" and request.kind is Kind.EXTERNAL:
        with contextlib.suppress(OSError, IndexError):  # The program may have ended.
            words = procfs.arguments(asker.lineage[0][0])[1:_MAX_WORDS]
            if any(re.fullmatch(_IN_PLACE, word) for word in words):
                return [*filter(os.path.isfile, (os.path.realpath(os.path.join(asker.cwd, word)) for word in words))]
    return []


def _plain_writes(files: list[str], world: LiveWorkspace) -> list[Request]:
    return [write for file in files if (write := world.request("write", file)).kind is Kind.EXTERNAL]
