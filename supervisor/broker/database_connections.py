"""Telling whether a connect is to a database that is not the session's. The answer is its protocol, or nothing."""

import os
import socket
from collections.abc import Callable, Hashable, Sequence

from ..classify import database_servers
from ..kernel import sockets
from ..policy import hosts
from ..state.shared_memory import Fact
from .call import Call
from .subjects import WhoListens


def at_port(call: Call, names: Sequence[str], port: int, local: hosts.Address | None, is_own: bool) -> str:
    """`is_own` is whether the session itself listens there."""

    def listening() -> str:
        inode = sockets.receiver_inode(socket.SOCK_STREAM, local.packed, port) if local else None
        return _by_listener(call, WhoListens(inode, port)) if inode else ""

    named = next(filter(None, (_known(call, (name, port)) for name in names)), "")
    return _chosen(named or database_servers.by_port(port) or _by_client(call), listening, is_own)


def at_path(call: Call, path: str, pinned: bytes, is_own: bool) -> str:
    def listening() -> str:
        status = os.stat(pinned)
        return _by_listener(call, WhoListens(status.st_ino, path, status.st_ctime_ns))

    return _chosen(database_servers.by_socket_name(path), listening, is_own)


def _chosen(expected: str, listening: Callable[[], str], is_own: bool) -> str:
    if not is_own:
        return expected or listening()
    # A listener of the session's that is no database server is a tunnel, such as `ssh -L`, to somebody else's.
    return "" if not expected or listening() else expected


def _by_client(call: Call) -> str:
    return database_servers.by_client(os.readlink(f"/proc/{call.thread}/exe"))


def _by_listener(call: Call, listener: WhoListens) -> str:
    """Only the control process can look at programs outside the session."""
    if _known(call, tuple(listener)) is None:
        call.consult_once(listener)
    return _known(call, tuple(listener)) or ""


def _known(call: Call, server: Hashable) -> str | None:
    facts = call.view.shared.facts
    return next((name for name in (*database_servers.protocols(), "") if facts.has(Fact.SPEAKS, (server, name))), None)
