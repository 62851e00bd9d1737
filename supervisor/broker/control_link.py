"""Hearing a worker, in the control process: tallies go to the log, and each question gets a thread of its own."""

import contextlib
import errno
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..approval import refusal_text
from ..approval.approvals import Approvals
from ..base.threads import in_thread
from .questions import Answer, Link, Question, Reading, Tally

if TYPE_CHECKING:
    from .control_handler import ControlHandler


def serve(approvals: Approvals, handler: "Callable[[], ControlHandler]", link: Link) -> bool:
    """True if the worker has sent its last tally, and False if it has died. The handler is made on need."""

    def answer(question: Question) -> None:
        try:
            found = handler().answer_to(question) or Answer(question.call, {type(question.subject): ""})
        except Exception as error:
            found = Answer(question.call, error=errno.EACCES, message=refusal_text.of_a_fault(error))
        with contextlib.suppress(OSError):  # The session may have ended.
            link.send(found)

    for message in link:
        if isinstance(message, Tally):
            for record, count in message.counts.items():
                approvals.record({**dict(record), "count": count})
            if message.is_last:
                return True
        elif isinstance(message, Reading):
            handler().classifier.commands.note_reading([message.text])
        else:
            try:
                in_thread(answer, message)
            except RuntimeError:
                link.send(Answer(message.call, error=errno.EAGAIN))
    return False
