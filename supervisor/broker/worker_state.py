"""What a worker keeps from one call to the next, for the handlers to use."""

import contextlib
import re
import threading
from collections.abc import Hashable

from ..approval.refusal_text import QUIET_RECORD
from ..classify.hard_links import Aliases
from ..classify.keys_by_contents import KeysByContents
from ..kernel.notify import Listener
from ..state.live_policy import LivePolicy
from ..state.processes import Launched, Processes
from ..undo.recorder import Recorder
from .path_reader import PathReader
from .questions import Link, Tally
from .thread_handles import Callers
from .writer_notes import WriterNotes

_TALLY_SECONDS = 0.25  # What is left at the end holds up the exit.


class WorkerState:
    def __init__(self, view: LivePolicy, listener: Listener, link: Link, launched: Launched) -> None:
        self.view, self.listener, self.link = view, listener, link
        self.processes = Processes(launched, view)
        view.note_quiet_refusal = self._tally_quiet_refusal
        self.recorder = Recorder(view.setup.folder, view.shared.write_times)
        self.aliases = Aliases()
        self.contents = KeysByContents(view, self.aliases)
        self.copies: dict[Hashable, bytes] = {}  # by their CopyOf
        self.callers, self.read_path = Callers(), PathReader(view.shared.latest_exec).read
        self.writers = WriterNotes(view, self.processes, self.callers, self._tally_soon)
        self.probed = -1  # a FIFO that the quick path has opened
        self.refused: dict[Hashable, int] = {}  # the errno, by thread and request
        self._counts: dict[tuple[tuple[str, str], ...], int] = {}
        self._is_tally_due = False
        # Answers from the control process come on a second thread. The umask and the buffers allow one call at a time.
        self.busy = threading.Lock()

    def tally(self, **record: str) -> None:
        """Count something that went ahead. The log gets it within a second."""
        self._tally_soon()
        key = tuple(record.items())
        self._counts[key] = self._counts.get(key, 0) + 1

    def _tally_quiet_refusal(self, action: str, target: str, program: str) -> None:
        target = re.sub(r"^/proc/\d+(/task/\d+)?/", "/proc/PID/", target)  # `ps` tries every process.
        self.tally(**QUIET_RECORD, action=action, target=target, program=program)

    def _tally_soon(self) -> None:
        if not self._is_tally_due:
            self._is_tally_due = True
            timer = threading.Timer(_TALLY_SECONDS, self._send_tally_when_free)
            timer.daemon = True
            timer.start()

    def _send_tally_when_free(self) -> None:
        with self.busy:
            self._is_tally_due = False
            self.send_tally()

    def send_tally(self, is_last: bool = False) -> None:
        self.writers.save()
        counts, self._counts = self._counts, {}
        with contextlib.suppress(OSError):  # The session may have ended.
            self.link.send(Tally(counts, is_last))
