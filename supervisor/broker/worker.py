"""A worker: it takes trapped calls from the listener, one at a time, and answers them."""

import contextlib
import errno
import importlib
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from ..base.errors import FAILURE_STATUS
from ..classify.hard_links import Aliases
from ..kernel.libc import AT_FDCWD
from ..kernel.notify import Listener
from ..state import tell_stderr
from ..state.live_policy import LivePolicy
from ..state.processes import Processes
from ..undo.recorder import Recorder
from .call import Call, Consult, StartOver
from .fast_open import try_open
from .questions import Answer, Launched, Link, Question, Reading, Tally
from .thread_handles import Callers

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
        sched_setscheduler ptrace process_vm_readv process_vm_writev""",
    "sysv_ipc": "shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl",
}
_FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names.split()}
_MAX_FRESH_STARTS = 1000
_MAX_REMEMBERED_REFUSALS = 1000
_TALLY_SECONDS = 0.25  # What is left at the end holds up the exit.

Handler = Callable[..., int | None]  # It returns the call's result, or None if it has answered or will.
# Whether a command, in a folder and an environment, is plainly harmless. It reports what the command names.
Screen = Callable[[LivePolicy, Sequence[str], str, Mapping[str, str], Callable[[str], object]], bool]


def handler_for(name: str) -> Handler:
    handler: Handler = getattr(importlib.import_module(f".calls.{_FAMILY_OF[name]}", __package__), name)
    return handler


def _give_up(fault: threading.ExceptHookArgs) -> None:
    """Without one of its threads a worker would leave calls hanging. Its death ends the session."""
    threading.__excepthook__(fault)
    os._exit(FAILURE_STATUS)


class Worker:
    def __init__(
        self,
        view: LivePolicy,
        trapped: dict[int, str],
        listener: Listener,
        link: Link,
        launched: Launched,
        screen: Screen,
    ) -> None:
        self.view, self.listener, self._link, self._trapped = view, listener, link, trapped
        self._screen = screen
        self.processes = Processes(launched, view.shared.marks, view.setup.engine)
        self.recorder = Recorder(view.setup.folder)
        self.aliases = Aliases()
        self.callers = Callers()
        self.probed = -1  # a FIFO that the quick path has opened
        self.refused: dict[Hashable, int] = {}  # the errno, by thread and request
        self._handlers: dict[int, Handler] = {}
        self._consulting: dict[int, Call] = {}
        self._counts: dict[tuple[tuple[str, str], ...], int] = {}
        # Answers from the control process come on a second thread. The umask and the buffers allow one call at a time.
        self._busy = threading.Lock()

    def serve(self) -> None:
        """Returns when no process is left to call."""
        threading.excepthook = _give_up
        threading.Thread(target=self._take_answers, daemon=True).start()
        receive, view, busy, posted = self.listener.receive, self.view, self._busy, self.view.shared.updates.length
        numbers = {name: number for number, name in self._trapped.items()}
        openat, legacy_open = numbers["openat"], numbers.get("open")  # musl uses the latter.
        while True:
            try:
                notification = receive()
            except (FileNotFoundError, InterruptedError):
                if self.listener.has_no_callers_left():
                    return
                continue
            with busy:
                if posted[0] != view.read_up_to:
                    view.catch_up()
                call, thread, number, first, second, third, fourth, _, _ = notification
                try:
                    if number == openat and try_open(self, call, thread, first, second, third, fourth):
                        continue
                    if number == legacy_open and try_open(self, call, thread, AT_FDCWD, first, second, third):
                        continue
                except OSError as error:
                    self._fail(call, error.errno or errno.EACCES)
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
                    question = Question(call.id, call.thread, call.asker(), consult.topic, consult.details)
                    self._consulting[call.id] = call
                    return self._link.send(question)
                finally:
                    call.release()
                return None if result is None else self.listener.give(call.id, result)
            problem = errno.EAGAIN
        except OSError as error:
            problem = error.errno or errno.EACCES
        except (OverflowError, ValueError):
            problem = errno.EINVAL
        except Exception as error:  # A fault of ours costs this call, not the person's whole session.
            tell_stderr.tell(call, f"stopline: refused, because Stopline could not judge it: {error!r}")
            problem = errno.EACCES
        return self._fail(call.id, problem)

    def _fail(self, call: int, problem: int) -> None:
        with contextlib.suppress(OSError):  # The caller may have been killed, or answered already.
            self.listener.fail(call, problem)

    def _take_answers(self) -> None:
        for message in self._link:
            with self._busy:
                if isinstance(message, Answer):
                    self._resume(self._consulting.pop(message.call), message)
                else:
                    self._send_tally(is_last=True)

    def _resume(self, call: Call, answer: Answer) -> None:
        if not self.listener.is_waiting(call.id):
            return
        self.view.catch_up()
        if answer.message:
            tell_stderr.tell(call, answer.message)
            call.release()
        with contextlib.suppress(FileNotFoundError):
            if answer.error:
                if len(self.refused) >= _MAX_REMEMBERED_REFUSALS:
                    self.refused.clear()
                self.refused[call.thread, call.asked] = answer.error
                self.listener.fail(call.id, answer.error)
            elif answer.value is not None:
                self.listener.give(call.id, answer.value)
            else:
                call.passes.update(answer.passes)
                self._handle(call)

    def is_harmless(self, words: Sequence[str], cwd: str, environment: Mapping[str, str]) -> bool:
        return self._screen(self.view, words, cwd, environment, lambda text: self._link.send(Reading(text)))

    def tally(self, **record: str) -> None:
        """Count something that went ahead. The log gets it within a second."""
        if not self._counts:
            timer = threading.Timer(_TALLY_SECONDS, self._send_tally_when_free)
            timer.daemon = True
            timer.start()
        key = tuple(record.items())
        self._counts[key] = self._counts.get(key, 0) + 1

    def _send_tally_when_free(self) -> None:
        with self._busy:
            self._send_tally()

    def _send_tally(self, is_last: bool = False) -> None:
        counts, self._counts = self._counts, {}
        with contextlib.suppress(OSError):  # The session may have ended.
            self._link.send(Tally(counts, is_last))

    @staticmethod
    def close_all(descriptors: Iterable[int]) -> None:
        for descriptor in descriptors:
            os.close(descriptor)
