"""One guarded program, and all that is made for it before its processes start."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable, Iterator

from ..audit import sessions
from ..audit.log import Log
from ..base.errors import StoplineError
from ..base.secrets import mask_arguments
from ..base.text import printable
from ..broker.launch import launch
from ..classify.secret_hosts import tie_hosts
from ..commands.index import watched_programs
from ..kernel import requirements
from ..network.dns.listener import Resolver
from ..network.proxy.setup import point_at_relays
from ..state import environment
from ..state.command import Command
from ..state.filters import session_filter
from ..state.known_secrets import KnownSecrets
from . import leftovers, setup
from .plan import Options, Plan, make_plan

NOT_FOUND_STATUS = 127
_SCOPED_SIGNALS_ABI = 6


def run(options: Options) -> int:
    plan = make_plan(options)
    if plan.program is None:
        _say(options, f"{options.command[0]}: command not found")
        return NOT_FOUND_STATUS
    return Session(options, plan).wait()


def _seal(info: sessions.SessionInfo) -> None:
    from ..undo.undo import seal

    seal(info)


def _say(options: Options, text: str) -> None:
    with contextlib.suppress(OSError):
        os.write(options.streams[2], f"stopline: {printable(text)}\n".encode())


class Session:
    """It runs from the moment that it is made. Call `wait` in the same thread: the session ends if that thread does."""

    def __init__(self, options: Options, plan: Plan, wrap: Callable[[Command], Command] = lambda same: same) -> None:
        """`wrap` has the last word on what is launched."""
        self.options, self.plan = options, plan
        self._ended = threading.Event()
        filters = session_filter(requirements.landlock_version() >= _SCOPED_SIGNALS_ABI)
        watched_programs()  # A faulty rule file stops the launch.
        if plan.layout.workspace is None:
            _say(options, f"{plan.cwd} is too broad to be a workspace, so this session has none: all here is outside")
        for notice in plan.settings.notices:
            _say(options, notice)
        secrets = environment.secrets_in(plan.environment)
        self.info = info = _describe(plan, mask_arguments(options.command, secrets.values()))

        cleanup = contextlib.ExitStack()
        with _undone_on_failure(cleanup):
            cleanup.callback(os.close, sessions.register(info))
            log = cleanup.enter_context(contextlib.closing(Log(info, secrets.values())))
            temp = setup.make_temp_folder(plan, functools.partial(_say, options))
            cleanup.callback(leftovers.remove_temp_folder, temp, functools.partial(_say, options))
            self.terminal = setup.open_terminal() if options.interactive else None
            if self.terminal:
                cleanup.callback(self.terminal.close)
            resolver = cleanup.enter_context(contextlib.closing(Resolver()))
            self.view = view = setup.make_view(plan, info, temp, resolver, self.terminal)
            cleanup.callback(view.shared.close)

            self.secrets = known = KnownSecrets(real=plan.settings.real_secrets)
            tie_hosts(known, plan.settings.secret_hosts, view)
            command, hooks = setup.make_command(options, plan, info, view, known), None
            if plan.resolved and not plan.resolved.is_errand:
                from ..engines.launch import Surroundings, prepare

                around = Surroundings(view, plan.settings.profile.instructions, known, cleanup, self.say)
                command, hooks = prepare(command, plan.resolved, plan.engine, around)
            command, proxies = point_at_relays(command, known, view, self.say)
            withheld = sorted(name for name in secrets if known.placeholders_in(os.fsencode(command.environment[name])))
            if withheld:
                self.say(f"placeholders stand for {', '.join(withheld)}; `--env NAME` passes a real one")

            with launch(view, filters, wrap(command), self.terminal, lambda: _seal(info)) as starting:
                # The rest loads while the other processes start.
                from .records import open_records

                records = open_records(plan, info, view, log, withheld, cleanup)
                starting.let_begin()
                from .running import Running
                from .supervision import Prepared

                started = starting.wait()
            prepared = Prepared(
                options, plan, info, records, view, self.terminal, resolver, proxies, hooks, known, cleanup, command
            )
            self._running = Running(prepared, started, self.say, self._ended)
            self.services = self._running.services

    def say(self, text: str) -> None:
        if self.terminal and not self._ended.is_set():
            self.terminal.notice(text)
        else:
            _say(self.options, text)

    def end(self, status: int, why: str) -> None:
        """From any thread."""
        self._running.end(status, why)

    def wait(self) -> int:
        return self._running.wait()


@contextlib.contextmanager
def _undone_on_failure(cleanup: contextlib.ExitStack) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        cleanup.close()
        if isinstance(error, OSError):
            raise StoplineError(f"the session can't start: {error}") from error
        raise


def _describe(plan: Plan, command: list[str]) -> sessions.SessionInfo:
    autonomy = plan.settings.autonomy
    return sessions.SessionInfo(
        sessions.new_id(),
        time.time(),
        plan.cwd,
        plan.layout.workspace,
        command,
        autonomy.agent,
        plan.settings.profile.name,
        str(autonomy.level),
        f"{autonomy.origin}:{autonomy.routine}" if autonomy.routine else str(autonomy.origin),
    )
