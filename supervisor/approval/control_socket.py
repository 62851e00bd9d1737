"""A running session's control socket, through which the person's other commands reach it.

The socket lies in the state folder, which the broker refuses to every session. That is the whole of its protection:
a brokered connect shows the broker's credentials, so the peer's would prove nothing.
"""

import contextlib
import json
import socket
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..audit.sessions import SessionInfo
from ..base.errors import StoplineError
from ..base.threads import accept_each, in_thread
from ..kernel.unix_address import address_of, listen_at

MAX_REQUEST_BYTES = 1 << 20
_SOCKET = "control.sock"


class SessionGone(StoplineError):
    pass


def serve(session: SessionInfo, operations: Mapping[str, Callable[..., Any]], cleanup: contextlib.ExitStack) -> None:
    """Answer each call in a thread of its own, so that an operation may wait."""

    def answer(client: socket.socket) -> None:
        with contextlib.suppress(OSError), client, client.makefile("rb") as stream:
            try:
                request = json.loads(stream.readline(MAX_REQUEST_BYTES))
                reply = {"result": operations[request["operation"]](**request["arguments"])}
            except (StoplineError, ValueError, KeyError, TypeError) as error:
                reply = {"error": str(error)}
            client.sendall(json.dumps(reply).encode() + b"\n")

    in_thread(accept_each, listen_at(f"{session.folder}/{_SOCKET}", cleanup), answer)


def call(session: SessionInfo, operation: str, timeout: float | None = 5, **arguments: Any) -> Any:
    try:
        with socket.socket(socket.AF_UNIX) as client, address_of(f"{session.folder}/{_SOCKET}") as address:
            client.settimeout(timeout)
            client.connect(address)
            client.sendall(json.dumps({"operation": operation, "arguments": arguments}).encode() + b"\n")
            with client.makefile("rb") as stream:
                reply = json.loads(stream.readline())
    except (OSError, ValueError) as error:
        raise SessionGone(f"session {session.id} does not answer: {error}") from error
    if "error" in reply:
        raise StoplineError(reply["error"])
    return reply["result"]


def call_each(sessions: Iterable[SessionInfo], operation: str, **arguments: Any) -> list[tuple[SessionInfo, Any]]:
    """Each running session with its reply. One that fails keeps none of the others from hearing."""
    replies, failures = [], []
    for session in filter(SessionInfo.is_running, sessions):
        try:
            replies.append((session, call(session, operation, **arguments)))
        except StoplineError as error:
            if session.is_running():
                failures.append(str(error))
    if failures:
        raise StoplineError("\n".join(failures))
    return replies
