"""A command's signal to the engine that issued it, as `pkill node` sends without meaning to."""

import contextlib
import signal
from collections.abc import Iterable

from ..classify.signals import engine_request
from ..kernel import procfs
from ..policy.model import Request
from .call import Call

_HARMLESS = (0, signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH)


def engines_in_group(call: Call, group: int) -> Iterable[int]:
    for pid in (call.worker.processes.root, *(pid for pid, _ in call.view.started)):
        with contextlib.suppress(OSError):
            if procfs.stat(pid).group == group:
                yield pid


def requests_for(call: Call, targets: Iterable[int], number: int) -> list[Request]:
    """One for each engine that is hit. Whatever has started an engine may end it."""
    view, processes, names = call.view, call.worker.processes, set()
    if number in _HARMLESS or not (view.setup.engine.has_preset or view.started):
        return []
    for pid in targets:
        with contextlib.suppress(OSError):
            if not processes.is_the_engine_itself(chain := processes.lineage(procfs.thread_group(pid))):
                continue
            root, caller = processes.engine_root(chain), call.asker()
            is_beneath = root is None or root in caller.lineage
            if not call.works_for_the_engine() if root == caller.engine_root else is_beneath:
                names.add(view.engine_at(root).name)
    return [engine_request(name, number) for name in sorted(names)]
