"""A worker: it takes trapped calls from the listener, one at a time, and answers them.

When the filter traps a call, the kernel puts the calling thread to sleep and queues a notification: an id, the
thread's number and the call's registers. All workers read one listener, and each notification goes to one of them.
The caller sleeps until somebody answers that id, however long that takes, so a worker that needs a person sends a
question to the control process and takes the next call.

The registers can't change, but what they point to can: the caller's other threads are still running. So a handler
copies each argument once, pins the file or socket, judges that, and performs the call itself. Letting the caller's own
call continue would have the kernel read the arguments a second time. For the same reason an answer does not resume a
handler: the call is taken again from the start, and the answer counts only if it still leads to the same thing.
"""

import contextlib
import errno
import importlib
import os
import threading
from collections.abc import Callable

from ..approval import refusal_text
from ..base.errors import FAILURE_STATUS
from ..base.threads import in_thread
from ..kernel.notify import Listener
from ..state import tell_stderr
from ..state.live_policy import LivePolicy
from ..state.processes import Launched
from . import fast_change, fast_connect, fast_open
from .call import Call, Consult, StartOver
from .own_core import OPENS_IN_A_ROW, OwnCore
from .questions import Answer, Link, Question
from .turns import Turns
from .worker_state import WorkerState

# Each trapped call has a function of its own name in one of these. They are imported when first needed.
FAMILIES = {
    "open": "open creat openat openat2 truncate",
    "create_remove": "mkdir mkdirat mknod mknodat symlink symlinkat link linkat unlink unlinkat rmdir",
    "rename": "rename renameat renameat2",
    "metadata": """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat setxattr
        lsetxattr fsetxattr removexattr lremovexattr fremovexattr""",
    "exec": "execve execveat",
    "connect": "bind connect listen",
    "send": "sendto sendmsg sendmmsg",
    "recvfrom": "recvfrom",
    "signals": "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal fcntl",
    "process_control": """setpriority ioprio_set prlimit64 sched_setaffinity sched_setattr sched_setparam
        sched_setscheduler ptrace process_vm_readv process_vm_writev clone""",
    "interruptions": "rt_sigaction rt_sigreturn",
    "sysv_ipc": "shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl",
}
_FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names.split()}
# These get the first four registers, and say whether they have answered. If not, the call goes to its family.
_SHORTCUTS: dict[str, Callable[..., bool]] = {
    "open": fast_open.open,
    "openat": fast_open.openat,
    "connect": fast_connect.connect,
    "unlink": fast_change.unlink,
    "unlinkat": fast_change.unlinkat,
    "fchmod": fast_change.fchmod,
    "fchown": fast_change.fchown,
    "utimensat": fast_change.utimensat,
}
_MAX_FRESH_STARTS = 1000
_MAX_REMEMBERED_REFUSALS = 1000

Handler = Callable[..., int | None]  # It returns the call's result, or None if it has answered or will.


def handler_for(name: str) -> Handler:
    handler: Handler = getattr(importlib.import_module(f".calls.{_FAMILY_OF[name]}", __package__), name)
    return handler


def _give_up(fault: threading.ExceptHookArgs) -> None:
    """Without one of its threads a worker would leave calls hanging. Its death ends the session."""
    threading.__excepthook__(fault)
    os._exit(FAILURE_STATUS)


class Worker(WorkerState):
    def __init__(
        self, view: LivePolicy, trapped: dict[int, str], listener: Listener, link: Link, launched: Launched
    ) -> None:
        super().__init__(view, listener, link, launched)
        self._trapped = trapped
        self._handlers: dict[int, Handler] = {}
        self._consulting: dict[int, Call] = {}

    def serve(self, turns: Turns | None, core: OwnCore) -> None:
        """Returns when no process is left to call."""
        threading.excepthook = _give_up
        in_thread(self._take_answers)
        receive, view, busy, posted = self.listener.receive, self.view, self.busy, self.view.shared.updates.length
        shortcut_for = {number: _SHORTCUTS.get(name) for number, name in self._trapped.items()}
        openat, opens = fast_open.openat, 0
        while True:
            if turns:
                turns.end()
            try:
                notification = receive()
            except (FileNotFoundError, InterruptedError):
                if self.listener.has_no_callers_left():
                    return
                continue
            call, thread, number, first, second, third, fourth, _, _ = notification
            if turns:
                turns.begin(thread)
            if (shortcut := shortcut_for[number]) is openat:
                if (opens := opens + 1) == OPENS_IN_A_ROW:
                    core.keep_to(True)
            elif opens:
                if opens >= OPENS_IN_A_ROW:
                    core.keep_to(False)
                opens = 0
            with busy:
                if posted[0] != view.read_up_to:
                    view.catch_up()
                if thread in view.arrivals:
                    from .replaced_exec import on_arrival

                    on_arrival(self, call, view.arrivals.pop(thread))
                try:
                    if shortcut and shortcut(self, call, thread, first, second, third, fourth):
                        continue
                except Exception as error:
                    self._fail(call, self._errno_of(error, thread))
                    continue
                self._handle(Call(self, notification))
                if self.probed >= 0:
                    os.close(self.probed)
                    self.probed = -1

    def _handle(self, call: Call) -> None:
        number = call.notification[2]
        try:
            handler = self._handlers.get(number) or self._handlers.setdefault(
                number, handler_for(self._trapped[number])
            )
            for _ in range(_MAX_FRESH_STARTS):
                try:
                    result = handler(call, *call.notification[3:])
                except StartOver:
                    continue
                except Consult as consult:
                    question = Question(call.id, call.thread, call.asker(), consult.subject)
                    self._consulting[call.id] = call
                    return self.link.send(question)
                finally:
                    call.release()
                return None if result is None else self.listener.give(call.id, result)
            problem = errno.EAGAIN
        except Exception as error:
            problem = self._errno_of(error, call.thread)
        return self._fail(call.id, problem)

    def _errno_of(self, error: Exception, thread: int) -> int:
        if isinstance(error, OSError):
            return error.errno or errno.EACCES
        if isinstance(error, OverflowError | ValueError):
            return errno.EINVAL
        # A fault of ours costs this call, not the person's whole session.
        tell_stderr.tell(self.processes, thread, refusal_text.of_a_fault(error))
        return errno.EACCES

    def _fail(self, call: int, problem: int) -> None:
        with contextlib.suppress(OSError):  # The caller may have been killed, or answered already.
            self.listener.fail(call, problem)

    def _take_answers(self) -> None:
        for message in self.link:
            with self.busy:
                if isinstance(message, Answer):
                    self._resume(self._consulting.pop(message.call), message)
                else:
                    self.send_tally(is_last=True)

    def _resume(self, call: Call, answer: Answer) -> None:
        if not self.listener.is_waiting(call.id):
            return
        self.view.catch_up()
        if answer.message:
            tell_stderr.tell(self.processes, call.thread, answer.message)
        with contextlib.suppress(FileNotFoundError):
            if answer.error:
                if len(self.refused) >= _MAX_REMEMBERED_REFUSALS:
                    self.refused.clear()
                self.refused[call.thread, call.asked] = answer.error
                self.listener.fail(call.id, answer.error)
            else:
                call.passes.update(answer.passes)
                self._handle(call)
