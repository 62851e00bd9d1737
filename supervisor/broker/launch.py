"""Starting the supervisor's processes and the engine.

    control -> worker -> ... -> worker -> guardian -> engine

They form a chain because Yama lets a process read only its own descendants, and every worker must read every caller.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from ..base import folders, install
from ..base.errors import FAILURE_STATUS, StoplineError
from ..base.threads import in_thread
from ..kernel import landlock, privileges
from ..kernel.notify import Listener
from ..kernel.seccomp import Filter
from ..state.command import Command
from ..state.live_policy import LivePolicy
from ..state.processes import Launched
from ..state.shared_memory import Fact
from . import guardian, preload
from .questions import Link
from .turns import ALWAYS_AWAKE, Turns
from .worker import Worker

MAX_WORKERS = 6  # Each adds to the start and to the memory.


class Started(NamedTuple):
    first_worker: int
    workers: list[Link]
    guardian: Link
    listener: Listener
    launched: Launched


def launch(
    view: LivePolicy,
    filters: Filter,
    command: Command,
    terminal: guardian.EngineTerminal | None,
    if_orphaned: Callable[[], object],
    meanwhile: Callable[[], object],
) -> Started:
    """`if_orphaned` is the guardian's last duty when the control process has been killed.

    `meanwhile` runs here while the others start, when the control process has nothing else to do.
    """
    count = max(2, min(MAX_WORKERS, len(os.sched_getaffinity(0))))
    turns = Turns(count)
    links = [socket.socketpair() for _ in range(count + 1)]
    deliveries, sender = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    preload.before_the_forks(view.setup.engine)
    view.shared.facts.note(Fact.SUPERVISOR, os.getpid())
    kept_install = install.keep(f"{folders.state_folder()}/cache")

    def work(index: int, parent: int) -> None:
        privileges.die_with(parent)
        if index == 0:
            os.setsid()  # Out of reach of the terminal, and of a kill aimed at the control process's group.
            privileges.drop(keeping=privileges.BROKER_CAPABILITIES)
            landlock.enter_outer_domain()
        privileges.adopt_orphans()
        view.shared.facts.note(Fact.SUPERVISOR, own := os.getpid())
        if index + 1 < count:
            _fork(lambda: work(index + 1, own), sender)
        else:
            _fork(
                lambda: guardian.guard(command, filters, terminal, Link(links[-1][1]), sender, count + 1, if_orphaned),
                sender,
            )
        guardian.keep_only([2, links[index][1].fileno(), deliveries.fileno(), *view.shared.descriptors()])
        view.shared.names.detach()
        turns.rank = index
        # Each call wakes every idle worker. As batch jobs, those that come too late do not push the callers aside.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        with contextlib.suppress(StoplineError, ConnectionError):  # The control process says why the launch failed.
            listener, launched = _receive(deliveries)
            Worker(view, filters.trapped, listener, Link(links[index][1]), launched).serve(
                turns if count > ALWAYS_AWAKE else None
            )
        signal.pause()

    sys.stdout.flush()
    was_frozen = gc.get_freeze_count()
    gc.freeze()  # So that a collection in a child does not copy every shared page.
    control = os.getpid()
    first = _fork(lambda: work(0, control), sender, copies=count + 1)
    if not was_frozen:
        gc.unfreeze()
    for end in (sender, *(theirs for _, theirs in links)):
        end.close()
    try:
        meanwhile()
        listener, launched = _receive(deliveries)
    except BaseException:
        os.kill(first, signal.SIGKILL)
        os.waitpid(first, 0)
        raise
    finally:
        deliveries.close()
    in_thread(kept_install.read)
    listener.wake_on_the_same_core()
    return Started(first, [Link(ours) for ours, _ in links[:-1]], Link(links[-1][0]), listener, launched)


def _fork(life: Callable[[], object], sender: socket.socket, copies: int = MAX_WORKERS + 1) -> int:
    return os.fork() or _live(life, sender, copies)


def _live(life: Callable[[], object], sender: socket.socket, copies: int) -> NoReturn:
    try:
        life()
        os._exit(0)
    except StoplineError as error:
        for _ in range(copies):
            sender.send(pickle.dumps(str(error)))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(FAILURE_STATUS)


def _receive(deliveries: socket.socket) -> tuple[Listener, Launched]:
    message, descriptors, _, _ = socket.recv_fds(deliveries, 65536, 1)
    if not descriptors:
        raise StoplineError(pickle.loads(message) if message else "the sandbox could not be started")
    os.set_inheritable(descriptors[0], False)
    return Listener(descriptors[0]), pickle.loads(message)
