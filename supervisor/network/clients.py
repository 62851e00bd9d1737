"""What the DNS stub and the relays share: knowing who has connected, and asking on its behalf."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import Any

from ..approval import refusal_text
from ..approval.approvals import Approvals
from ..base.seen import Seen
from ..base.text import printable
from ..base.threads import in_thread
from ..policy.model import Asker, Request
from ..state import tell_stderr
from ..state.processes import Processes
from ..state.shared_memory import Mark

MAX_AT_ONCE = 1024


class Clients:
    def __init__(self, approvals: Approvals, processes: Processes) -> None:
        self.approvals, self.view, self._processes = approvals, approvals.view, processes
        self._told = Seen()
        self._room = threading.Semaphore(MAX_AT_ONCE)

    def spawn(self, serve: Callable[..., None], *arguments: Any) -> bool:
        """Serve a client in a thread of its own, unless it is one too many. One that talks nonsense is dropped."""

        def run() -> None:
            try:
                with contextlib.suppress(OSError, ValueError, EOFError):
                    serve(*arguments)
            finally:
                self._room.release()

        if self._room.acquire(blocking=False):
            try:
                in_thread(run)
                return True
            except RuntimeError:
                self._room.release()
        return False

    def asker_at(self, peer: tuple[str, int], forget: bool = False) -> Asker:
        """Anyone on this machine can reach our servers, but the broker notes only the session's own sockets."""
        shared, (address, port) = self.view.shared, peer
        pid = shared.port_owners[port]
        if not pid or not shared.marks.has(Mark.CLIENT, port, address):
            raise PermissionError("the client is not in the session")
        if forget:
            shared.port_owners[port] = 0
        return self._processes.asker(pid)

    def refusal(
        self, requests: Sequence[Request], asker: Asker, is_waiting: Callable[[], bool] | None = None
    ) -> str | None:
        """None once the requests are allowed. The client's stderr gets the reason too."""
        request, verdict = self.approvals.settle(
            requests, asker, is_waiting or (lambda: self._processes.is_inside(asker.lineage[0][0]))
        )
        if verdict.verdict == "allow":
            return None
        if line := self.approvals.line_for(request, verdict, asker):
            tell_stderr.write(line, [pid for pid, _ in asker.lineage])
        return refusal_text.line(request, verdict)

    def tell(self, asker: Asker, news: str) -> None:
        """Once for each process. If they have all ended, the person is told."""
        line, pids = f"stopline: {printable(news)}", [pid for pid, _ in asker.lineage]
        if self._told.is_new((asker.lineage[0], news)) and not tell_stderr.write(line, pids):
            self.approvals.warn(news)
