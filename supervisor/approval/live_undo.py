"""Checkpoints and undo in a session that is still running, and asking it for those from outside."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ..audit.sessions import SessionInfo
from ..base.errors import StoplineError
from ..base.secrets import mask
from ..base.text import counted
from ..state.known_secrets import KnownSecrets
from ..state.live_policy import LivePolicy
from ..undo import undo
from ..undo.recorder import Recorder
from . import control_socket

if TYPE_CHECKING:
    from ..undo.changes import Change
    from ..undo.plan import UndoPlan

MAX_CHECKPOINTS = 10_000
_MAX_LABEL = 60
_MAX_PROMPT = 4000  # what is searched for secrets, so that none is cut in half first
_MAX_TOLD = 100


class LiveUndo:
    """An undo here is recorded among the session's own changes, after a checkpoint by which it can be taken back."""

    def __init__(
        self,
        info: SessionInfo,
        view: LivePolicy,
        record: Callable[[dict[str, Any]], object],
        say: Callable[[str], None],
        secrets: KnownSecrets,
    ) -> None:
        self._info, self._view, self._record, self._say, self._secrets = info, view, record, say, secrets
        self._count = 0
        self._hears_the_editor = False
        self._untold: list[Change] = []
        self._telling = threading.Lock()
        self.operations: dict[str, Callable[..., Any]] = {"checkpoint": self._checkpoint, "undo": self._undo}

    def on_prompt(self, text: str, is_from_editor: bool = False) -> str:
        """Start a checkpoint. Returns the news for the engine. Behind an editor, its hooks see the prompt again."""
        self._hears_the_editor |= is_from_editor
        if is_from_editor or not self._hears_the_editor:
            with contextlib.suppress(StoplineError):  # The prompt goes ahead without one.
                self._checkpoint(text)
        return "" if text.startswith("/") else self.news()  # An engine would take it for its command's arguments.

    def news(self) -> str:
        """Which files have gone back since the engine was last told."""
        with self._telling:
            changes, self._untold = self._untold, []
        if not changes:
            return ""
        from ..undo.diff import headline

        lines = [headline(change, self._info.work_folder) for change in changes[:_MAX_TOLD]]
        more = [f"and {len(changes) - _MAX_TOLD:,} more"] * (len(changes) > _MAX_TOLD)
        opening = "The user has undone these changes with Stopline. Read the files again, and do not redo it unasked:"
        return "\n".join([opening, *lines, *more])

    def _checkpoint(self, label: str) -> int:
        with self._view.shared.names.held_alone():
            return self._mark(label)

    def _mark(self, text: str) -> int:
        if self._count >= MAX_CHECKPOINTS:
            raise StoplineError(f"a session can have {MAX_CHECKPOINTS:,} checkpoints")
        known = [secret.value for secret in self._secrets if secret.is_distinctive]
        words = " ".join(mask(text[:_MAX_PROMPT], known).split())
        label = words if len(words) <= _MAX_LABEL else f"{words[:_MAX_LABEL]}…"
        with contextlib.closing(Recorder(self._info.folder, self._view.shared.write_times)) as recorder:
            try:
                recorder.checkpoint(self._count + 1, time.time_ns(), label)
            except OSError as error:
                raise StoplineError(f"the checkpoint can't be recorded: {error.strerror}") from error
        self._count += 1
        return self._count

    def _undo(self, paths: list[str], force: bool, since: int) -> undo.Report:
        def carry_out(plan: "UndoPlan") -> tuple[str, int]:
            from ..undo.restore import Restorer

            way_back = 0
            with contextlib.suppress(StoplineError):  # On a full disk, undoing is what makes room.
                way_back = self._mark(" ".join(["stopline undo", *plan.command[3:]]))
            with contextlib.closing(Recorder(self._info.folder, self._view.shared.write_times)) as recorder:
                restorer = Restorer(plan, recorder, self._view.shared.marks.made)
                restorer.run()
            return "", way_back if restorer.is_all_kept else 0

        with self._view.shared.names.held_alone():
            report = undo.undo_while_running(self._info, paths, force, since, carry_out)
            with self._telling:
                self._untold += report.undone
        for change in report.undone:
            self._record({"event": "change", "action": "undo", "target": change.path})
        if report.undone:
            self._say(f"{counted(len(report.undone), 'change')} undone at the user's request")
        return report


def undo_now(session: SessionInfo, paths: Iterable[str] = (), force: bool = False, since: int = 0) -> undo.Report:
    """Whether or not the session still runs."""
    from ..undo.changes import Change

    if not session.is_running():
        return undo.undo(session, paths, force, since)
    absolute: Sequence[str] = [os.path.abspath(path) for path in paths]
    undone, left, *rest = control_socket.call(session, "undo", None, paths=absolute, force=force, since=since)
    return undo.Report([Change(*each) for each in undone], [(Change(*each), why) for each, why in left], *rest)
