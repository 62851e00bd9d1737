"""Sending a session's cards to the phone, and closing them there."""

import threading
import time
from typing import TYPE_CHECKING

from ...approval.card import Card, Reply
from ...audit.sessions import SessionInfo
from ...base.errors import StoplineError
from ...base.threads import in_thread

if TYPE_CHECKING:
    from .chat import Chat

_FAREWELL_SECONDS = 2
_MAX_CLOSING_FAILURES = 5


class Phone:
    """A Surface that never waits for the network. Answers come back through the inbox, from whichever session polls."""

    def __init__(self, session: SessionInfo) -> None:
        self._session = session
        self._changed = threading.Condition()
        self._unsent: dict[str, Card] = {}
        self._sent: dict[str, int | None] = {}  # a card's message, or None while it is on its way
        self._closed: dict[str, tuple[Card, str]] = {}  # sent cards whose buttons are still there
        self._is_working = True
        in_thread(self._work)

    def show(self, card: Card, reply: Reply) -> None:
        with self._changed:
            self._unsent[card.id] = card
            self._changed.notify_all()

    def withdraw(self, card: Card, answer: str) -> None:
        with self._changed:
            self._unsent.pop(card.id, None)
            if card.id in self._sent:
                self._closed[card.id] = card, answer
                self._changed.notify_all()

    def close(self) -> None:
        """Give the last cards a moment to lose their buttons, and stop sending."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._closed and self._is_working), _FAREWELL_SECONDS)
            self._is_working = False
            self._changed.notify_all()

    def _work(self) -> None:
        # Imported in this thread, so that the engine starts without waiting for TLS and HTTP to load.
        from .chat import Chat, note_trouble
        from .pairing import load_pairing
        from .poller import poll_when_elected

        try:
            if pairing := load_pairing():
                chat = Chat(pairing)
                in_thread(poll_when_elected, chat, self._session)
                self._keep_up(chat)
        except (StoplineError, OSError) as error:
            note_trouble(error)
        finally:
            with self._changed:
                self._is_working = False
                self._changed.notify_all()

    def _keep_up(self, chat: "Chat") -> None:
        from .chat import note_trouble
        from .telegram import TelegramError

        failures = 0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unsent or self._closed or not self._is_working)
                is_closing = bool(self._closed)
                card_id = next(iter(self._closed or self._unsent), "")
            if not self._is_working:
                return
            chat.wait_for_turn(is_new_message=not is_closing)
            if not chat.is_paired():
                return
            try:
                (self._remove_buttons if is_closing else self._send)(chat, card_id)
                failures = 0
            except TelegramError as error:
                note_trouble(error)
                failures += 1
                if error.may_pass and not (is_closing and failures > _MAX_CLOSING_FAILURES):
                    time.sleep(error.pause(failures))
                else:
                    self._forget(card_id)

    def _send(self, chat: "Chat", card_id: str) -> None:
        from .card_text import card_text, keyboard

        with self._changed:
            if (card := self._unsent.get(card_id)) is None:
                return  # It was answered while we waited for our turn.
            self._sent[card_id] = None
        message_id = chat.send(card_text(card, self._session), reply_markup=keyboard(card))
        with self._changed:
            self._sent[card_id] = message_id
            self._unsent.pop(card_id, None)

    def _remove_buttons(self, chat: "Chat", card_id: str) -> None:
        from .card_text import card_text

        card, answer = self._closed[card_id]
        if (message_id := self._sent[card_id]) is not None:
            chat.rewrite(message_id, card_text(card, self._session, answer))
        self._forget(card_id)

    def _forget(self, card_id: str) -> None:
        with self._changed:
            for cards in (self._unsent, self._sent, self._closed):
                cards.pop(card_id, None)
            self._changed.notify_all()
