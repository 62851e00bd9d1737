"""The cards that wait in any of the user's sessions, with no daemon in between.

A session with waiting cards keeps a flag file open in the inbox folder, and rewrites it whenever they change. Readers
ask only flagged sessions, over their control sockets. The kernel closes the file of a session that is killed, so one
inotify watch on the folder sees every change. The cards themselves may hold secrets, and never reach the disk.
"""

import contextlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..audit.sessions import SessionInfo
from ..base import folders
from ..base.errors import StoplineError
from ..base.threads import in_thread
from . import control_socket
from .card import Card, Reply

FORMAT = 1
LIST_SECONDS = 2  # how long a listing waits for a session, which may be suspended


class CardClosed(StoplineError):
    def __init__(self, card_id: str) -> None:
        super().__init__(f"no card {card_id} is waiting: it was answered or timed out, or its session has ended")


class Waiting(NamedTuple):
    session: SessionInfo
    card: Card

    def as_json(self) -> dict[str, Any]:
        return {**self.card.as_json(), "agent": self.session.agent, "session_label": self.session.label}

    def answer(self, answer: str, by: str) -> None:
        control_socket.call(self.session, "answer", card=self.card.id, answer=answer, by=by)


class Inbox:
    """A session's side of the inbox: a Surface, and the operations that its control socket must serve."""

    def __init__(self, session: SessionInfo) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._open: dict[str, tuple[Card, Reply]] = {}
        self._flag: int | None = None
        self.operations: dict[str, Callable[..., Any]] = {"cards": self._cards, "answer": self._answer}

    def show(self, card: Card, reply: Reply) -> None:
        with self._lock:
            self._open[card.id] = card, reply
            self._announce()

    def withdraw(self, card: Card, answer: str) -> None:
        with self._lock:
            if self._open.pop(card.id, None):
                self._announce()

    def _announce(self) -> None:
        with contextlib.suppress(OSError):  # On a full disk the card still waits on the other surfaces.
            path = os.path.join(folders.private_folder("inbox"), self._session.id)
            if self._open:
                if self._flag is None:
                    self._flag = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
                os.pwrite(self._flag, json.dumps({"format": FORMAT, "session": self._session}).encode(), 0)
            elif self._flag is not None:
                flag, self._flag = self._flag, None
                os.close(flag)
                os.unlink(path)

    def _cards(self) -> list[dict[str, Any]]:
        with self._lock:
            return [card.as_json() for card, _ in self._open.values()]

    def _answer(self, card: str, answer: str, by: str) -> None:
        with self._lock:
            if card not in self._open:
                raise CardClosed(card)
            shown, reply = self._open[card]
        if answer not in shown.choices:
            raise StoplineError(f"card {card} does not offer {answer!r}; choose from {', '.join(shown.choices)}")
        if not reply(answer, by):
            raise StoplineError(f"the answer to card {card} did not count: it came too late, or could not be recorded")


def waiting_cards(session_id: str | None = None) -> list[Waiting]:
    """Those of one session or of all, oldest first."""
    from concurrent.futures import ThreadPoolExecutor

    names = [name for name in _flagged() if session_id in (None, name)]
    with ThreadPoolExecutor(16) as pool:
        lists = pool.map(lambda name: _cards_of(name, LIST_SECONDS), names)
        return _oldest_first([entry for entries in lists for entry in entries])


def answer_card(card_id: str, answer: str, by: str, session_id: str | None = None) -> Waiting:
    matches = [entry for entry in waiting_cards(session_id) if entry.card.id == card_id]
    if not matches:
        raise CardClosed(card_id)
    if len(matches) > 1:
        raise StoplineError(f"{len(matches)} sessions have a card {card_id}; answer it in `stopline inbox`")
    matches[0].answer(answer, by)
    return matches[0]


@contextlib.contextmanager
def watching(on_change: Callable[[list[Waiting]], None]) -> Iterator[None]:
    """Call `on_change`, from other threads but one call at a time, whenever the waiting cards differ from before."""
    from watchdog import events
    from watchdog.observers.inotify import InotifyObserver

    lock = threading.Lock()
    known: dict[str, list[Waiting]] = {}
    asking: dict[str, bool] = {}  # sessions being asked, and whether they have changed again since

    def ask(name: str) -> None:
        again = True
        while again:
            entries = _cards_of(name, None)
            with lock:
                before = known.pop(name, [])
                if entries:
                    known[name] = entries
                if entries != before:
                    on_change(_oldest_first([entry for entries in known.values() for entry in entries]))
                if again := asking.pop(name):
                    asking[name] = False

    def notice(name: str) -> None:
        with lock:
            asking[name] = name in asking
            if not asking[name]:  # A thread each, so that a suspended session holds up no other.
                in_thread(ask, name)

    class OnAnyChange(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            notice(os.path.basename(os.fsdecode(event.src_path)))

    observer = InotifyObserver()
    wanted = (events.FileModifiedEvent, events.FileClosedEvent, events.FileDeletedEvent)
    with _naming_the_cause():
        observer.schedule(OnAnyChange(), folders.private_folder("inbox"), event_filter=[*wanted])
        observer.start()
    try:
        for name in _flagged():
            notice(name)
        yield
    finally:
        observer.stop()
        observer.join()


@contextlib.contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = ". It is closed to everything inside a session" if isinstance(error, PermissionError) else ""
        raise StoplineError(f"can't open the inbox: {error}{hint}") from error


def _flagged() -> list[str]:
    with _naming_the_cause():
        return os.listdir(folders.private_folder("inbox"))


def _cards_of(name: str, timeout: float | None) -> list[Waiting]:
    path = os.path.join(folders.state_folder(), "inbox", name)
    try:
        with open(path, "rb") as file:
            flag = json.load(file)
        if flag["format"] != FORMAT:
            return []
        session = SessionInfo(*flag["session"])
        if not session.is_running():
            os.unlink(path)
            return []
        return [Waiting(session, _card_from(fields)) for fields in control_socket.call(session, "cards", timeout)]
    except (FileNotFoundError, ValueError, control_socket.SessionGone):
        return []  # The flag is just being written or removed, or the session is ending.


def _card_from(fields: dict[str, Any]) -> Card:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return Card(**{name: frozen(value) for name, value in fields.items() if name in Card._fields})


def _oldest_first(entries: list[Waiting]) -> list[Waiting]:
    return sorted(entries, key=lambda entry: entry.card.raised)
