"""Starting the supervisor's processes and the engine.

    control -> worker -> ... -> worker -> guardian -> engine

They form a chain because Yama lets a process read only its own descendants, and every worker must read every caller.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from ..base import install, pickling
from ..base.errors import FAILURE_STATUS, StoplineError
from ..kernel import landlock, privileges
from ..kernel.notify import Listener
from ..kernel.seccomp import Filter
from ..state.command import Command
from ..state.live_policy import LivePolicy
from ..state.processes import Launched
from . import guardian, preload
from .own_core import OwnCore
from .questions import Link, Order
from .turns import ALWAYS_AWAKE, Turns
from .worker import Worker

MAX_WORKERS = 6  # Each adds to the start and to the memory.


class Started(NamedTuple):
    first_worker: int
    workers: list[Link]
    guardian: Link
    listener: Listener
    launched: Launched


class Starting:
    """The processes, from the first fork on. Leaving it with an error ends them."""

    def __init__(self, first_worker: int, links: list[Link], deliveries: socket.socket) -> None:
        self._first, self._deliveries = first_worker, deliveries
        *self._workers, self._guardian = links

    def __enter__(self) -> "Starting":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._deliveries.close()
        if failure:
            self._guardian.end.close()
            os.kill(self._first, signal.SIGKILL)
            os.waitpid(self._first, 0)

    def let_begin(self) -> None:
        """Until then, the engine's exec waits."""
        with contextlib.suppress(ConnectionError):  # `wait` says why it has ended.
            self._guardian.send(Order.BEGIN)

    def wait(self) -> Started:
        listener, launched = _receive(self._deliveries)
        listener.wake_on_the_same_core()
        return Started(self._first, self._workers, self._guardian, listener, launched)


def launch(
    view: LivePolicy,
    filters: Filter,
    command: Command,
    terminal: guardian.EngineTerminal | None,
    if_orphaned: Callable[[], object],
) -> Starting:
    """`if_orphaned` is the guardian's last duty when the control process has been killed."""
    count = max(2, min(MAX_WORKERS, len(os.sched_getaffinity(0))))
    turns = Turns(count)
    links = [socket.socketpair() for _ in range(count + 1)]
    deliveries, sender = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    preload.before_the_forks(view.setup.engine)
    install.keep(view.setup.folder)

    def work(index: int, above: tuple[int, ...]) -> None:
        privileges.die_with(above[-1])
        if index == 0:
            links[-1][0].close()  # The guardian must notice if the control process ends.
            os.setsid()  # Out of reach of the terminal, and of a kill aimed at the control process's group.
            privileges.drop(keeping=privileges.BROKER_CAPABILITIES)
            landlock.enter_outer_domain()
        privileges.adopt_orphans()
        ours = (*above, os.getpid())
        if index + 1 < count:
            _fork(lambda: work(index + 1, ours), sender)
        else:
            link = Link(links[-1][1])
            _fork(lambda: guardian.guard(command, filters, terminal, link, sender, ours, if_orphaned), sender)
        guardian.keep_only([2, links[index][1].fileno(), deliveries.fileno(), *view.shared.descriptors()])
        view.shared.names.detach()
        turns.rank = index
        # Each call wakes every idle worker. As batch jobs, those that come too late do not push the callers aside.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        with contextlib.suppress(StoplineError, ConnectionError):  # The control process says why the launch failed.
            listener, launched = _receive(deliveries)
            Worker(view, filters.trapped, listener, Link(links[index][1]), launched).serve(
                turns if count > ALWAYS_AWAKE else None, OwnCore(index)
            )
        signal.pause()

    sys.stdout.flush()
    was_frozen = gc.get_freeze_count()
    gc.freeze()  # So that a collection in a child does not copy every shared page.
    control = os.getpid()
    first = _fork(lambda: work(0, (control,)), sender, copies=count + 1)
    if not was_frozen:
        gc.unfreeze()
    for end in (sender, *(theirs for _, theirs in links)):
        end.close()
    return Starting(first, [Link(ours) for ours, _ in links], deliveries)


def _fork(life: Callable[[], object], sender: socket.socket, copies: int = MAX_WORKERS + 1) -> int:
    return os.fork() or _live(life, sender, copies)


def _live(life: Callable[[], object], sender: socket.socket, copies: int) -> NoReturn:
    try:
        life()
        os._exit(0)
    except StoplineError as error:
        for _ in range(copies):
            sender.send(pickling.dumps(str(error)))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(FAILURE_STATUS)


def _receive(deliveries: socket.socket) -> tuple[Listener, Launched]:
    message, descriptors, _, _ = socket.recv_fds(deliveries, 65536, 1)
    if not descriptors:
        raise StoplineError(pickling.loads(message) if message else "the sandbox could not be started")
    os.set_inheritable(descriptors[0], False)
    return Listener(descriptors[0]), pickling.loads(message)
