"""A session from its forks to its closing line. This loads while the other processes start."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from ..base import install
from ..base.errors import StoplineError
from ..base.threads import in_thread
from ..broker import preload
from ..broker.launch import Started
from ..broker.lifetime import Watch
from ..broker.questions import Event
from ..undo import undo
from . import leftovers
from .closing_line import closing_line
from .prune import prune
from .supervision import Prepared, Supervision

CANCELLED_STATUS = 130
LIMIT_STATUS = 124
_HEAD_START_SECONDS = 0.05  # for the engine


class Running:
    def __init__(
        self, prepared: Prepared, started: Started, say: Callable[[str], None], ended: threading.Event
    ) -> None:
        self._prepared, self._say, self._ended = prepared, say, ended
        self._events: SimpleQueue[tuple[Event, Any]] = SimpleQueue()
        self._watch = Watch(started, prepared.terminal, self._events)
        try:
            self.services = Supervision(
                prepared, started, say, lambda: self.end(CANCELLED_STATUS, "the user cancelled it")
            )
            self._watch.start(self.services.serve_worker, passes_signals=prepared.options.interactive)
            self._start_watchers(started.launched.guardian)
        except BaseException:
            self._watch.stop(lambda pid: False)
            self._watch.end_workers(waits=True)
            raise

    def end(self, status: int, why: str) -> None:
        self._events.put((Event.END, (status, why)))

    def _start_watchers(self, guardian: int) -> None:
        plan = self._prepared.plan
        in_thread(self._watch_files, guardian)
        if plan.engine.has_preset:
            in_thread(preload.while_an_agent_starts, self.services.handler)
        if any((limits := plan.settings.profile.limits)[:3]):
            from .limits import watch

            in_thread(watch, limits, guardian, self._ended, lambda why: self.end(LIMIT_STATUS, why))

    def _watch_files(self, guardian: int) -> None:
        prepared = self._prepared
        if self._ended.wait(_HEAD_START_SECONDS):
            return
        install.read()
        from ..undo.open_writers import watch_writers
        from .reload import follow_settings

        in_thread(follow_settings, prepared.options.policy, prepared.plan, self.services.approvals, self._ended)
        watch_writers(prepared.info.folder, prepared.view.shared.write_times, guardian, self._ended)

    def wait(self) -> int:
        prepared = self._prepared
        try:
            status, why = self._watch.wait_for_the_engine()
            self.services.wait_for_drafts(lambda: not (why or self._watch.is_told_to_end()))
        finally:
            self._ended.set()
            self.services.approvals.close()
            self._watch.stop(self.services.processes.is_supervisor)
        with prepared.cleanup:
            if prepared.terminal:
                prepared.terminal.close()
            if why:
                self._say(f"the session was ended: {why}")
            leftovers.name_processes(self._watch.leftovers, prepared.view.shared.facts, self._say)
            self._sum_up(status)
        prepared.view.shared.clean_files.save()
        prune(prepared.info)
        self._watch.end_workers(waits=not prepared.options.interactive)
        return status

    def _sum_up(self, status: int) -> None:
        info, approvals, summary = self._prepared.info, self.services.approvals, undo.Summary()
        try:
            summary = undo.seal(info)
            self._prepared.records.log.write_all(
                {"event": "change", "action": action, "target": path} | ({"source": source} if source else {})
                for action, path, source, _ in summary.changes
            )
        except (OSError, StoplineError) as error:
            self._say(f"the list of this session's changes could not be logged: {error}")
        for warning in self._prepared.records.backstop.warnings(
            (each.path for each in summary.changes), lambda *given: self.services.classifier.world.git(*given)
        ):
            self._say(warning)
        approvals.record({"event": "end", "status": status})
        if line := closing_line(info, self._prepared.view.policy.layout, summary, approvals.refusal_count):
            self._say(line)
