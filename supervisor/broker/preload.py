"""Loading code ahead of need, at the moments when that holds nothing up."""

import importlib
import re
from collections.abc import Callable

from ..policy.engine import Engine
from .worker import handler_for

_USUAL_CALLS = ("execve", "rt_sigreturn")
_CALLS_OF_AGENTS = ("openat", "mkdirat", "renameat", "chmod", "connect", "sendto", "recvfrom", "kill")


def _load(*modules: str) -> None:
    for module in modules:
        importlib.import_module(module, "stopline")


def before_the_forks(engine: Engine) -> None:
    """What each worker is all but sure to need is loaded once, and not by each in turn while a call waits."""
    for name in _USUAL_CALLS + _CALLS_OF_AGENTS * engine.has_preset:
        handler_for(name)
    if engine.has_preset:
        _load(".broker.scrub_environment", ".broker.trust_bundles", ".policy.redaction")
        for pattern in (*engine.wrappers, *engine.housekeeping):
            re.compile(pattern, re.DOTALL)


def while_an_agent_starts(make_handler: Callable[[], object]) -> None:
    """In the order of need."""
    make_handler()
    _load(".broker.copy_service", ".classify.database_servers", ".network.dns.server", ".classify.shell_stand_in")
    _load(".engines.hook_tools", ".commands.git.rules", ".commands.git.checkout", ".commands.files")
    _load(".undo.final_state", ".undo.changes")
