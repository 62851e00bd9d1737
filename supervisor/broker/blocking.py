"""Calls that block. One thread keeps them all, so that none holds a worker.

Linux has no event for a signal that is pending for another process, nor for an outsider who waits at a FIFO. So each
call also gets a look now and then: the more calls wait, the rarer, which keeps the cost of all the looks small.
"""

import contextlib
import errno
import functools
import heapq
import math
import os
import select
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import NamedTuple

from ..base.threads import in_thread
from ..kernel import inotify, pidfd, procfs
from ..kernel.notify import Listener
from ..state.shared_memory import Mark
from .call import Call

_ERESTARTSYS = 512
_FIRST_PAUSE_SECONDS, _USUAL_PAUSE_SECONDS = 0.001, 0.05
_LOOKS_A_SECOND = 200  # at all of a worker's calls together


class _Blocked(NamedTuple):
    call: Call
    attempt: Callable[[], bool]
    events: dict[int, int]  # by descriptor
    fifo: str
    deadline: float
    late_error: int
    progress: Callable[[], int]
    finish: Callable[[], object]
    held: list[int]


def keep_trying(
    call: Call,
    attempt: Callable[[], bool],
    wake: tuple[int, int] | None = None,
    timeout: tuple[float, int] | None = None,
    progress: Callable[[], int] = int,
    finish: Callable[[], object] = int,
    fifo: str = "",
) -> None:
    """Repeat `attempt`, which never blocks, until it has answered the call and says so.

    Another try is worthwhile on `wake`, a descriptor and poll events, and when somebody opens the path `fifo`.
    `timeout` is seconds and an errno. A call that is cut short returns `progress()`, if that is not zero.
    However it ends, `finish` is called.
    """
    with contextlib.ExitStack() as unless_it_waits:
        unless_it_waits.callback(finish)
        if attempt():
            return
        caller = call.hold(pidfd.open_process(call.pid()))  # If it is killed, its end of a FIFO must go at once.
        events = dict([(caller, select.POLLIN), *([wake] if wake else [])])
        seconds, error = timeout or (math.inf, 0)
        blocked_calls = _blocked_calls_of(call.worker.listener)
        held, call.held = call.held, []
        blocked_calls.add(
            _Blocked(call, attempt, events, fifo, time.monotonic() + seconds, error, progress, finish, held)
        )
        unless_it_waits.pop_all()


class _BlockedCalls:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._arrivals: SimpleQueue[_Blocked] = SimpleQueue()
        self._arrived = os.eventfd(0)
        self._poller = select.epoll()
        self._poller.register(self._arrived, select.POLLIN)
        self._inotify: int | None = None
        self._calls: dict[int, _Blocked] = {}
        self._by_descriptor: dict[int, _Blocked] = {}
        self._by_watch: dict[int, dict[int, _Blocked]] = {}  # oldest first
        self._looks: list[tuple[float, int, float]] = []  # a heap of when, which call, and after how long a pause
        self._watches: dict[int, int] = {}  # by call
        in_thread(self._serve)

    def add(self, blocked: _Blocked) -> None:
        self._arrivals.put(blocked)
        os.eventfd_write(self._arrived, 1)

    def _serve(self) -> None:
        while True:
            for descriptor, _ in self._poller.poll(max(self._looks[0][0] - time.monotonic(), 0) if self._looks else -1):
                if descriptor == self._arrived:
                    for _ in range(os.eventfd_read(self._arrived)):
                        self._admit(self._arrivals.get())
                elif descriptor == self._inotify:
                    self._try_at_opened_fifos(descriptor)
                elif descriptor in self._by_descriptor:
                    self._try(self._by_descriptor[descriptor])
            while self._looks and self._looks[0][0] <= time.monotonic():
                _, call, pause = heapq.heappop(self._looks)
                if (blocked := self._calls.get(call)) and not self._try(blocked):
                    longest = max(_USUAL_PAUSE_SECONDS, len(self._calls) / _LOOKS_A_SECOND)
                    self._plan_a_look(blocked, min(pause * 4, longest))

    def _admit(self, blocked: _Blocked) -> None:
        self._calls[blocked.call.id] = blocked
        with contextlib.suppress(OSError):  # Once the user's watches have run out, the looks must do.
            for descriptor, events in blocked.events.items():
                self._poller.register(descriptor, events)
                self._by_descriptor[descriptor] = blocked
            if blocked.fifo:
                if self._inotify is None:
                    self._inotify = inotify.create()
                    self._poller.register(self._inotify, select.POLLIN)
                watch = self._watches[blocked.call.id] = inotify.watch(self._inotify, blocked.fifo, inotify.IN_OPEN)
                self._by_watch.setdefault(watch, {})[blocked.call.id] = blocked
        self._plan_a_look(blocked, _FIRST_PAUSE_SECONDS)

    def _plan_a_look(self, blocked: _Blocked, pause: float) -> None:
        heapq.heappush(self._looks, (min(time.monotonic() + pause, blocked.deadline), blocked.call.id, pause))

    def _try_at_opened_fifos(self, descriptor: int) -> None:
        for watch in {watch for watch, _ in inotify.drain(descriptor)}:
            # Those who wait at one FIFO all wait for the same end.
            while (waiting := self._by_watch.get(watch)) and self._try(next(iter(waiting.values()))):
                pass

    def _try(self, blocked: _Blocked) -> bool:
        """True if the call is over."""
        call, listener = blocked.call, self._listener
        try:
            if listener.is_waiting(call.id) and not blocked.attempt():
                error = blocked.late_error if time.monotonic() >= blocked.deadline else _interruption(call.thread)
                if not error:
                    return False
                if error == _ERESTARTSYS:
                    call.view.shared.marks.set(Mark.INTERRUPTED, call.thread, call.notification[2:6])
                listener.give(call.id, blocked.progress()) if blocked.progress() else listener.fail(call.id, error)
        except OSError as problem:
            with contextlib.suppress(OSError):
                listener.fail(call.id, problem.errno or errno.EIO)
        self._dismiss(blocked)
        return True

    def _dismiss(self, blocked: _Blocked) -> None:
        del self._calls[blocked.call.id]
        for descriptor in blocked.events:
            if self._by_descriptor.pop(descriptor, None):
                self._poller.unregister(descriptor)  # Closing is not enough while the caller has the file too.
        if (watch := self._watches.pop(blocked.call.id, None)) is not None and self._inotify is not None:
            del self._by_watch[watch][blocked.call.id]
            if not self._by_watch[watch]:
                del self._by_watch[watch]
                inotify.unwatch(self._inotify, watch)
        for descriptor in blocked.held:
            os.close(descriptor)
        blocked.finish()


_blocked_calls_of = functools.cache(_BlockedCalls)  # A worker that meets no such call starts no thread.


def _interruption(thread: int) -> int:
    """Once a call has been received, only a fatal signal ends its wait. So Ctrl-C and alarms are our job."""
    status = procfs.read(f"/proc/{thread}/status")
    own, shared, blocked = (procfs.field(status, name, 16) for name in (b"SigPnd", b"ShdPnd", b"SigBlk"))
    if own & ~blocked or (shared & ~blocked and procfs.field(status, b"Threads") == 1):
        return _ERESTARTSYS  # On its way to the handler, the kernel turns this into a restart or EINTR.
    # With several threads it may be bound for another, and ERESTARTSYS would then reach the program as it is.
    return errno.EINTR if shared & ~blocked and procfs.field(status, b"Tgid") == thread else 0
