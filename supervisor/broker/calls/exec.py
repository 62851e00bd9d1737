"""execve. No process can exec for another, so the call is let through: what the program then does is bounded."""

import errno
import functools
import os
import shlex
import stat
from collections import UserDict
from collections.abc import Sequence

from ...classify import file_acts
from ...commands.index import program_name
from ...commands.verbs import may_delete
from ...kernel import files, memory
from ...kernel.libc import AT_FDCWD, fail
from ...kernel.procfs import Stat
from ...policy.engine import Engine
from ...policy.engine_commands import SHELLS, command_text, is_housekeeping, is_models_line, is_named, shell_line
from ...policy.model import Effect
from ...policy.path_labels import Zone
from ...state.command import Exec
from ...state.processes import Role
from ...state.shared_memory import Fact
from ...syntax import globs
from ..call import Call
from ..resolve import of_descriptor, resolve

_MAX_LOGGED_CHARACTERS = 2000
_PAGE_OPENERS = ("xdg-open", "sensible-browser", "x-www-browser", "gio", "wslview")
_SCRIPT_RUNNERS = ("node", "nodejs", "bun")
# Scripts run these in loops. Their rules load no parser, so each worker can afford its own copy once it is worth it.
_RUN_OFTEN = frozenset({"find", "git", "mv", "node", "python", "rm", "rmdir"})
_COMMANDS_BEFORE_SCREENING = 16


class _Environment(UserDict[str, str]):
    """Read only if a rule looks."""

    def __init__(self, thread: int, address: int) -> None:
        self._thread, self._address = thread, address

    @functools.cached_property
    def data(self) -> dict[str, str]:  # type: ignore[override]
        return dict(entry.partition("=")[::2] for entry in memory.read_strings(self._thread, self._address))


def execve(call: Call, path: int, arguments: int, environment: int, *_: int) -> None:
    execveat(call, AT_FDCWD, path, arguments, environment, 0)


def execveat(call: Call, base: int, address: int, arguments: int, environment: int, flags: int, *_: int) -> None:
    call.view.shared.latest_exec[0] = call.id
    path = call.path(address)
    if not path and flags & files.AT_EMPTY_PATH:
        entry = of_descriptor(call, base)
    else:
        entry = resolve(call, base, path, follow=not flags & files.AT_SYMLINK_NOFOLLOW)
    status = entry.existing()
    if not stat.S_ISREG(status.st_mode) or not status.st_mode & 0o111:
        fail(errno.ELOOP if stat.S_ISLNK(status.st_mode) else errno.EACCES)
    labels = file_acts.labels_of(call, entry)
    if not labels.reads_freely:
        request = file_acts.request(call, "run", entry, labels)
        # A script's interpreter must read it, and that is part of running it.
        call.require(request._replace(effects=(Effect(request.kind, "read", entry.path),)))
    given = memory.read_strings(call.thread, arguments) or [""]
    words = [path or entry.path, *given[1:]]
    engine, role, chain = _judge_command(call, words, (words[0], entry.path, given[0]), environment)
    name = os.path.basename(path)
    if name in _PAGE_OPENERS:
        from ..replaced_exec import open_page

        open_page(call, address, path, given[1:])
    elif name.partition(".")[0] in call.view.setup.presets and _is_another_engine(call, role, name, given[0]):
        from ..replaced_exec import start_engine

        start_engine(call, address, path, name.partition(".")[0], given, _Environment(call.thread, environment))
    is_leaving = role not in (None, Role.ENGINE, Role.WRAPPED_SHELL) and engine.has_preset
    if role and engine.has_preset:
        call.worker.processes.note_exec(chain, role)
    if labels.zone is not Zone.SYSTEM:
        # A worker may not yet have closed its copy of a descriptor that wrote this program, which would mean ETXTBSY.
        call.view.shared.names.take(alone=True)
        call.view.shared.names.release()
    text = command_text(words, engine) or shlex.join([given[0], *given[1:200]])
    cwd = call.cwd()
    call.worker.tally(event="exec", program=entry.path, command=text[:_MAX_LOGGED_CHARACTERS], cwd=cwd)
    if not is_leaving:
        return call.let_through()
    from ..scrub_environment import kept_back

    with kept_back(call, engine, chain[0], environment, shell_line(words) is not None):
        return call.let_through()


def _is_another_engine(call: Call, role: Role | None, name: str, called: str) -> bool:
    """Under another name, such as `rg`, an engine's program is another tool."""
    if role in (Role.ENGINE, Role.HOUSEKEEPING) or os.path.basename(called) != name:
        return False
    asker = call.asker()
    is_launching = call.view.setup.launched_by_shim and not call.view.shared.facts.has(Fact.PAST_THE_SHIM)
    return not (asker.is_housekeeping or (asker.is_known_engine and not role) or is_launching or _is_early(call))


def _judge_command(
    call: Call, words: list[str], names: tuple[str, str, str], environment: int
) -> tuple[Engine, Role | None, list[Stat]]:
    """Returns the caller's engine and, if it is that which starts the program, the role and the caller's lineage."""
    engine, processes = call.view.setup.engine, call.worker.processes
    watched, is_ruled = _watched_among(names, call.view.setup.watched_programs), not call.view.runs_freely
    watched = watched or (words[0] if may_delete(words[1:]) else "")
    role, variables = None, _Environment(call.thread, environment)
    chain: list[Stat] = []
    if watched and not is_ruled and _is_plainly_harmless(call, [watched, *words[1:]], variables):
        watched = ""
    if is_ruled or watched or engine.has_preset or call.view.started:
        chain = processes.lineage(call.pid(), only_copies=True) or fail(errno.ESRCH)
        if _is_early(call) and _is_engines_program(call, engine, words, names[1], names[2]):
            call.view.shared.facts.note(Fact.PAST_THE_LAUNCHER)
        if not (is_ruled or watched or processes.is_issued_by_engine(chain)):
            return engine, None, []  # Such as each compiler in a build.
        chain += processes.lineage(chain[-1].parent)
        engine = processes.engine_of(chain)
        if _is_launching(call, chain, words[0]):
            is_ruled = False
            if watched and _is_engines_program(call, engine, words, names[1], names[2]):
                watched = ""  # It is only the engine's own interpreter.
        elif processes.is_issued_by_engine(chain):
            is_terminal = any(call.view.shared.facts.has(Fact.RUNS_TERMINALS, each.identity) for each in chain)
            is_known = engine.has_preset and not is_terminal
            role = _role_of(call, engine, words, names[1], names[2]) if is_known else Role.COMMAND
            is_ruled = is_ruled and role is Role.COMMAND
        if role is Role.HOUSEKEEPING or processes.is_housekeeping(chain):
            is_ruled, watched = False, ""
    if (is_ruled or watched) and Exec not in call.passes:
        call.view.shared.commands_asked[0] += 1
        call.consult_once(Exec(words, watched, variables.data, role is Role.COMMAND, is_ruled))
    return engine, None if role is None or processes.is_root(chain[0]) else role, chain


def _is_plainly_harmless(call: Call, words: list[str], variables: _Environment) -> bool:
    if call.view.shared.commands_asked[0] < _COMMANDS_BEFORE_SCREENING or program_name(words[0]) not in _RUN_OFTEN:
        return False
    from ..fast_exec import is_harmless

    return not call.passes and is_harmless(call.view, words, call.cwd(), variables, call.worker.link)


@functools.lru_cache(64)
def _watched_among(names: tuple[str, ...], watched: frozenset[str]) -> str:
    return next((name for name in names if name and program_name(name) in watched), "")


def _is_early(call: Call) -> bool:
    return call.view.setup.engine.has_launcher and not call.view.shared.facts.has(Fact.PAST_THE_LAUNCHER)


def _is_engines_program(call: Call, engine: Engine, words: list[str], file: str, called: str) -> bool:
    if program_name(file) in _SCRIPT_RUNNERS:
        script = next((word for word in words[1:] if not word.startswith("-")), "")
        file = called = os.path.realpath(os.path.join(call.cwd(), script))
    # Under another name, such as `rg`, the engine's program is another tool.
    is_as_itself = os.path.basename(called) in (os.path.basename(file), "exe") or is_named(called, engine.names)
    return is_as_itself and any(globs.matches(file, pattern) for pattern in engine.programs)


def _role_of(call: Call, engine: Engine, words: list[str], file: str, called: str) -> Role:
    line = shell_line(words)
    if _is_engines_program(call, engine, words, file, called):
        return Role.ENGINE
    if file.startswith(f"{call.view.setup.hooks_folder}/") and os.path.dirname(file).endswith("/shell"):
        return Role.WRAPPED_SHELL  # The real one is judged when that starts it.
    if _is_early(call) and line and is_named(line.partition(" ")[0].strip("'\""), engine.names):
        return Role.ENGINE  # npx starts it through a shell.
    if is_housekeeping([called or words[0], *words[1:]], engine):
        return Role.HOUSEKEEPING
    return Role.COMMAND if is_models_line(words, engine) else Role.HELPER


def _is_launching(call: Call, chain: Sequence[Stat], program: str) -> bool:
    """The way to the engine may lead through `env` or a version manager's scripts, and those are not its commands."""
    facts, shim = call.view.shared.facts, call.view.setup.launched_by_shim
    is_root = chain[0].pid == call.worker.processes.root
    if call.view.started and facts.has(Fact.ENGINE_ROOT, chain[0].identity):
        return True
    if shim and not facts.has(Fact.PAST_THE_SHIM):
        if is_root and os.path.basename(program) == shim and "/shims/" not in program:
            facts.note(Fact.PAST_THE_SHIM)
        return True
    return is_root and (
        chain[0].is_fresh_fork or os.path.basename(os.readlink(f"/proc/{call.thread}/exe")) not in SHELLS
    )
