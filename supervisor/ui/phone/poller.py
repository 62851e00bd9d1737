"""Reading the owner's buttons and messages. Telegram allows one poller a bot, so the sessions elect one by a lock."""

import fcntl
import time
from typing import Any

from ...approval.inbox import waiting_cards
from ...audit.sessions import SessionInfo
from ...base.errors import StoplineError
from .card_text import card_key, phone_choices
from .chat import Chat, note_trouble
from .granting import grant_from
from .pairing import phone_file, read_store, write_store
from .telegram import TelegramError

# Telegram keeps an update for a day, and after a quiet week may number the next one lower than the last.
_OFFSET_SECONDS = 24 * 3600


def poll_when_elected(chat: Chat, session: SessionInfo) -> None:
    """Returns when the session has ended, or its pairing is gone. The kernel then wakes the next in line."""
    try:
        with open(phone_file("poller.lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            _poll(chat, session)
    except (StoplineError, OSError) as error:
        note_trouble(error)


def _poll(chat: Chat, session: SessionInfo) -> None:
    failures = 0
    while session.is_running() and chat.is_paired():
        last = read_store(phone_file("offset.json"))
        offset = last["offset"] if last and time.time() - last["time"] < _OFFSET_SECONDS else None
        try:
            updates, failures = chat.pairing.bot.updates(offset), 0
        except TelegramError as error:
            note_trouble(error)
            if not error.may_pass:
                return
            failures += 1
            time.sleep(error.pause(failures))
            continue
        for update in updates:
            if not chat.is_paired():
                return
            # Stored first: an answer can end this very session, and the next poller must not act on it again.
            write_store(phone_file("offset.json"), offset=update["update_id"] + 1, time=time.time())
            try:
                _handle(chat, update)
            except (StoplineError, KeyError, TypeError) as error:
                note_trouble(error)


def _handle(chat: Chat, update: dict[str, Any]) -> None:
    owner = chat.pairing.owner
    press, message = update.get("callback_query"), update.get("message")
    if press and press["from"]["id"] == owner:
        outcome = _answer(press.get("data", ""), by=f"phone ({chat.pairing.owner_name})")
        chat.pairing.bot.call("answerCallbackQuery", callback_query_id=press["id"], text=outcome)
    elif message and message.get("from", {}).get("id") == owner and message["chat"]["id"] == owner:
        outcome = grant_from(message)
        chat.wait_for_turn()
        chat.send(outcome)


def _answer(data: str, by: str) -> str:
    """A client can send any data, whatever buttons the message had, so it is checked against the card."""
    answer, _, key = data.partition(" ")
    for entry in waiting_cards():
        if card_key(entry.card) == key:
            if answer not in phone_choices(entry.card):
                return "That answer can't be given from a phone."
            try:
                entry.answer(answer, by)
            except StoplineError:
                break
            return "Denied." if answer == "deny" else "Approved."
    return "This card is no longer waiting."
