"""One guarded program, from launch to the closing line."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from functools import cached_property
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from ..approval import control_socket
from ..approval.approvals import Approvals
from ..approval.card import Surface
from ..approval.inbox import Inbox
from ..approval.session_grants import SessionGrants
from ..audit import sessions
from ..audit.log import Log
from ..base.errors import StoplineError
from ..base.secrets import mask_arguments
from ..base.text import counted, printable
from ..broker import guardian
from ..broker.confine import Command
from ..broker.control_handler import ControlHandler
from ..broker.launch import Started, launch
from ..broker.lifetime import Watch, in_thread
from ..commands.index import watched_programs
from ..engines import launch as engine_launch
from ..kernel import requirements, seccomp
from ..network.dns.listener import Resolver
from ..network.proxy import setup as proxies
from ..policy.matrix import is_unattended
from ..state import environment
from ..state.processes import Processes
from ..ui.phone.surface import phone_surface
from ..undo import undo
from ..undo.open_writers import watch_writers
from . import preload, setup
from .plan import Options, make_plan
from .prune import prune
from .reload import follow_settings

if TYPE_CHECKING:
    from ..classify.outgoing_messages import Outbox
    from ..ui.terminal.terminal import Terminal

CANCELLED_STATUS = 130
LIMIT_STATUS = 124
_SCOPED_SIGNALS_ABI = 6


class Session:
    """`start`, then `wait`, in one thread: the session ends if that thread does."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.plan = make_plan(options)
        self.wrap: Callable[[Command], Command] = lambda command: command  # the last word on what is launched
        self.terminal: Terminal | None = None
        self._events: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._ended = threading.Event()
        self.cleanup = contextlib.ExitStack()
        self._secrets = environment.secrets_in(self.plan.environment)
        autonomy, layout = self.plan.settings.autonomy, self.plan.layout
        self.info = sessions.SessionInfo(
            sessions.new_id(),
            time.time(),
            self.plan.cwd,
            layout.workspace,
            mask_arguments(options.command, self._secrets.values()),
            autonomy.agent,
            self.plan.settings.profile.name,
            str(autonomy.level),
            f"{autonomy.origin}:{autonomy.routine}" if autonomy.routine else str(autonomy.origin),
        )

    @cached_property
    def outbox(self) -> "Outbox":
        from ..classify.outgoing_messages import Outbox

        return Outbox(self.plan, self.view, self.approvals)

    def run(self) -> int:
        if self.plan.program is None:
            self.say(f"{self.options.command[0]}: command not found")
            return 127
        self.start()
        return self.wait()

    def say(self, text: str) -> None:
        if self.terminal and not self._ended.is_set():
            self.terminal.notice(text)
        else:
            with contextlib.suppress(OSError):
                os.write(self.options.streams[2], f"stopline: {printable(text)}\n".encode())

    def end(self, status: int, why: str) -> None:
        """From any thread."""
        self._events.put(("end", (status, why)))

    def start(self) -> None:
        filters = seccomp.session_filter(requirements.landlock_version() >= _SCOPED_SIGNALS_ABI)
        watched_programs()  # A faulty rule file stops the launch.
        if self.plan.layout.workspace is None:
            self.say(f"{self.plan.cwd} is too broad to be a workspace, so this session has none: all here is outside")
        for notice in self.plan.settings.notices:
            self.say(notice)
        try:
            self._start(filters)
        except BaseException as error:
            self.cleanup.close()
            if isinstance(error, OSError):
                raise StoplineError(f"the session can't start: {error}") from error
            raise

    def _start(self, filters: seccomp.Filter) -> None:
        cleanup, plan, options = self.cleanup, self.plan, self.options
        cleanup.callback(os.close, sessions.register(self.info))
        self._log = Log(self.info, self._secrets.values())
        cleanup.callback(self._log.close)
        temp = setup.make_temp_folder(plan)
        cleanup.callback(guardian.remove_tree, temp)
        self.terminal = setup.open_terminal() if options.interactive else None
        if self.terminal:
            cleanup.callback(self.terminal.close)
        resolver = Resolver()
        cleanup.callback(resolver.close)
        self.view = setup.make_view(plan, self.info, temp, resolver, self.terminal)
        cleanup.callback(self.view.shared.close)
        grants = SessionGrants(self.view)
        grants.load_stored()
        self.approvals = Approvals(self.info, self.view, grants, self._log)
        command = setup.make_command(options, plan, self.info, self.view, self._secrets)
        command = self.wrap(proxies.prepare(self, engine_launch.prepare(self, command)))
        self._log.write(
            {
                "event": "start",
                **self.info._asdict(),
                "withheld": sorted(self._secrets.keys() - command.environment.keys()),
            }
        )
        self.started = launch(self.view, filters, command, self.terminal, lambda: undo.seal(self.info))
        self._watch = Watch(self.started, self.terminal, self._events)
        try:
            self._supervise(self.started, resolver)
        except BaseException:
            self._watch.stop(lambda pid: False)
            raise

    def _supervise(self, started: Started, resolver: Resolver) -> None:
        approvals, inbox = self.approvals, Inbox(self.info)
        self._inbox = inbox
        outside = environment.without_workspace_on_path(self.plan.environment, self.plan.layout.workspace)
        approvals.surfaces, approvals.wait_seconds, approvals.warn = (
            self._surfaces(inbox, outside),
            self.options.wait,
            self.say,
        )
        approvals.on_cancel = lambda: self.end(CANCELLED_STATUS, "the user cancelled it")
        self.processes = Processes(started.launched, self.view.shared.marks, self.plan.engine)
        self.handler = ControlHandler(approvals, started.listener, outside["PATH"], lambda: self.outbox)
        self.handler.has_terminal = self.terminal is not None
        self.handler.topics["terminal"] = lambda _: self.terminal.want_input() if self.terminal else None
        resolver.start(self.handler, self.processes)
        engine_launch.start(self)
        proxies.start(self)
        self._watch.start(self.handler.serve, passes_signals=self.options.interactive)
        server = control_socket.serve(self.info, {**inbox.operations, **approvals.grants.operations})
        self.cleanup.callback(server.shutdown, 2)
        in_thread(follow_settings, self.options.policy, self.plan, approvals, self._ended)
        in_thread(watch_writers, self.info.folder, started.launched.guardian, self._ended)
        if self.plan.engine.has_preset:
            in_thread(preload.while_an_agent_starts)
        if any((limits := self.plan.settings.profile.limits)[:3]):
            from .limits import watch

            in_thread(watch, limits, started.launched.guardian, self._ended, lambda why: self.end(LIMIT_STATUS, why))

    def _surfaces(self, inbox: Inbox, outside: dict[str, str]) -> list[Surface]:
        approver = self.options.approver
        surfaces: list[Surface] = []
        if approver is not None:
            from ..ui.approver import Approver, Callback

            surfaces.append(
                Approver(approver, self.plan.cwd, outside) if isinstance(approver, str) else Callback(approver)
            )
        elif self.terminal or self.options.wait is not None or is_unattended(self.plan.settings.autonomy):
            from ..ui.desktop import Desktop

            surfaces.append(Desktop())
        return surfaces + self._usual_surfaces(inbox) if surfaces else []

    def _usual_surfaces(self, inbox: Inbox) -> list[Surface]:
        phone = phone_surface(self.info)
        if phone:
            self.cleanup.callback(phone.close)
        return [surface for surface in (self.terminal, inbox, phone) if surface]

    def add_surface(self, surface: Surface) -> None:
        """For one that can take cards only some time after the start."""
        with self.approvals.grants.lock:
            self.approvals.surfaces = [surface, *(self.approvals.surfaces or self._usual_surfaces(self._inbox))]

    def wait(self) -> int:
        try:
            status, why = self._watch.wait_for_the_engine()
        finally:
            self._ended.set()
            self.approvals.close()
            self._watch.stop(self.processes.is_supervisor)
        with self.cleanup:
            if self.terminal:
                self.terminal.close()
            if why:
                self.say(f"the session was ended: {why}")
            self._sum_up(status)
        prune(self.info)
        return status

    def _sum_up(self, status: int) -> None:
        try:
            summary = undo.seal(self.info)
            self._log.write_all(
                {"event": "change", "action": action, "target": path} | ({"source": source} if source else {})
                for action, path, source, _ in summary.changes
            )
        except (OSError, StoplineError) as error:
            summary = undo.Summary()
            self.say(f"the list of this session's changes could not be saved: {error}")
        self.approvals.record({"event": "end", "status": status})
        if summary or self.approvals.refusal_count:
            hint = (
                "`stopline diff` shows the changes, and `stopline undo` takes them back"
                if summary
                else "`stopline log` has the details"
            )
            self.say(f"{summary}; {counted(self.approvals.refusal_count, 'refusal')}. {hint}")
