"""The control process's watch over the others: signals, Ctrl-Z, a death, and the end."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

from ..base.errors import FAILURE_STATUS
from ..base.threads import in_thread
from ..kernel import procfs
from . import guardian
from .launch import Started
from .questions import Event, Link, Order

_HANGUP_GRACE_SECONDS = 3.0
_FOR_THE_WHOLE_JOB = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGHUP)


@contextlib.contextmanager
def _woken_by_signals(wake: Callable[[], None]) -> Iterator[None]:
    """Handlers run only in the main thread, which sleeps through a signal that comes to another or a moment early."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)

    def listen() -> None:
        while os.read(reader, 64):
            wake()
        os.close(reader)

    in_thread(listen)
    usual = signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    try:
        yield
    finally:
        signal.set_wakeup_fd(usual)
        os.close(writer)


class Watch:
    """Everything that happens becomes an event, since a queue is all that a signal handler may safely touch."""

    def __init__(
        self, started: Started, terminal: guardian.EngineTerminal | None, events: SimpleQueue[tuple[Event, Any]]
    ) -> None:
        self._started, self._terminal, self._events = started, terminal, events
        self.leftovers: list[procfs.Stat] = []
        self._handlers: list[threading.Thread] = []

    def start(self, serve: Callable[[Link], bool], passes_signals: bool) -> None:
        def serve_worker(link: Link) -> None:
            if not serve(link):
                self._events.put((Event.END, (FAILURE_STATUS, "one of the supervisor's workers died")))

        self._handlers = [in_thread(serve_worker, link) for link in self._started.workers]
        in_thread(self._hear_guardian)
        for number in (*guardian.PASSED_ON, signal.SIGTSTP) if passes_signals else ():
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda number, _: self._events.put((Event.SIGNAL, number)))
        if self._terminal:
            self._terminal.on_hangup = lambda: self._events.put((Event.SIGNAL, signal.SIGHUP))
            self._terminal.start()

    def _hear_guardian(self) -> None:
        for event in self._started.guardian:
            self._events.put(event)
        self._events.put((Event.GUARDIAN_DIED, None))

    def wait_for_the_engine(self) -> tuple[int, str]:
        """The exit status and, if it was Stopline that ended the session, why."""
        with _woken_by_signals(lambda: self._events.put((Event.WOKEN, None))):
            return self._follow_events()

    def _follow_events(self) -> tuple[int, str]:
        engine, verdict = self._started.launched.engine, None
        while True:
            event, detail = self._events.get()
            if event is Event.ENGINE_EXITED:
                return verdict or (detail, "")
            if event is Event.GUARDIAN_DIED:
                return verdict or (FAILURE_STATUS, "the supervisor's guardian died")
            with contextlib.suppress(OSError):
                if event is Event.END:
                    verdict = verdict or detail
                    self._started.guardian.send(Order.END_EVERYTHING)
                elif event is Event.LEFTOVERS_ENDED:
                    self.leftovers = detail
                elif event is Event.SIGNAL:
                    if detail == signal.SIGHUP and self._terminal:
                        in_thread(self._end_after_hangup)
                    (os.killpg if detail in _FOR_THE_WHOLE_JOB else os.kill)(engine, detail)
                elif event is Event.ENGINE_STOPPED and self._terminal:
                    self._terminal.suspend()
                    os.killpg(engine, signal.SIGCONT)

    def is_told_to_end(self) -> bool:
        """Since the engine ended."""
        while not self._events.empty():
            if (event := self._events.get())[0] is not Event.WOKEN:
                self._events.put(event)
                return True
        return False

    def _end_after_hangup(self) -> None:
        time.sleep(_HANGUP_GRACE_SECONDS)
        self._events.put((Event.END, (128 + signal.SIGHUP, "")))

    def stop(self, is_supervisor: Callable[[int], bool]) -> None:
        started = self._started
        for link in started.workers:
            with contextlib.suppress(OSError):
                link.send(Order.SEND_LAST_TALLY)
        for handler in self._handlers:
            handler.join(1)
        # If the guardian died, what it left has passed to the workers.
        with contextlib.suppress(OSError):
            while not started.listener.has_no_callers_left() and guardian.end_descendants(
                started.first_worker, signal.SIGKILL, lambda pid: not is_supervisor(pid)
            ):
                time.sleep(0.002)
        with contextlib.suppress(OSError):
            started.guardian.send(Order.EXIT)
        for link in (*started.workers, started.guardian):
            link.end.close()
        os.close(started.listener.descriptor)

    def end_workers(self, waits: bool) -> None:
        """After `stop`. Freeing their memory takes the kernel a while, which a process that exits need not wait for."""
        os.kill(self._started.first_worker, signal.SIGKILL)
        if waits:
            os.waitpid(self._started.first_worker, 0)
