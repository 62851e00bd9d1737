"""A session whose program speaks JSON-RPC on its stdio, with a gate between it and whoever started us."""

import itertools
import os
import select
import signal
import threading
import time
from collections.abc import Callable, Iterable

from ..approval.approvals import Approvals
from ..base import folders
from ..commands.index import program_name
from ..kernel.files import has_event
from ..policy.model import Asker, Grant, Request
from ..session.plan import Options, Plan, make_plan
from .jsonrpc import Peer

_EXIT_SECONDS = 5.0
_FLUSH_SECONDS = 5.0
_CHECK_SECONDS = 0.1
_MAX_NOISE_LINES = 200
_INTERPRETERS = ("python", "node", "bun", "deno", "ruby", "sh", "bash")
_MANIFESTS = ("package.json", "pyproject.toml")
_askers = itertools.count(1)


def plan_for(options: Options) -> Plan:
    """With `node ~/servers/mail/index.js` the script is the program, and it may be read like one, with its package."""
    plan, (program, *words) = make_plan(options), options.command
    named = next((word for word in words if not word.startswith("-") and word != "run"), "")
    script = os.path.realpath(os.path.join(plan.cwd, named))
    if program_name(program) in _INTERPRETERS and os.path.isfile(script):
        packages = [
            folder
            for folder in folders.ancestors(script)[1:4]
            if any(os.path.isfile(f"{folder}/{name}") for name in _MANIFESTS) and folders.find_workspace(folder)
        ]
        before, is_installed, _ = script.partition("/node_modules/")
        readable = f"{before}/node_modules" if is_installed else next(iter(packages), script)
        workspace = plan.layout.workspace
        if not (workspace and folders.is_within(script, workspace)):
            readable = script if workspace and folders.is_within(workspace, readable) else readable
            layout = plan.layout._replace(toolchains=(*plan.layout.toolchains, readable))
            return plan._replace(layout=layout)
    return plan


def outer_peer(name: str) -> Peer:
    """On copies, since a peer closes its descriptors, and 0 and 1 must not be given out again."""
    for stream in (0, 1):
        os.set_blocking(stream, True)
    return Peer(name, os.dup(0), os.dup(1))


def inner_peer(name: str, source: int, sink: int, say: Callable[[str], None]) -> Peer:
    lines = iter(range(_MAX_NOISE_LINES))
    return Peer(name, source, sink, lambda text: None if next(lines, None) is None else say(text))


def end_on_signals(end: Callable[[int, str], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: end(128 + number, ""))


def wind_down(outer: Peer, inner: Peer, is_busy: Callable[[], bool], end: Callable[[int, str], None]) -> None:
    """Our input has ended. What was asked is still answered, for as long as someone reads our output.

    `is_busy` tells whether a request from outside is held by the gate itself.
    """
    outer.give_up(f"the {outer.name} has gone")
    while is_busy() and not has_event(1, select.POLLHUP, _CHECK_SECONDS):
        pass
    inner.close()
    while not inner.wait_until_idle(_CHECK_SECONDS) and not has_event(1, select.POLLHUP):
        pass
    time.sleep(_EXIT_SECONDS)
    end(0, f"the {inner.name} did not exit when its input ended")


def see_out(outer: Peer, inner: Peer, is_busy: Callable[[], bool], reader: threading.Thread, why: str) -> None:
    """The program has ended. Its last words are passed on, and each request that is left gets an error."""
    reader.join(_FLUSH_SECONDS)
    inner.give_up(why)
    for _ in range(int(_FLUSH_SECONDS / _CHECK_SECONDS)):
        if is_busy():
            time.sleep(_CHECK_SECONDS)
    outer.close(_FLUSH_SECONDS)


def call_asker(cwd: str, program: str, command: str) -> Asker:
    """As if each call were a process of its own, so that `once` covers that call and no other."""
    return Asker(program, "", command, cwd, ((-1, next(_askers)),))


def lend(
    approvals: Approvals, requests: Iterable[Request], asker: Asker, terms: Callable[[Grant], Grant | None]
) -> Callable[[], object]:
    """Let any process do what the person allowed of these, as opposed to the level or a rule."""
    given = [(request, grant) for request in requests if (grant := approvals.view.peek(request, asker).grant)]
    answer = "redacted" if any(grant.answer == "redacted" for _, grant in given) else "once"
    return approvals.grants.lend([request for request, _ in given], answer, Asker(), terms)
