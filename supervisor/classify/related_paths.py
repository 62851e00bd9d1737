"""Widening a card to the other paths that belong to the same action, so that it takes one card and not several."""

import contextlib
import os
import re

from ..base.folders import is_within
from ..kernel import procfs
from ..policy.engine_commands import SHELLS, command_text
from ..policy.model import Asker, Effect, Kind, Request
from .commands import Commands
from .workspace_view import LiveWorkspace

_MAX_OPERANDS = 200
_MAX_SCRIPT_BYTES = 1 << 16
# name.lock, name.tmp.123, .name.swp, name~ and the like
_SCRATCH_NAME = r"\.?(.+?)(?:~|\.(?:lock|tmp|temp|new|bak|orig|part|sw[a-p])\b.*|[._-][A-Za-z0-9]{6,})"


def widened(request: Request, asker: Asker, world: LiveWorkspace) -> Request:
    if request.kind is Kind.STOP_LINE and request.action == "delete":
        return _with_its_tree(request, asker, world)
    if request.kind is not Kind.EXTERNAL or request.action not in ("read", "write") or not asker.lineage:
        return request
    try:
        words = procfs.arguments(asker.lineage[0][0])[1:_MAX_OPERANDS]
    except OSError:
        return request
    operands = [os.path.realpath(os.path.join(asker.cwd, word)) for word in words if word and word[0] != "-"]
    # `git clone ~/lib` and `cp -r . ~/backup` are about the folder, whichever file in it they reach first.
    extra = [
        path
        for path in operands
        if is_within(os.path.dirname(request.target), path) and not is_within(world.home, path)
    ]
    if request.action == "write" and not os.path.lexists(request.target):
        extra += _about_to_be_replaced(request.target, operands)
    return request._replace(
        effects=request.effects
        + tuple(Effect(Kind.EXTERNAL, request.action, path) for path in extra if _is_plain(path, world))
    )


def _with_its_tree(request: Request, asker: Asker, world: LiveWorkspace) -> Request:
    """A program that removes a tree holds its top open."""
    held, descriptors = [], f"/proc/{asker.lineage[0][0]}/fd"
    for name in os.listdir(descriptors):
        with contextlib.suppress(OSError):
            held.append(os.readlink(f"{descriptors}/{name}"))
    above = [path for path in held if is_within(os.path.dirname(request.target), path) and _is_plain(path, world)]
    top = min((path for path in above if not is_within(world.home, path)), key=len, default=None)
    if top is None:
        return request
    loss = f"the program is working through {top}, and a yes lets it delete all that is in there"
    return request._replace(effects=(Effect(Kind.STOP_LINE, "delete", top),), place=top, loss=(loss,))


def deletes_behind_a_glob(request: Request, asker: Asker, commands: Commands) -> list[Request]:
    """A shell lists a folder to expand `rm ~/old/*`. The card is about the deletes, and a yes lets that listing by."""
    is_listing = request.kind is Kind.EXTERNAL and request.action == "read" and os.path.isdir(request.target)
    if not is_listing or os.path.basename(asker.executable) not in SHELLS:
        return []
    pid = asker.lineage[0][0]
    words = procfs.arguments(pid)
    line = command_text(words, commands.view.setup.engine)
    if line is None and len(words) > 1:
        line = os.fsdecode(commands.world.read(os.path.join(asker.cwd, words[1]), _MAX_SCRIPT_BYTES) or b"")
    variables = dict(
        entry.partition("=")[::2] for entry in os.fsdecode(procfs.read(f"/proc/{pid}/environ", 8 << 20)).split("\0")
    )
    deletes = [
        found
        for found in (commands.dangers_of_line(line, asker.cwd, variables) if line else ())
        if found.action == "delete" and is_within(os.path.dirname(found.target), request.target)
    ]
    # The yes goes to the whole shell, so it must not open for reading what only `rm -r` needs to list.
    return [
        found._replace(
            effects=tuple(each for each in found.effects if each.action != "read" or os.path.isdir(each.target))
        )
        for found in deletes
    ]


def _about_to_be_replaced(scratch: str, operands: list[str]) -> list[str]:
    """An editor saves by writing a new file and renaming it over the old one."""
    folder, name = os.path.split(scratch)
    if stem := re.fullmatch(_SCRATCH_NAME, name):
        named = [path for path in (f"{folder}/{stem[1]}", f"{folder}/.{stem[1]}") if os.path.isfile(path)]
        if named or name.endswith(".lock") or ".tmp" in name:
            return named or [scratch[: len(folder) + 1 + stem.end(1)]]
    is_random = re.fullmatch(r"(sed|\.?tmp|XX)\w{6,}", name)
    return [path for path in operands if is_random and os.path.dirname(path) == folder and os.path.isfile(path)]


def _is_plain(path: str, world: LiveWorkspace) -> bool:
    return world.zone(path) == "outside" and path.count("/") > 1
