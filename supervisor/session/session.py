"""One guarded program, from launch to the closing line."""

import contextlib
import functools
import importlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

from ..approval.session_grants import SessionGrants
from ..audit import sessions
from ..audit.log import Log
from ..base.errors import StoplineError
from ..base.secrets import mask_arguments
from ..base.text import printable
from ..base.threads import in_thread
from ..broker import preload
from ..broker.launch import launch
from ..broker.lifetime import Watch
from ..broker.questions import Event
from ..commands.index import watched_programs
from ..kernel import requirements
from ..network.dns.listener import Resolver
from ..network.proxy.setup import point_at_relays
from ..network.relay.service import tie_hosts
from ..policy.syscall_table import session_filter
from ..state import environment
from ..state.command import Command
from ..state.known_secrets import KnownSecrets
from ..undo import undo
from ..undo.open_writers import watch_writers
from . import leftovers, project_caches, setup, temp_files
from .closing_line import closing_line
from .git_backstop import GitBackstop
from .plan import Options, Plan, make_plan
from .prune import prune
from .reload import follow_settings

CANCELLED_STATUS = 130
LIMIT_STATUS = 124
NOT_FOUND_STATUS = 127
_SCOPED_SIGNALS_ABI = 6


def run(options: Options) -> int:
    plan = make_plan(options)
    if plan.program is None:
        _say(options, f"{options.command[0]}: command not found")
        return NOT_FOUND_STATUS
    return Session(options, plan).wait()


def _load_supervision() -> None:
    importlib.import_module(".supervision", __package__)


def _say(options: Options, text: str) -> None:
    with contextlib.suppress(OSError):
        os.write(options.streams[2], f"stopline: {printable(text)}\n".encode())


class Session:
    """It runs from the moment that it is made. Call `wait` in the same thread: the session ends if that thread does."""

    def __init__(self, options: Options, plan: Plan, wrap: Callable[[Command], Command] = lambda same: same) -> None:
        """`wrap` has the last word on what is launched."""
        self.options, self.plan = options, plan
        self._events: SimpleQueue[tuple[Event, Any]] = SimpleQueue()
        self._ended = threading.Event()
        filters = session_filter(requirements.landlock_version() >= _SCOPED_SIGNALS_ABI)
        watched_programs()  # A faulty rule file stops the launch.
        if plan.layout.workspace is None:
            _say(options, f"{plan.cwd} is too broad to be a workspace, so this session has none: all here is outside")
        for notice in plan.settings.notices:
            _say(options, notice)
        secrets = environment.secrets_in(plan.environment)
        self.info = info = _describe(plan, mask_arguments(options.command, secrets.values()))

        self._cleanup = cleanup = contextlib.ExitStack()
        with _undone_on_failure(cleanup):
            cleanup.callback(os.close, sessions.register(info))
            self._log = cleanup.enter_context(contextlib.closing(Log(info, secrets.values())))
            temp = setup.make_temp_folder(plan, functools.partial(_say, options))
            cleanup.callback(leftovers.remove_temp_folder, temp, functools.partial(_say, options))
            self.terminal = setup.open_terminal() if options.interactive else None
            if self.terminal:
                cleanup.callback(self.terminal.close)
            resolver = cleanup.enter_context(contextlib.closing(Resolver()))
            self.view = view = setup.make_view(plan, info, temp, resolver, self.terminal)
            cleanup.callback(view.shared.close)
            cleanup.enter_context(project_caches.using(plan.layout.caches[0], plan.layout.workspace or plan.cwd))
            cleanup.enter_context(temp_files.carried_over(view.policy.layout, view.shared.marks))
            grants = SessionGrants(view)
            grants.load_stored()
            self._backstop = GitBackstop(view, info, plan.environment)

            self.secrets = known = KnownSecrets(real=plan.settings.real_secrets)
            tie_hosts(known, plan.settings.secret_hosts, view)
            command, hook_channel = setup.make_command(options, plan, info, view, known), None
            if plan.resolved and not plan.resolved.is_errand:
                from ..engines.launch import Surroundings, prepare

                around = Surroundings(view, plan.settings.profile.instructions, known, cleanup, self.say)
                command, hook_channel = prepare(command, plan.resolved, plan.engine, around)
            command, proxies = point_at_relays(command, known, view, self.say)
            withheld = sorted(name for name in secrets if known.placeholders_in(os.fsencode(command.environment[name])))
            if withheld:
                self.say(f"placeholders stand for {', '.join(withheld)}; `--env NAME` passes a real one")
            self._log.write(
                {"event": "start", **info._asdict(), "withheld": withheld, "keys": plan.settings.ruleset.keys}
            )

            started = launch(view, filters, wrap(command), self.terminal, lambda: undo.seal(info), _load_supervision)
            self._watch = Watch(started, self.terminal, self._events)
            try:
                from .supervision import Prepared, Supervision

                prepared = Prepared(
                    options,
                    plan,
                    info,
                    self._log,
                    view,
                    grants,
                    self.terminal,
                    resolver,
                    proxies,
                    hook_channel,
                    known,
                    cleanup,
                    command,
                )
                self.services = Supervision(prepared, started, self.say, self._cancel)
                self._watch.start(self.services.serve_worker, passes_signals=options.interactive)
                self._start_watchers(started.launched.guardian)
            except BaseException:
                self._watch.stop(lambda pid: False)
                raise

    def say(self, text: str) -> None:
        if self.terminal and not self._ended.is_set():
            self.terminal.notice(text)
        else:
            _say(self.options, text)

    def end(self, status: int, why: str) -> None:
        """From any thread."""
        self._events.put((Event.END, (status, why)))

    def _cancel(self) -> None:
        self.end(CANCELLED_STATUS, "the user cancelled it")

    def _start_watchers(self, guardian: int) -> None:
        in_thread(follow_settings, self.options.policy, self.plan, self.services.approvals, self._ended)
        in_thread(watch_writers, self.info.folder, self.view.shared.write_times, guardian, self._ended)
        if self.plan.engine.has_preset:
            in_thread(preload.while_an_agent_starts)
            in_thread(self.services.handler)
        if any((limits := self.plan.settings.profile.limits)[:3]):
            from .limits import watch

            in_thread(watch, limits, guardian, self._ended, lambda why: self.end(LIMIT_STATUS, why))

    def wait(self) -> int:
        try:
            status, why = self._watch.wait_for_the_engine()
            self.services.wait_for_drafts(lambda: not why and self._events.empty())
        finally:
            self._ended.set()
            self.services.approvals.close()
            self._watch.stop(self.services.processes.is_supervisor)
        with self._cleanup:
            if self.terminal:
                self.terminal.close()
            if why:
                self.say(f"the session was ended: {why}")
            leftovers.name_processes(self._watch.leftovers, self.view.shared.facts, self.say)
            self._sum_up(status)
        prune(self.info)
        return status

    def _sum_up(self, status: int) -> None:
        summary = undo.Summary()
        try:
            summary = undo.seal(self.info)
            self._log.write_all(
                {"event": "change", "action": action, "target": path} | ({"source": source} if source else {})
                for action, path, source, _ in summary.changes
            )
        except (OSError, StoplineError) as error:
            self.say(f"the list of this session's changes could not be logged: {error}")
        for warning in self._backstop.warnings(
            (each.path for each in summary.changes), lambda *given: self.services.classifier.world.git(*given)
        ):
            self.say(warning)
        self.services.approvals.record({"event": "end", "status": status})
        if line := closing_line(self.info, self.view.policy.layout, summary, self.services.approvals.refusal_count):
            self.say(line)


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
