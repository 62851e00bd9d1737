"""Build daemons, debuggers and notebooks outside the session, which run code for whoever connects."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..kernel import procfs
from ..state.live_policy import LivePolicy
from ..state.shared_memory import Fact, Mark
from ..syntax import globs
from . import package_tools


def identify(view: LivePolicy, inode: int, port: int) -> None:
    """Note what listens on this socket. Only the control process can look at processes outside."""
    kinds = view.policy.data.paths.protected["listeners"]
    holders = (each.pid for each in procfs.everyone() if f"socket:[{inode}]" in procfs.open_files(each.pid).values())
    for pid in holders:
        with contextlib.suppress(OSError):
            name, words = package_tools.called(pid), procfs.arguments(pid)
            if any(runs_code(kind, name, words, port) for kind in kinds):
                view.shared.facts.note(Fact.RUNS_CODE, inode)
            if package_tools.shares_locks_by_udp(pid):
                view.shared.facts.note(Fact.TAKES_LOCK_REQUESTS, inode)
    view.shared.marks.set(Mark.IDENTIFIED_LISTENER, inode)


def runs_code(kind: Mapping[str, Any], name: str, words: Sequence[str], port: int) -> bool:
    """`kind` is an entry of `listeners` in protected.yaml."""
    ports = kind.get("ports")
    if "option" in kind:
        given = [match[1] for word in words if (match := re.fullmatch(kind["option"], word))]
        return any(int(each) in (0, port) if each else port in (ports or ()) for each in given)
    names = (name, os.path.basename(words[0]))
    is_listed = any(globs.matches(each, pattern) for each in names for pattern in kind["programs"]) or any(
        globs.matches(word, pattern) for word in words[1:] for pattern in kind.get("arguments", ())
    )
    return is_listed and (ports is None or port in ports)
