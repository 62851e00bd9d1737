"""From a signal to its request."""

import contextlib
import signal
from collections.abc import Sequence

from ..kernel.procfs import Stat
from ..policy.model import Kind, Request
from .actor import Actor

_MAX_NAMED = 12


def engine_request(name: str, number: int) -> Request:
    reason = f"it sends {_name_of(number)} to the engine that issued this command, which may end its work"
    return Request(Kind.SIGNAL, "signal", f"{name} itself", reason, f"{name} itself")


def outside_request(actor: Actor, what: str, targets: Sequence[Stat], number: int) -> Request:
    """`what` names the targets as a whole, unless there is just one."""
    import psutil

    target = what or f"process {targets[0].pid} ({targets[0].name})"
    if any(actor.is_supervisor(each.pid) for each in targets):
        return Request(Kind.OWN, "signal", target, "it is Stopline's supervisor")
    lines = []
    for each in targets[:_MAX_NAMED]:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(each.pid)
            lines.append(f"{each.pid}, run by {process.username()}: {' '.join(process.cmdline())[:200] or each.name}")
    if len(targets) > _MAX_NAMED:
        lines.append(f"and {len(targets) - _MAX_NAMED} more")
    reason = f"it sends {_name_of(number)} to {'processes' if targets[1:] else 'a process'} outside the session"
    return Request(Kind.SIGNAL, "signal", target, reason, "" if what else target, loss=tuple(lines))


def _name_of(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), f"signal {number}")
