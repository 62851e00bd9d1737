"""Widening a card to the other paths that belong to the same action, so that it takes one card and not several."""

import contextlib
import itertools
import os
import re

from ..base.folders import ancestors, is_within
from ..kernel import procfs
from ..policy.engine_commands import SHELLS, command_text
from ..policy.model import Asker, Effect, Kind, Request
from . import package_tools, rewrites, saves
from .commands import Commands
from .workspace_view import LiveWorkspace

_MAX_OPERANDS = 200
_MAX_SCRIPT_BYTES = 1 << 16
_EDITOR = r"/(n?vim|emacs)[^/]*$"
_REMOVES_A_TREE = r"\b(rmtree|rmSync|rm_rf?|remove_tree|removeSync|rimraf)\b"
_LISTS_FOR_ITSELF = r"\b(listdir|scandir|walk|r?glob|iterdir|readdir\w*|copytree|cpSync)\b"


def widened(request: Request, asker: Asker, world: LiveWorkspace) -> Request:
    if request.action not in ("read", "write", "delete") or not request.target.startswith("/") or not asker.lineage:
        return request
    with contextlib.suppress(OSError):  # The program may have ended.
        if installer := _installer_of(request, asker):
            return _with_its_environment(request, *installer[:2])
        if request.kind in (Kind.STOP_LINE, Kind.PROTECTED) and request.action == "delete":
            return _with_its_tree(request, asker, world)
        if request.kind is Kind.KEY and request.action == "write" and request.target.endswith("/S.gpg-agent"):
            others = (Effect(Kind.KEY, "write", f"{request.target}.{use}") for use in ("extra", "browser", "ssh"))
            return request._replace(effects=tuple(others))  # An agent that starts makes four sockets.
        if request.kind is Kind.KEY and request.action == "delete" and re.search(_EDITOR, asker.executable):
            backup = f"{request.target}~"  # It moves the file there, writes it anew, and removes the backup.
            steps = (("write", request.target), ("write", backup), ("delete", backup))
            effects = tuple(Effect(Kind.KEY, *step) for step in steps)
            return request._replace(effects=effects, reason=f"{request.reason}, and a yes lets this editor save it")
        if request.kind is Kind.PROTECTED:
            return _with_its_folder(request, asker, world)
        if request.kind is Kind.EXTERNAL and request.action != "delete":
            return _with_its_operands(request, asker, world)
    return request


def whose_act(request: Request, asker: Asker) -> Asker:
    """Poetry starts a pip for each package, so `once` must go to Poetry."""
    installer = _installer_of(request, asker)
    return asker._replace(lineage=asker.lineage[asker.lineage.index(installer[2]) :]) if installer else asker


def _installer_of(request: Request, asker: Asker) -> tuple[str, str, tuple[int, int]] | None:
    """The virtual environment that a package manager is changing, the manager's name, and its process."""
    if request.kind not in (Kind.EXTERNAL, Kind.STOP_LINE) or request.action not in ("write", "delete"):
        return None
    folders = ancestors(request.target)[1:] if request.target.startswith("/") else []
    environment = next((folder for folder in folders if os.path.isfile(f"{folder}/pyvenv.cfg")), None)
    tools = list(package_tools.tools_behind(asker.lineage)) if environment else []
    if not environment or not tools or tools[0][1] != asker.lineage[0] or not os.path.isdir(f"{environment}/bin"):
        return None
    tool, process = tools[1] if len(tools) > 1 and tools[1][1] == asker.lineage[1] else tools[0]
    return environment, tool, process


def _with_its_environment(request: Request, environment: str, tool: str) -> Request:
    effects = (Effect(Kind.EXTERNAL, "write", environment), Effect(Kind.STOP_LINE, "delete", environment))
    loss = f"a yes lets {tool} add, change and remove packages in {environment}"
    # Packages are installed side by side, and with one target they share a card.
    return request._replace(target=environment, effects=effects, place=environment, loss=(loss,))


def _with_its_operands(request: Request, asker: Asker, world: LiveWorkspace) -> Request:
    # `git clone ~/lib` and `cp -r . ~/backup` are about the folder, whichever file in it they reach first.
    extra = [path for path in _operands_above(request.target, asker) if not is_within(world.home, path)]
    if request.action == "write" and not os.path.lexists(request.target):
        extra += (replaced := saves.about_to_be_replaced(request.target, asker, world))
        if replaced == [folder := os.path.dirname(request.target)]:
            request = request._replace(loss=(f"it will take the place of a file, and a yes covers any in {folder}",))
    effects = tuple(Effect(Kind.EXTERNAL, request.action, path) for path in extra if _is_plain(path, world))
    return request._replace(effects=request.effects + effects)


def _operands_above(target: str, asker: Asker) -> list[str]:
    words = procfs.arguments(asker.lineage[0][0])[1:_MAX_OPERANDS]
    operands = (os.path.realpath(os.path.join(asker.cwd, word)) for word in words if word and word[0] != "-")
    return [path for path in operands if is_within(os.path.dirname(target), path)]


def _with_its_folder(request: Request, asker: Asker, world: LiveWorkspace) -> Request:
    """A tool that sets up hooks writes a folder of them, and a copy of a repository brings its hooks and settings."""
    if rewrites.is_named_by(asker, request.target):
        return request
    guard, above = world.labels(request.target).guard, ancestors(request.target)[1:]
    made = list(itertools.takewhile(world.made, above))
    is_a_folder_of_them = (
        world.zone(above[0]) == "workspace" and guard is not None and world.labels(above[0]).guard == guard
    )
    alike = [path for path in _operands_above(request.target, asker) if guard and world.labels(path).guard == guard]
    if not (folder := next(iter([*made[-1:], *alike, *above[:is_a_folder_of_them]]), None)):
        return request
    return request._replace(effects=(*request.effects, Effect(Kind.PROTECTED, "write", folder)))


def _with_its_tree(request: Request, asker: Asker, world: LiveWorkspace) -> Request:
    """A program that removes a tree holds its top open."""
    above = [path for path in rewrites.held_by(asker) if is_within(os.path.dirname(request.target), path)]
    if request.kind is Kind.PROTECTED:
        guard = world.labels(request.target).guard
        above = [path for path in above if guard and world.labels(path).guard == guard]
    else:
        above = [path for path in above if _is_plain(path, world) and not is_within(world.home, path)]
    if not above:
        return request
    top = min(above, key=len)
    loss = f"the program is working through {top}, and a yes lets it delete all that is in there"
    return request._replace(effects=(Effect(request.kind, "delete", top),), place=top, loss=(loss,))


def deletes_behind_a_listing(request: Request, asker: Asker, commands: Commands) -> list[Request]:
    """To empty a folder, a program first lists it. The card is about the deletes, and a yes lets that listing by."""
    if request.kind is not Kind.EXTERNAL or request.action != "read" or not os.path.isdir(request.target):
        return []
    words = procfs.arguments(asker.lineage[0][0])
    line = command_text(words, commands.view.engine_at(asker.engine_root))
    if line is None and len(words) > 1:
        line = os.fsdecode(commands.world.read(os.path.join(asker.cwd, words[1]), _MAX_SCRIPT_BYTES) or b"")
    if os.path.basename(asker.executable) in SHELLS:
        return _deletes_behind_a_glob(request, asker, line, commands) if line else []
    code = " ".join([asker.command, *words, line or ""])
    is_named = re.search(rf"(?<![\w.-]){re.escape(os.path.basename(request.target))}(?![\w.-]|/\w)", code)
    if not is_named or not re.search(_REMOVES_A_TREE, code) or re.search(_LISTS_FOR_ITSELF, code):
        return []
    removal = commands.world.request("delete", request.target)
    loss = f"the program removes whole folders, and a yes lets it delete all that is in {request.target}"
    return [removal._replace(loss=(loss,)), request] if removal.kind is Kind.STOP_LINE else []


def _deletes_behind_a_glob(request: Request, asker: Asker, line: str, commands: Commands) -> list[Request]:
    """A shell lists a folder to expand `rm ~/old/*`."""
    deletes = [
        found
        for found in commands.dangers_of_line(line, asker.cwd, procfs.variables(asker.lineage[0][0]))
        if found.action == "delete" and is_within(os.path.dirname(found.target), request.target)
    ]
    # The yes goes to the whole shell, so it must not open for reading what only `rm -r` needs to list.
    return [found._replace(effects=tuple(filter(_reads_no_file, found.effects))) for found in deletes]


def _reads_no_file(effect: Effect) -> bool:
    return effect.action != "read" or os.path.isdir(effect.target)


def _is_plain(path: str, world: LiveWorkspace) -> bool:
    return world.zone(path) == "outside" and path.count("/") > 1
